package segment

import (
	"cmp"
	"runtime"
)

const (
	// DefaultMemory leaves room under 512 MiB for the rest of a process.
	DefaultMemory = 400 << 20
	// minMemory is what a smaller budget is raised to.
	minMemory = 1 << 20
	// fixedMemory is about what buffers and compressors take under any budget.
	fixedMemory = 28 << 20
	// minShare is the least memory worth giving a thread of its own.
	minShare = 8 << 20
	// maxBatchWeight is where larger batches stop paying: about 16 MB of prose.
	maxBatchWeight = 48 << 20
)

// A budget shares out a builder's memory. All but threads are bytes.
type budget struct {
	threads  int
	pool     int64 // for runs and sections, before they spill
	share    int64 // for each thread: half for its batch, and half for its vocabularies
	working  int64 // for all threads together
	sections int64 // more for the pool, once the threads have let go of their batches
	table    int64 // for what is kept by row, while the threads need less than their shares
}

func newBudget(memory int64, threads int) budget {
	// The collector lets the heap grow to twice what is live, and large arrays leave gaps in it.
	memory = max(cmp.Or(memory, DefaultMemory), minMemory)
	live := max(memory-fixedMemory, memory/2) / 9 * 4
	forThreads := min(live-live/4, 1<<30)
	b := budget{pool: live / 4, sections: live / 8, table: live / 4, share: forThreads, working: forThreads}
	b.threads = min(cmp.Or(threads, runtime.GOMAXPROCS(0)), int(max(forThreads/minShare, 2)))
	if b.threads > 1 { // one more batch is being filled
		b.share = 2 * forThreads / int64(2*b.threads+1)
	}
	return b
}

// batchWeight returns the weight at which a batch is full, given that of all before it.
func (b budget) batchWeight(before int64) int64 {
	limit := min(b.share/2, maxBatchWeight)
	if b.threads > 1 { // smaller at first, to share out a small input; but each run costs a sort and a merge
		limit = min(limit, max(limit/2, before/int64(2*b.threads)))
	}
	return limit
}

// readAhead returns the size for each of so many windows that a thread has open together.
func (b budget) readAhead(windows int) int {
	return min(max(int(min(b.share/8, 4<<20))/max(windows, 1), 512), 128<<10)
}

// parked bounds the output that waits for earlier jobs to finish.
func (b budget) parked() int { return int(min(b.working/8, 16<<20)) }
