package segment

import (
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/tokenize"
)

// importWeight is about what reading an archive takes: its cache, and what is read ahead.
const importWeight = 16 << 20

// An Input is an archive that has the builder's options and stored columns.
type Input struct {
	*Segment
	Name    string            // for errors
	Deleted *roaring64.Bitmap // the ids of rows to leave out, or nil
	Offset  int64             // added to the ids of the others, which must stay in range
}

// Import adds the rows of an archive. Its reads may go on until WriteTo or Close has returned.
func (b *Builder) Import(in Input) error {
	if in.MostAmong(in.Deleted) == 0 {
		in.Deleted = nil
	}
	switch {
	case in.Rows == 0:
		return nil
	case in.Deleted != nil && in.storesAllFields():
		return in.named(b.addStoredRows(in))
	}
	var size int64
	if in.Deleted != nil || in.Docs-in.firstDoc() != in.Rows {
		size = 4 * int64(in.Docs)
	}
	v, err := b.reserve(importWeight)
	if err != nil {
		return err
	}
	return b.start(v, func() error {
		return in.named(b.pool.WithTable(size, b.budget.table/int64(b.Threads), func(rows []byte) error {
			return (&importer{Input: in, out: v.out, rows: rows}).run()
		}))
	})
}

func (in Input) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.Name, err)
}

// MostAmong returns how many of the archive's rows can be among some ids, which may be nil.
func (s *Segment) MostAmong(ids *roaring64.Bitmap) int {
	if ids == nil || s.Rows == 0 {
		return 0
	}
	within := ids.Rank(uint64(s.Last))
	if s.First > 0 {
		within -= ids.Rank(uint64(s.First - 1))
	}
	return int(min(within, uint64(s.Rows)))
}

func (s *Segment) storesAllFields() bool {
	return !slices.ContainsFunc(s.Options.Fields, func(f tokenize.Field) bool { return !slices.Contains(s.Stored, f.Name) })
}

// addStoredRows indexes the rows that are not deleted again. Postings do not say which rows
// wrote a word, or their exact lengths, so only this leaves no trace of the others.
func (b *Builder) addStoredRows(s Input) error {
	var fetcher blockio.Fetcher
	fetcher.Begin(b.ctx, s.Archive)
	s.eachDoc(&fetcher, func(doc uint32) {
		if id := s.ID(&fetcher, doc); !fetcher.Stopped() && !s.Deleted.Contains(uint64(id)) {
			fetcher.Fail(b.Add(id+s.Offset, s.Values(&fetcher, s.storedRow(&fetcher, doc))))
		}
	})
	return fetcher.End()
}
