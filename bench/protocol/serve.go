package protocol

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"time"
)

// An Engine is what a runner written in Go provides.
type Engine interface {
	Build(*Index) error
	Open(*Index) error
	// Prepare does what may be done before the clock starts,
	// and returns a function that runs query i and is safe for concurrent use.
	Prepare(*Search) (func(i int) (Answer, error), error)
	// Counters returns running totals.
	Counters() map[string]float64
}

// Serve answers requests until in ends.
func Serve(engine Engine, in io.Reader, out io.Writer) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var request Request
		err := requests.Decode(&request)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var reply Reply
		switch {
		case request.Build != nil:
			start := time.Now()
			err = engine.Build(request.Build)
			reply.Nanos = []int64{int64(time.Since(start))}
		case request.Open != nil:
			err = engine.Open(request.Open)
		default:
			reply, err = search(engine, request.Search)
		}
		if err != nil {
			return err
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

func search(engine Engine, s *Search) (Reply, error) {
	run, err := engine.Prepare(s)
	if err != nil {
		return Reply{}, err
	}
	if s.Workers > 0 {
		return throughput(run, s)
	}
	before := engine.Counters()
	reply, err := passes(run, s, 0)
	reply.Counters = engine.Counters()
	for name, count := range before {
		reply.Counters[name] -= count
	}
	return reply, err
}

// passes makes the passes, each starting at query first and wrapping around.
func passes(run func(int) (Answer, error), s *Search, first int) (Reply, error) {
	n := len(s.Queries)
	reply := Reply{Nanos: slices.Repeat([]int64{math.MaxInt64}, n), Answers: make([]Answer, n)}
	for step := range s.Passes * n {
		i := (first + step) % n
		start := time.Now()
		answer, err := run(i)
		reply.Nanos[i] = min(reply.Nanos[i], int64(time.Since(start)))
		if err != nil {
			return reply, err
		}
		reply.Answers[i] = answer
	}
	return reply, nil
}

func throughput(run func(int) (Answer, error), s *Search) (Reply, error) {
	replies, errs := make([]Reply, s.Workers), make([]error, s.Workers)
	var workers sync.WaitGroup
	start := time.Now()
	for w := range s.Workers {
		// Workers start far apart, so that none finds its data fetched by another.
		workers.Go(func() { replies[w], errs[w] = passes(run, s, w*len(s.Queries)/s.Workers) })
	}
	workers.Wait()
	each := int64(time.Since(start)) / int64(s.Workers*s.Passes*len(s.Queries))
	return Reply{Nanos: []int64{each}, Answers: replies[0].Answers}, errors.Join(errs...)
}

// EachRow streams a file of rows. The fields are lent until add returns.
func EachRow(path string, add func(fields [][]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<20), math.MaxInt32)
	var fields [][]byte
	for lines.Scan() {
		fields = slices.AppendSeq(fields[:0], bytes.SplitSeq(lines.Bytes(), []byte{'\t'}))
		if err := add(fields); err != nil {
			return err
		}
	}
	return lines.Err()
}
