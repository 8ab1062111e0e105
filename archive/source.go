package archive

import (
	"context"
	"fmt"
	"io"
)

// A ContextReaderAt is a source whose reads can be cancelled. Such a source is
// taken to be remote: the reads of a round go to it concurrently, and blocks
// are fetched ahead of need to save rounds. The rules of io.ReaderAt hold, and a
// source has to be one of those too.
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

// ReadFull is ReadAt for bytes that an archive must have. If the source ends before them,
// the error wraps ErrCorrupt.
func ReadFull(ctx context.Context, src io.ReaderAt, p []byte, offset int64) error {
	n, err := ReadAt(ctx, src, p, offset)
	switch {
	case n == len(p):
		return nil
	case err == io.EOF: //nolint:errorlint // a wrapped EOF is a broken connection, not the file's end
		return fmt.Errorf("%w: the file ends before byte %d", ErrCorrupt, offset+int64(len(p)))
	case err == nil:
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("archive: reading %d bytes at %d: %w", len(p), offset, err)
}

// Stats counts what a reader has done since it was opened.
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
