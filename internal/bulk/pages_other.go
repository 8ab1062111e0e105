//go:build !linux

package bulk

func useLargePages([]byte) {}
