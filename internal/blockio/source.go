package blockio

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/parallel"
)

const (
	// A source that takes longer than slowRead, plus a nanosecond for each byte, is
	// treated as remote until a read is quick again.
	slowRead = time.Millisecond
	// maxParallelReads bounds one round's requests to a remote source.
	maxParallelReads = 128
)

// A source counts the reads of a file, and knows what they cost.
type source struct {
	file   io.ReaderAt
	remote bool // file takes a context
	exact  bool
	resume func() error // if not nil, is called before each read

	slow                 atomic.Bool // whether the last read was
	reads, rounds, bytes atomic.Int64
}

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	return s.ReadAtContext(context.Background(), p, offset)
}

func (s *source) ReadAtContext(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if s.resume != nil {
		if err := s.resume(); err != nil {
			return 0, err
		}
	}
	if s.remote {
		n, err = archive.ReadAt(ctx, s.file, p, offset)
	} else {
		start := time.Now()
		n, err = s.file.ReadAt(p, offset)
		s.slow.Store(time.Since(start) > slowRead+time.Duration(n))
	}
	s.reads.Add(1)
	s.bytes.Add(int64(n))
	return n, err
}

// reaches checks that the file is at least so long. It goes before a large allocation for
// bytes that may only be claimed to exist.
func (s *source) reaches(ctx context.Context, size int64) error {
	return archive.ReadFull(ctx, s, make([]byte, 1), size-1)
}

// parallel reports whether reads wait long enough to be worth a goroutine each.
func (s *source) parallel() bool { return s.remote || s.slow.Load() }

// distant reports whether the number of reads counts for more than their size.
func (s *source) distant() bool { return s.parallel() || s.exact }

// round makes n reads that do not depend on each other, until one fails.
func (s *source) round(ctx context.Context, n int, read func(ctx context.Context, i int) error) error {
	s.rounds.Add(1)
	if n > 1 && s.parallel() {
		return parallel.Each(ctx, n, maxParallelReads, read)
	}
	for i := range n {
		if err := read(ctx, i); err != nil {
			return err
		}
	}
	return nil
}
