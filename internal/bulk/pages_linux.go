package bulk

import "syscall"

// useLargePages matters where transparent huge pages are set to "madvise". A refusal costs only speed.
func useLargePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
