package segment

import (
	"bytes"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/analysis"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings"
)

// eachDoc calls visit with every document that exists, in order.
func (s *Segment) eachDoc(fetcher *blockio.Fetcher, visit func(doc uint32)) {
	new(postings.Scanner).Scan(fetcher, &s.AllDocs, &s.Present, nil, func(occurrences []postings.Occurrence) {
		for _, o := range occurrences {
			if uint32(o) != 0 {
				fetcher.Fail(blockio.Corruptf("document %d is listed twice", o>>32))
				return
			}
			visit(uint32(o >> 32))
		}
	})
}

// storedRow returns the stored row of a document that exists.
func (s *Segment) storedRow(fetcher *blockio.Fetcher, doc uint32) []byte {
	record, ok := s.Row(fetcher, doc)
	if !ok {
		fetcher.Fail(blockio.Corruptf("document %d has no stored row", doc))
	}
	return record
}

// Verify decodes every block, and checks all that a search trusts: the order of ids,
// terms, documents and positions, the counts, and the stored score bounds. Where the
// analyzer allows, it also checks that no row has fewer occurrences than its length.
func (s *Segment) Verify(fetcher *blockio.Fetcher) {
	var present postings.Bitmap
	present.Reset(postings.Keys(s.Docs))
	rows, last := 0, int64(-1)
	s.eachDoc(fetcher, func(doc uint32) {
		id := s.ID(fetcher, doc)
		if found, equal := s.Doc(fetcher, id); id <= last || found != doc || !equal {
			fetcher.Fail(blockio.Corruptf("row id %d is out of order", id))
		}
		if len(s.Stored) > 0 {
			s.Values(fetcher, s.storedRow(fetcher, doc))
		}
		present.Add(doc)
		rows, last = rows+1, id
	})
	if rows != s.Rows || last != s.Last {
		fetcher.Fail(blockio.Corruptf("the head counts %d rows up to id %d, but there are %d up to %d", s.Rows, s.Last, rows, last))
	}
	for i := range s.Fields {
		s.Fields[i].verify(fetcher, &present)
	}
}

func (f *Field) verify(fetcher *blockio.Fetcher, present *postings.Bitmap) {
	var scanner postings.Scanner
	var last []byte
	var terms int64
	norms := func(key int) postings.Norms { return f.Norms(fetcher, key) }
	held := make([]uint32, f.Docs) // how many occurrences each document has
	f.Terms.Walk(fetcher, fst.Any(), func(e Entry) bool {
		record := e.Record(fetcher)
		if bytes.Compare(last, e.Key) >= 0 || f.Terms.Find(fetcher, string(e.Key)).Docs != record.Docs {
			fetcher.Fail(blockio.Corruptf("the term %q of field %q is out of place", e.Key, f.Name))
		}
		scanner.Scan(fetcher, &f.Field, &record, norms, func(occurrences []postings.Occurrence) {
			for _, o := range occurrences {
				if c := present.At(int(o >> 48)); c == nil || !c.Contains(uint16(o>>32)) {
					fetcher.Fail(blockio.Corruptf("the term %q of field %q is in a row that does not exist", e.Key, f.Name))
					return
				}
				held[o>>32]++
			}
		})
		last, terms = append(last[:0], e.Key...), terms+1
		return true
	})
	if terms != f.Distinct {
		fetcher.Fail(blockio.Corruptf("the head counts %d terms in field %q, but there are %d", f.Distinct, f.Name, terms))
	}
	f.verifyLengths(fetcher, held)
	f.Written.Walk(fetcher, fst.Any(), func(e Entry) bool {
		if last = e.AppendStem(last[:0]); f.Terms.Find(fetcher, string(last)).Docs == 0 {
			fetcher.Fail(blockio.Corruptf("a written word of field %q has the stem %q, which is not a term", f.Name, last))
		}
		return true
	})
}

func (f *Field) verifyLengths(fetcher *blockio.Fetcher, held []uint32) {
	complete := (*analysis.Analyzer)(f.Analyzer).KeepsCounted()
	for key := range postings.Keys(f.Docs) {
		norms := f.Norms(fetcher, key)
		for low, n := range held[key<<16 : min((key+1)<<16, f.Docs)] {
			if length := postings.Length(norms[low]); complete && int(n) < length {
				fetcher.Fail(blockio.Corruptf("document %d has length %d in field %q, but its terms occur only %d times", key<<16|low, length, f.Name, n))
				return
			}
		}
	}
}

// Prewarm reads what nearly every search needs: the lengths, the dictionaries, and the
// directories of ids and stored rows.
func (s *Segment) Prewarm(fetcher *blockio.Fetcher) {
	s.WantDocs(fetcher)
	s.WantStoredDirectory(fetcher)
	for i := range s.Fields {
		f := &s.Fields[i]
		f.WantNorms(fetcher)
		for rest := f.Terms.directory.Candidates(nil, fst.Any()); len(rest) > 0 && !fetcher.Stopped(); fetcher.Flush() {
			rest = rest[f.Terms.want(fetcher, rest...):]
		}
	}
	fetcher.Flush()
}
