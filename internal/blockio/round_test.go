package blockio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tarn/tarn/archive"
)

const latency = 20 * time.Millisecond

// A slowSource is a distant source. In a synctest bubble, the time that passes
// tells how many rounds there were.
type slowSource struct {
	*bytes.Reader
	fault error // of the reads that start while it is set
}

func newSlowSource(s *sample) *slowSource { return &slowSource{Reader: bytes.NewReader(s.file)} }

func (s *slowSource) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	fault := s.fault
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(latency):
	}
	if fault != nil {
		return 0, fault
	}
	return s.ReadAt(p, offset)
}

// An exactSource fails a read that passes its end.
type exactSource []byte

var errPastEnd = errors.New("past the end")

func (s exactSource) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > int64(len(s)) {
		return 0, errPastEnd
	}
	return copy(p, s[offset:]), nil
}

// cost returns what an action adds to a reader's counters.
func cost(r *Reader, action func()) archive.Stats {
	before := r.Stats()
	action()
	after := r.Stats()
	return archive.Stats{
		Reads: after.Reads - before.Reads, Rounds: after.Rounds - before.Rounds, Bytes: after.Bytes - before.Bytes,
		CacheHits: after.CacheHits - before.CacheHits, CacheMisses: after.CacheMisses - before.CacheMisses,
	}
}

func TestReadsToOpen(t *testing.T) {
	small, large := newSample(t, 1, "meta", 10), newSample(t, 1, strings.Repeat("m", headGuess), 10)
	for name, c := range map[string]struct {
		src   io.ReaderAt
		exact bool
		reads int64
	}{
		"small head":        {bytes.NewReader(small.file), false, 1},
		"large head":        {bytes.NewReader(large.file), false, 2},
		"small head, exact": {exactSource(small.file), true, 2},
		"large head, exact": {exactSource(large.file), true, 2},
	} {
		r := open(t, c.src, Options{ExactReads: c.exact})
		if stats := r.Stats(); stats.Reads != c.reads || stats.Rounds != c.reads {
			t.Errorf("%s: %+v, want %d reads and rounds", name, stats, c.reads)
		}
		check(t, r.Verify(t.Context()))
	}
}

func TestAnExactSourceIsBlamedForItsOwnErrors(t *testing.T) {
	s := newSample(t, 1, "", 10, 10)
	r := open(t, exactSource(s.file[:len(s.file)-1]), Options{ExactReads: true})
	check(t, s.load(t.Context(), r, 0))
	wantError(t, s.load(t.Context(), r, 1), errPastEnd)
}

func TestNearBlocksAreReadTogether(t *testing.T) {
	for _, c := range []struct {
		source     string
		size, gap  int
		wantJoined bool
	}{
		{"local", 100, localGap, true},
		{"local", 100, localGap + 1, false},
		{"exact", 100, distantGap, true},
		{"exact", 100, distantGap + 1, false},
		{"remote", 100, distantGap, true},
		{"remote", 100, distantGap + 1, false},
		{"remote", maxRead/2 - 2, 4, true},
		{"remote", maxRead/2 - 2, 5, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSample(t, 1, "", c.size, c.gap, c.size)
			src := map[string]io.ReaderAt{"local": bytes.NewReader(s.file), "exact": exactSource(s.file), "remote": newSlowSource(s)}[c.source]
			r := open(t, src, Options{ExactReads: c.source == "exact"})
			want := archive.Stats{Reads: 2, Rounds: 1, Bytes: int64(2 * c.size), CacheMisses: 2}
			if c.wantJoined {
				want.Reads, want.Bytes = 1, int64(2*c.size+c.gap)
			}
			if got := cost(r, func() { check(t, s.load(t.Context(), r, 2, 0)) }); got != want {
				t.Errorf("%+v: cold, %+v; want %+v", c, got, want)
			}
			if got := cost(r, func() { check(t, s.load(t.Context(), r, 2)) }); got != (archive.Stats{CacheHits: 1}) {
				t.Errorf("%+v: warm, %+v; want one hit", c, got)
			}
		})
	}
}

func TestARoundTakesOneLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSample(t, 1, "", slices.Repeat([]int{100, 2 * distantGap}, 5)...)
		r := open(t, newSlowSource(s), Options{Cache: archive.NewCache(0)})
		start := time.Now()
		got := cost(r, func() { check(t, s.load(t.Context(), r, 8, 0, 2, 4, 6, 0)) })
		if got.Reads != 5 || got.Rounds != 1 || time.Since(start) != latency {
			t.Fatalf("%+v in %v; want 5 reads side by side, though nothing fits the cache", got, time.Since(start))
		}
	})
}

func TestConcurrentSearchesShareOneFetch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cache := newSample(t, 1, "", 100), archive.NewCache(1<<20)
		readers := []*Reader{open(t, newSlowSource(s), Options{Cache: cache}), open(t, newSlowSource(s), Options{Cache: cache})}
		var searches sync.WaitGroup
		for i := range 10 {
			searches.Go(func() {
				if err := s.load(t.Context(), readers[i%2], 0); err != nil {
					t.Error(err)
				}
			})
		}
		searches.Wait()
		if a, b := readers[0].Stats(), readers[1].Stats(); a.Reads+b.Reads != 3 || a.CacheMisses+b.CacheMisses != 1 {
			t.Fatalf("%+v and %+v; want a read for each head, and one for the block", a, b)
		}
	})
}

// begin starts a search, and returns once it is waiting.
func begin(ctx context.Context, s *sample, r *Reader) <-chan error {
	result := make(chan error, 1)
	go func() { result <- s.load(ctx, r, 0) }()
	synctest.Wait()
	return result
}

func TestCancellingOneSearchDoesNotFailAnother(t *testing.T) {
	for cancelled := range 2 { // the one that reads, then the one that waits for it
		synctest.Test(t, func(t *testing.T) {
			s := newSample(t, 1, "", 100)
			r := open(t, newSlowSource(s), Options{})
			ctx, cancel := context.WithCancel(t.Context())
			contexts := []context.Context{t.Context(), t.Context()}
			contexts[cancelled] = ctx
			results := []<-chan error{begin(contexts[0], s, r), begin(contexts[1], s, r)}
			cancel()
			wantError(t, <-results[cancelled], context.Canceled)
			check(t, <-results[1-cancelled])
		})
	}
}

func TestAFailedReadIsNeitherCachedNorShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, fault := newSample(t, 1, "", 100), errors.New("unplugged")
		src := newSlowSource(s)
		r := open(t, src, Options{})
		src.fault = fault
		wantError(t, s.load(t.Context(), r, 0), fault)
		if size := r.cache.Size(); size != 0 {
			t.Fatalf("the cache holds %d bytes", size)
		}
		failing := begin(t.Context(), s, r)
		src.fault = nil
		waiting := begin(t.Context(), s, r)
		wantError(t, <-failing, fault)
		check(t, <-waiting)
	})
}
