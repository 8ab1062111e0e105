package blockio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
)

const (
	// headGuess is the size of the first read from a remote source. It holds the head of
	// an archive of some ten million rows.
	headGuess = 48 << 10
	// nearHeadGuess is that for other sources, and holds the head of a 300,000-row shard.
	nearHeadGuess = 12 << 10
	// exactHeadGuess is that for a source with exact reads, and is less than any archive has.
	exactHeadGuess = 40
)

var defaultCache = sync.OnceValue(func() *cache.Table { return cache.New(archive.DefaultCacheSize) })

func tableOf(c *archive.Cache) *cache.Table {
	if c == nil {
		return defaultCache()
	}
	return (*cache.Table)(c)
}

// Options say how an archive is read.
type Options struct {
	// Cache holds the decoded blocks. Nil means the one that the whole process shares.
	Cache *archive.Cache
	// ExactReads says that the source fails a read that passes its end, rather
	// than returning the bytes that exist. Opening then takes two reads.
	ExactReads bool
	// Eager lets the second of those bring the first section too. The caller then calls Absorb.
	Eager bool
}

// A Reader reads the blocks of one archive.
type Reader struct {
	*archive.Head
	source  source
	cache   *cache.Table
	id      xxh3.Uint128 // the head's Identity
	round   int64        // how many bytes may be wanted ahead of need at one time
	foreign *Foreign     // if the source is the converted form of one, in memory
	eager   *[]byte      // the file up to the end of its first section, until Absorb

	hits, misses atomic.Int64
}

// Open reads and checks the head of the archive in src. For one of Paimon's native engine,
// the error is a *ForeignError.
func Open(ctx context.Context, src io.ReaderAt, opts Options) (*Reader, error) {
	r := &Reader{source: source{file: src, exact: opts.ExactReads}, cache: tableOf(opts.Cache), round: maxRound}
	_, r.source.remote = src.(archive.ContextReaderAt)
	guess := nearHeadGuess
	if opts.ExactReads {
		guess = exactHeadGuess
	} else if r.source.remote {
		guess = headGuess
	}
	buf := borrowBuffer(guess)
	defer func() {
		if r.eager == nil {
			returnBuffer(buf)
		}
	}()
	n, err := r.source.ReadAtContext(ctx, *buf, 0)
	if n < guess && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("archive: reading %d bytes at 0: %w", guess, cmp.Or(err, io.ErrUnexpectedEOF))
	}
	if *buf = (*buf)[:n]; opts.ExactReads && opts.Eager {
		if err := r.readEagerly(ctx, buf); err != nil {
			return nil, err
		}
	}
	start := *buf
	r.Head, err = archive.ReadHead(ctx, &r.source, start)
	r.source.rounds.Store(r.source.reads.Load())
	if errors.Is(err, archive.ErrFormat) {
		if foreign, _ := archive.Sniff(bytes.NewReader(start)); foreign {
			return nil, &ForeignError{newForeign(r, start)}
		}
	}
	if err != nil {
		return nil, err
	}
	r.id = xxh3.Uint128{Hi: binary.BigEndian.Uint64(r.Identity[:]), Lo: binary.BigEndian.Uint64(r.Identity[8:])}
	return r, nil
}

func (r *Reader) key(offset int64) cache.Key { return cache.Key{File: r.id, Offset: offset} }

// ErrReplaced means that a file is no longer the archive that it was.
var ErrReplaced = errors.New("the file was replaced while it was being read")

// Suspend says that the source is closed. If a block has to be read after all, the reader gets
// another from open, and checks that it has the same head. No call may be under way.
func (r *Reader) Suspend(ctx context.Context, open func(context.Context) (io.ReaderAt, error)) {
	s := &r.source
	s.resume = sync.OnceValue(func() (err error) {
		if s.file, err = open(ctx); err != nil {
			return err
		}
		head := make([]byte, r.Sections[0].Offset+r.Sections[0].Size)
		s.rounds.Add(1)
		s.reads.Add(1)
		s.bytes.Add(int64(len(head)))
		if err = archive.ReadFull(ctx, s.file, head, 0); err == nil && xxh3.Hash128(head) != r.id {
			return ErrReplaced
		}
		return err
	})
}

// Stats returns the reader's counters. For a converted archive, the reads are
// those of the foreign file.
func (r *Reader) Stats() archive.Stats {
	s := &r.source
	if r.foreign != nil {
		s = r.foreign.source
	}
	return archive.Stats{Reads: s.reads.Load(), Rounds: s.rounds.Load(), Bytes: s.bytes.Load(), CacheHits: r.hits.Load(), CacheMisses: r.misses.Load()}
}

// Verify reads the whole file, and checks its framing and the hash of each section.
func (r *Reader) Verify(ctx context.Context) error {
	if err := r.Head.Verify(ctx, &r.source); err != nil || r.source.exact {
		return err
	}
	// It starts within the file, so that a store has no range to refuse.
	switch n, err := r.source.ReadAtContext(ctx, make([]byte, 2), r.Size()-1); {
	case n > 1:
		return Corruptf("bytes follow the last section, which ends at %d", r.Size())
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("archive: reading the file's end: %w", err)
	}
	return nil
}
