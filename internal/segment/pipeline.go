package segment

import (
	"bytes"
	"cmp"
	"context"
	"sync"

	"github.com/tarn/tarn/internal/spill"
)

// A worker does one job after another.
type worker interface {
	// take gets the next job, if there is one. No two workers do so at once.
	take() (bool, error)
	// do does the job. It gives all its output to emit, and says which is the last.
	do(emit func(out output) error) error
}

// An output is some of a job's bytes, and the function that writes them.
type output struct {
	data  [3][]byte
	write func(data [3][]byte) error
	last  bool
}

// A pipeline runs jobs in parallel and writes their output in the order in which they
// were taken, so that the result does not depend on the number of threads.
type pipeline struct {
	taking sync.Mutex
	taken  int
	ended  bool

	mu      sync.Mutex
	room    sync.Cond
	current int // the job whose output is written at once
	parked  map[int][]output
	bytes   int // of all that is parked
	limit   int
	err     error
}

// runPipeline runs some workers until the jobs are used up, or one fails.
func runPipeline(ctx context.Context, b budget, newWorker func() worker) error {
	p := &pipeline{parked: make(map[int][]output), limit: b.parked()}
	p.room.L = &p.mu
	work := func() {
		p.fail(spill.Guard(func() error { return p.work(ctx, newWorker()) }))
	}
	var others sync.WaitGroup
	for range b.threads - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return p.err
}

// fail stops all workers, unless err is nil.
func (p *pipeline) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = cmp.Or(p.err, err)
	p.room.Broadcast()
}

func (p *pipeline) work(ctx context.Context, w worker) error {
	for {
		job, more, err := p.take(w)
		if !more || err != nil {
			return err
		}
		err = w.do(func(out output) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return p.emit(job, out)
		})
		if err != nil {
			return err
		}
	}
}

// take gives w the next job. There is none after a take that failed, whatever that left behind.
func (p *pipeline) take(w worker) (job int, more bool, err error) {
	p.taking.Lock()
	defer p.taking.Unlock()
	if p.ended {
		return 0, false, nil
	}
	p.ended = true // stays so if w panics
	more, err = w.take()
	p.taken, p.ended = p.taken+1, !more || err != nil
	return p.taken - 1, more, err
}

func (p *pipeline) emit(job int, out output) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for job != p.current && p.bytes > p.limit && p.err == nil {
		p.room.Wait()
	}
	if p.err != nil {
		return p.err
	}
	if job != p.current {
		for i, data := range out.data {
			out.data[i], p.bytes = bytes.Clone(data), p.bytes+len(data)
		}
		p.parked[job] = append(p.parked[job], out)
		return nil
	}
	p.err = out.write(out.data)
	for last := out.last; last && p.err == nil; {
		p.current++
		last = false
		for _, out := range p.parked[p.current] {
			if p.err == nil {
				p.err = out.write(out.data)
			}
			last, p.bytes = out.last, p.bytes-len(out.data[0])-len(out.data[1])-len(out.data[2])
		}
		delete(p.parked, p.current)
		p.room.Broadcast()
	}
	return p.err
}
