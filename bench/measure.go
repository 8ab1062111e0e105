package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/tarn/tarn/bench/protocol"
)

const (
	// Rounds go through the whole table, so that a slow spell of the machine spoils no cell.
	// In each, the engines take turns at a cell, so that drift hits them alike.
	rounds         = 3
	passesPerRound = 3
)

// A figure is what one engine did in one cell.
type figure struct {
	Nanos    []int64 // each query's best
	Answers  []protocol.Answer
	Counters map[string]float64 // for one search
	Peak     int64              // bytes resident, over all the cells of the table
	saved    bool               // by an earlier run
	spent    time.Duration      // in the rounds
}

// add takes in the reply to so many searches.
func (f *figure) add(reply protocol.Reply, searches int) {
	for i, nanos := range f.Nanos {
		reply.Nanos[i] = min(reply.Nanos[i], nanos)
	}
	for name := range reply.Counters {
		reply.Counters[name] /= float64(searches)
	}
	f.Nanos, f.Answers, f.Counters = reply.Nanos, reply.Answers, reply.Counters
}

// mean is in nanoseconds, as is p99.
func (f *figure) mean() float64 {
	var sum int64
	for _, nanos := range f.Nanos {
		sum += nanos
	}
	return float64(sum) / float64(len(f.Nanos))
}

func (f *figure) p99() float64 {
	rank := int(math.Ceil(0.99 * float64(len(f.Nanos))))
	return float64(slices.Sorted(slices.Values(f.Nanos))[rank-1])
}

// passes returns how many passes to make in a round. The first round always has one.
func (f *figure) passes(round int, budget time.Duration) int {
	if round > 0 && f.spent >= budget {
		return 0
	}
	pass := f.mean() * float64(len(f.Answers))
	return max(1, int(min(float64(budget)/rounds/pass, passesPerRound)))
}

// A contestant is an engine whose index is open.
type contestant struct {
	*engine
	*runner
}

// search makes passes over a cell, if the engine takes it, and adds them to its figure.
func (c contestant) search(cell *cell, passes int) error {
	search := cell.request(c.engine)
	if search == nil || passes == 0 {
		return nil
	}
	search.Passes = passes
	reply, err := c.call(protocol.Request{Search: search})
	if err != nil {
		return fmt.Errorf("%s, %s: %w", cell.mode, cell.name, err)
	}
	if cell.figures[c.engine] == nil {
		cell.figures[c.engine] = new(figure)
	}
	cell.figures[c.engine].add(reply, passes*len(search.Queries))
	return nil
}

// warmUp makes one pass over each cell, and goes on for a while if the engine has a JIT.
func (c contestant) warmUp(cells []*cell, jitTime time.Duration) error {
	start := time.Now()
	for i := 0; i < len(cells) || c.program.jit && time.Since(start) < jitTime; i++ {
		if err := c.search(cells[i%len(cells)], 1); err != nil {
			return err
		}
	}
	return nil
}

func (c contestant) notePeak(cells []*cell) error {
	peak, err := peakMemory(c.cmd.Process.Pid)
	for _, cell := range cells {
		if f := cell.figures[c.engine]; f != nil {
			f.Peak = peak
		}
	}
	return err
}

// measure fills in the cells' figures.
func (s *driver) measure(t table, data *dataset, cells []*cell) error {
	if len(cells) == 0 {
		return nil
	}
	var contestants []contestant
	for _, e := range s.running(t.engines()) {
		index, err := e.index(data, t.analysis)
		if err != nil {
			return err
		}
		r, err := s.start(e.program, e.cores, t.name+" "+e.label)
		if err != nil {
			return err
		}
		defer r.stop()
		if _, err := r.call(protocol.Request{Open: index}); err != nil {
			return err
		}
		c := contestant{e, r}
		if err := c.warmUp(cells, s.warmUp); err != nil {
			return err
		}
		contestants = append(contestants, c)
	}
	if s.check {
		return nil
	}
	if err := takeTurns(contestants, cells, s.budget); err != nil {
		return err
	}
	for _, c := range contestants {
		if err := c.notePeak(cells); err != nil {
			return err
		}
	}
	return s.keepPeerFigures(t, data, cells)
}

func takeTurns(contestants []contestant, cells []*cell, budget time.Duration) error {
	for round := range rounds {
		for _, cell := range cells {
			for _, c := range contestants {
				f := cell.figures[c.engine]
				if f == nil {
					continue
				}
				start := time.Now()
				if err := c.search(cell, f.passes(round, budget)); err != nil {
					return err
				}
				f.spent += time.Since(start)
			}
		}
	}
	return nil
}

// keepPeerFigures saves those of the peers that ran, and loads those of the others.
func (s *driver) keepPeerFigures(t table, data *dataset, cells []*cell) error {
	for _, e := range t.peers {
		for _, c := range cells {
			key := fingerprint(data.path, t.analysis.name, e.label, e.reads, c.request(e))
			path := filepath.Join(s.datasets.dir, "figures", key+".json")
			if f := c.figures[e]; f != nil {
				if err := save(path, f); err != nil {
					return err
				}
			} else if f := (&figure{saved: true}); load(path, f) {
				c.figures[e] = f
			}
		}
	}
	return nil
}
