package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/internal/wire"
)

const (
	// headGuess is the size of the first read from a remote source. It holds the head of
	// an archive of some ten million rows.
	headGuess = 48 << 10
	// nearHeadGuess is that for other sources, and holds the head of a 300,000-row shard.
	nearHeadGuess = 12 << 10

	// A source that takes longer than slowRead, plus a nanosecond for each byte, is
	// treated as remote until a read is quick again.
	slowRead = time.Millisecond
)

// A ContextReaderAt is a source whose reads can be cancelled. Such a source is
// taken to be remote: the reads of a round go to it concurrently, and blocks
// are fetched ahead of need to save rounds. The rules of io.ReaderAt hold.
type ContextReaderAt interface {
	ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error)
}

// ReadAt reads from a source, and gives it ctx if it is a ContextReaderAt.
func ReadAt(ctx context.Context, src io.ReaderAt, p []byte, offset int64) (int, error) {
	if remote, ok := src.(ContextReaderAt); ok {
		return remote.ReadAtContext(ctx, p, offset)
	}
	return src.ReadAt(p, offset)
}

// Options say how an archive is read.
type Options struct {
	// Cache holds the decoded blocks. Nil means one cache of DefaultCacheSize
	// that the whole process shares.
	Cache *Cache
	// ExactReads says that the source fails a read that passes its end, rather
	// than returning the bytes that exist. Opening then takes two reads.
	ExactReads bool
}

// Stats counts what a Reader has done since it was opened.
type Stats struct {
	Reads       int64 // calls to the source
	Rounds      int64 // groups of reads, each of which waited for the one before
	Bytes       int64 // bytes read
	CacheHits   int64 // blocks found in the cache
	CacheMisses int64 // blocks that had to be read
}

// Add adds other's counts to s's.
func (s *Stats) Add(other Stats) {
	s.Reads += other.Reads
	s.Rounds += other.Rounds
	s.Bytes += other.Bytes
	s.CacheHits += other.CacheHits
	s.CacheMisses += other.CacheMisses
}

// A Reader reads the blocks of one archive.
type Reader struct {
	src      io.ReaderAt
	remote   ContextReaderAt // src, if it takes a context
	exact    bool
	cache    *Cache
	id       xxh3.Uint128 // of the head, which holds a hash of each section
	sections []Section    // the head first
	hashes   [][]byte     // of the sections after the head
	meta     []byte
	foreign  *Foreign // if src is the converted form of one, in memory

	slow                               atomic.Bool // whether the last read was
	reads, rounds, bytes, hits, misses atomic.Int64
}

// Open reads and checks the head of the archive in src.
func Open(ctx context.Context, src io.ReaderAt, opts Options) (*Reader, error) {
	r := &Reader{src: src, exact: opts.ExactReads, cache: opts.Cache}
	r.remote, _ = src.(ContextReaderAt)
	if r.cache == nil {
		r.cache = defaultCache()
	}
	head, err := r.readHead(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.parseHead(head); err != nil {
		return nil, err
	}
	return r, nil
}

// readHead returns the file up to the end of its first entry.
func (r *Reader) readHead(ctx context.Context) ([]byte, error) {
	guess := nearHeadGuess
	if r.exact {
		guess = prefixSize
	} else if r.remote != nil {
		guess = headGuess
	}
	buf := borrowBuffer(guess)
	defer returnBuffer(buf)
	r.rounds.Add(1)
	n, err := r.readAt(ctx, *buf, 0)
	if n < guess && !errors.Is(err, io.EOF) {
		return nil, readError(Block{0, int64(guess)}, err)
	}
	start := (*buf)[:n]
	if !hasPrefix(start) {
		return nil, r.formatError(start)
	}
	size := binary.BigEndian.Uint64(start[prefixSize-8:])
	if size > maxHeadSize {
		return nil, Corruptf("the head claims %d bytes", size)
	}
	end := prefixSize + int(size)
	if end <= n {
		return bytes.Clone(start[:end]), nil
	}
	head := make([]byte, end)
	copy(head, start)
	r.rounds.Add(1)
	return head, r.readFull(ctx, head[n:], int64(n))
}

func (r *Reader) parseHead(head []byte) error {
	content, ok := unseal(head)
	if !ok || len(content) < prefixSize {
		return Corruptf("the head fails its checksum")
	}
	in := wire.Reader{Rest: content[prefixSize:]}
	if version := in.Int(1 << 30); version != Version {
		return fmt.Errorf("%w: the archive has format %d, and this Tarn reads format %d", ErrVersion, version, Version)
	}
	count := int(min(binary.BigEndian.Uint32(head), uint32(len(head))))
	r.sections = append(make([]Section, 0, 8), Section{headName, int64(prefixSize), int64(len(head) - prefixSize)})
	r.hashes = make([][]byte, 0, 8)
	for i := 1; i < count && !in.Bad; i++ {
		name, end := string(in.Bytes()), r.Size()
		r.sections = append(r.sections, Section{name, end + frameSize(name), in.Int64(1<<60 - end)})
		r.hashes = append(r.hashes, in.Next(16))
	}
	if in.Bad {
		return Corruptf("the head's list of sections is malformed")
	}
	r.meta, r.id = in.Rest, xxh3.Hash128(head)
	return nil
}

// Meta returns what the writer put in the head. The caller must not change it.
func (r *Reader) Meta() []byte { return r.meta }

// Identity returns a hash of the archive's whole content.
func (r *Reader) Identity() [16]byte { return r.id.Bytes() }

// Sections lists the entries, the head first. The caller must not change it.
func (r *Reader) Sections() []Section { return r.sections }

// Size returns the length of the file, as its head gives it.
func (r *Reader) Size() int64 {
	last := r.sections[len(r.sections)-1]
	return last.Offset + last.Size
}

// Stats returns the reader's counters. For a converted archive, the reads are
// those of the foreign file.
func (r *Reader) Stats() Stats {
	file := r
	if r.foreign != nil {
		file = r.foreign.file
	}
	return Stats{file.reads.Load(), file.rounds.Load(), file.bytes.Load(), r.hits.Load(), r.misses.Load()}
}

func (r *Reader) readAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if r.remote != nil {
		n, err = r.remote.ReadAtContext(ctx, p, offset)
	} else {
		start := time.Now()
		n, err = r.src.ReadAt(p, offset)
		r.slow.Store(time.Since(start) > slowRead+time.Duration(n))
	}
	r.reads.Add(1)
	r.bytes.Add(int64(n))
	return n, err
}

func (r *Reader) readFull(ctx context.Context, p []byte, offset int64) error {
	if n, err := r.readAt(ctx, p, offset); n < len(p) {
		return readError(Block{offset, int64(len(p))}, err)
	}
	return nil
}

// readError describes a read that came back short.
func readError(b Block, err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection, not the file's end
		return Corruptf("the file ends before byte %d", b.End())
	}
	if err == nil {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("archive: reading %d bytes at %d: %w", b.Size, b.Offset, err)
}
