//go:build !amd64 || purego

package tokenize

func markRuns(runs []uint64, keys []byte, caseLanes uint64) { markRunsGo(runs, keys, caseLanes) }
