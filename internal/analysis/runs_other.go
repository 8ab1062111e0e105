//go:build !amd64 || purego

package analysis

func markRuns(runs []uint64, keys []byte, caseLanes uint64) { markRunsGo(runs, keys, caseLanes) }
