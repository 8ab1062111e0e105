package segment

import (
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/tokenize"
)

const noRow = math.MaxUint32

// An importer copies an archive's rows into a run.
type importer struct {
	*Segment
	fetcher *archive.Fetcher
	out     *RunWriter
	scanner postings.Scanner
	rows    []uint32 // by document: its row in the run, or noRow
	dropped []uint32 // the documents that exist but are deleted
}

// Import adds the rows of an archive that has the builder's options and stored columns,
// but for those whose ids are in deleted, which may be nil. It adds offset to their ids.
func (w *RunWriter) Import(s *Segment, deleted *roaring64.Bitmap, offset int64) error {
	if s.Rows > 0 && (offset < -s.First || offset > math.MaxInt64-s.Last) {
		return fmt.Errorf("an offset of %d takes the row ids %d to %d out of range", offset, s.First, s.Last)
	}
	if deleted != nil && !deleted.IsEmpty() && s.storesAllFields() {
		return w.builder.addStoredRows(s, deleted, offset)
	}
	m := importer{Segment: s, fetcher: new(archive.Fetcher), out: w, rows: make([]uint32, s.Docs)}
	m.fetcher.Begin(w.builder.ctx, s.Archive)
	for doc := range m.rows {
		m.rows[doc] = noRow
	}
	var ids []int64
	s.eachDoc(m.fetcher, func(doc uint32) {
		if id := s.ID(m.fetcher, doc); deleted != nil && deleted.Contains(uint64(id)) {
			m.dropped = append(m.dropped, doc)
		} else {
			m.rows[doc], ids = uint32(len(ids)), append(ids, id+offset)
		}
	})
	if len(ids) == 0 || m.fetcher.Stopped() {
		return m.fetcher.End()
	}

	m.out.Begin(ids)
	for i := range s.Fields {
		m.copyLengths(&s.Fields[i])
		m.copyTerms(&s.Fields[i])
	}
	for doc := 0; doc < s.Docs && len(s.Stored) > 0 && !m.fetcher.Stopped(); doc++ {
		if m.rows[doc] != noRow {
			m.out.Store(s.storedRow(m.fetcher, uint32(doc)))
		}
	}
	if err := m.fetcher.End(); err != nil {
		return err
	}
	return m.out.End()
}

func (s *Segment) storesAllFields() bool {
	return !slices.ContainsFunc(s.Options.Fields, func(f tokenize.Field) bool { return !slices.Contains(s.Stored, f.Name) })
}

// addStoredRows indexes the rows that are not deleted again. Postings do not say which rows
// wrote a word, or their exact lengths, so only this leaves no trace of the others.
func (b *Builder) addStoredRows(s *Segment, deleted *roaring64.Bitmap, offset int64) error {
	var fetcher archive.Fetcher
	fetcher.Begin(b.ctx, s.Archive)
	s.eachDoc(&fetcher, func(doc uint32) {
		if id := s.ID(&fetcher, doc); !fetcher.Stopped() && !deleted.Contains(uint64(id)) {
			fetcher.Fail(b.Add(id+offset, s.Values(&fetcher, s.storedRow(&fetcher, doc))))
		}
	})
	return fetcher.End()
}

func (m *importer) copyLengths(f *Field) {
	var kept []byte
	tokens, dropped := f.Tokens, m.dropped
	f.WantNorms(m.fetcher)
	for key := range postings.Keys(m.Docs) {
		norms := f.Norms(m.fetcher, key)
		for low, row := range m.rows[key<<16 : min((key+1)<<16, m.Docs)] {
			if row != noRow {
				kept = append(kept, norms[low])
			}
		}
		for ; len(dropped) > 0 && int(dropped[0]>>16) == key; dropped = dropped[1:] {
			tokens -= int64(postings.Length(norms[uint16(dropped[0])]))
		}
	}
	m.out.BeginField(kept, max(tokens, 0))
}

func (m *importer) copyTerms(f *Field) {
	gone := make(map[string]bool) // the stems that only deleted rows had
	f.Terms.Walk(m.fetcher, fst.Any(), func(e Entry) bool {
		record := e.Record(m.fetcher)
		m.scanner.Scan(m.fetcher, &f.Field, &record, nil, func(occurrences []postings.Occurrence) {
			kept := occurrences[:0]
			for _, o := range occurrences {
				if row := m.rows[o>>32]; row != noRow {
					kept = append(kept, uint64(row)<<32|o&math.MaxUint32)
				}
			}
			m.out.Add(kept)
		})
		if !m.out.EndTerm(e.Key, e.Written()) && f.Analyzer.Stems() {
			gone[string(e.Key)] = true
		}
		return true
	})
	var stem []byte
	f.Written.Walk(m.fetcher, fst.Any(), func(e Entry) bool {
		if stem = e.AppendStem(stem[:0]); !gone[string(stem)] {
			m.out.addKey(&m.out.field().written, e.Key, 0, false)
		}
		return true
	})
}
