package engine

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/tokenize"
)

// ReaderOptions say how an archive is read.
type ReaderOptions struct {
	// Cache keeps the blocks that were read. Nil means one cache of
	// archive.DefaultCacheSize that the whole process shares.
	Cache *archive.Cache
	// ExactReads says that the source fails a read that passes its end, as Paimon's does.
	ExactReads bool
}

// A Reader searches one archive. It comes from [Open], is safe for concurrent use, and holds
// nothing that needs closing.
type Reader struct {
	segment *segment.Segment
}

// Open reads the head of the archive in src, which has to stay open while the reader is
// used. If src is an archive.ContextReaderAt, it gets each search's context.
//
// An archive of Paimon's native engine is read whole and converted in memory, as by Convert.
// The result stays in the cache if it fits, and opening it again then reads only its header.
func Open(ctx context.Context, src io.ReaderAt, opts ReaderOptions) (*Reader, error) {
	return reopen(ctx, src, opts, nil)
}

// reopen is Open that uses an earlier conversion, if src still holds the archive that gave it.
func reopen(ctx context.Context, src io.ReaderAt, opts ReaderOptions, earlier *blockio.Conversion) (*Reader, error) {
	a, err := blockio.Open(ctx, src, blockio.Options{Cache: opts.Cache, ExactReads: opts.ExactReads, Eager: true})
	if foreign, ok := errors.AsType[*blockio.ForeignError](err); ok {
		a, err = openForeign(ctx, foreign.Archive, earlier)
	}
	if err != nil {
		return nil, err
	}
	seg, err := segment.Open(a)
	if err == nil {
		err = a.Absorb(ctx, seg.WantLengths)
	}
	if err != nil {
		return nil, err
	}
	return &Reader{seg}, nil
}

// read runs a function that reads the archive, and returns its first failure.
func (r *Reader) read(ctx context.Context, do func(*blockio.Fetcher)) error {
	var fetcher blockio.Fetcher
	if fetcher.Begin(ctx, r.segment.Archive); !fetcher.Stopped() {
		do(&fetcher)
	}
	return fetcher.End()
}

// Options returns the options that the archive was written with. They must not be changed.
func (r *Reader) Options() *tokenize.Options { return r.segment.Options }

// Fields returns the names of the indexed fields.
func (r *Reader) Fields() []string {
	names := make([]string, len(r.segment.Fields))
	for i := range names {
		names[i] = r.segment.Fields[i].Name
	}
	return names
}

// HasTokens reports whether a field's analyzer keeps any token of text. It and Fields
// make the reader a [query.Schema], for parsing the text syntax.
func (r *Reader) HasTokens(field, text string) bool {
	i, err := r.segment.Options.Field(field)
	if err != nil {
		return false
	}
	for token := range r.segment.Fields[i].Analyzer.TokensSeq(text) {
		if token.Dropped == tokenize.Kept {
			return true
		}
	}
	return false
}

// Info describes an archive.
type Info struct {
	Rows                  int64
	FirstRowID, LastRowID int64 // 0 and -1 if there are no rows
	Bytes                 int64 // the size of the file
	// Stored names the columns that Reader.Rows gives.
	Stored   []string
	Fields   []FieldInfo
	Sections []archive.Section
	// Foreign says that Paimon's native engine wrote the archive. Bytes and Sections are
	// then those of its converted form.
	Foreign bool
}

// FieldInfo describes an indexed field.
type FieldInfo struct {
	Name   string
	Terms  int64 // distinct ones
	Tokens int64 // the sum of the rows' lengths
}

// Info describes the archive. It reads nothing.
func (r *Reader) Info() Info {
	s := r.segment
	info := Info{
		Rows: int64(s.Rows), FirstRowID: s.First, LastRowID: s.Last, Bytes: s.Archive.Size(),
		Stored: slices.Clone(s.Stored), Sections: slices.Clone(s.Archive.Sections), Foreign: s.Archive.Foreign() != nil,
	}
	for i := range s.Fields {
		info.Fields = append(info.Fields, FieldInfo{s.Fields[i].Name, s.Fields[i].Distinct, s.Fields[i].Tokens})
	}
	return info
}

// Terms calls yield, in byte order and until it returns false, with each term of a field
// and the number of rows that hold it.
func (r *Reader) Terms(ctx context.Context, field string, yield func(term string, rows int64) bool) error {
	i, err := r.segment.Options.Field(field)
	if err != nil {
		return err
	}
	return r.read(ctx, func(f *blockio.Fetcher) {
		r.segment.Fields[i].Terms.Walk(f, fst.Any(), func(e segment.Entry) bool {
			record := e.Record(f)
			return f.Err() == nil && yield(string(e.Key), int64(record.Docs))
		})
	})
}

// verifyCacheSize holds the lengths of some tens of millions of rows, which Verify returns to.
const verifyCacheSize = 64 << 20

// Verify reads the whole archive afresh, and checks every checksum and all that a search
// trusts, the stored score bounds included.
func (r *Reader) Verify(ctx context.Context) error {
	if foreign := r.segment.Archive.Foreign(); foreign != nil {
		if err := verifyForeign(ctx, foreign); err != nil {
			return err
		}
	}
	if err := r.segment.Archive.Verify(ctx); err != nil {
		return err
	}
	whole, err := r.forScan(ctx, verifyCacheSize)
	if err != nil {
		return err
	}
	return whole.read(ctx, whole.segment.Verify)
}

// forScan returns a reader for one pass through all of the archive.
func (r *Reader) forScan(ctx context.Context, cacheSize int64) (*Reader, error) {
	a, err := r.segment.Archive.ForScan(ctx, cacheSize)
	if err != nil {
		return nil, err
	}
	seg, err := segment.Open(a)
	return &Reader{segment: seg}, err
}

// Prewarm brings the dictionaries and the rows' lengths into the cache, so that a search
// then needs one round of reads less.
func (r *Reader) Prewarm(ctx context.Context) error { return r.read(ctx, r.segment.Prewarm) }

// Stats counts the reader's reads and cache hits so far.
func (r *Reader) Stats() archive.Stats { return r.segment.Archive.Stats() }
