//go:build !purego

package analysis

import "golang.org/x/sys/cpu"

func markRuns(runs []uint64, keys []byte, caseLanes uint64) {
	if cpu.X86.HasAVX2 {
		markRunsAVX2(runs, keys[:len(runs)*blockBytes], caseLanes)
	} else {
		markRunsGo(runs, keys, caseLanes)
	}
}

// markRunsAVX2 is markRunsGo. It touches blockBytes of keys for each word of runs, and no more.
//
//go:noescape
func markRunsAVX2(runs []uint64, keys []byte, caseLanes uint64)
