// Package listtest makes posting lists from any bytes, with sound checksums, and does with
// them all that a search could.
package listtest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

// A List is a posting list of at most one part and one page.
type List struct {
	Positions bool
	// Record is followed by a directory that fits Part, and Part by the size of Page. So
	// either can be cut and still reach its decoder.
	Record, Part, Page []byte
}

const docs = 70_000

var (
	scale = postings.NewScale(1.2, 0.75, 30)
	norms = make([]byte, 2*postings.ContainerDocs)
)

func field(positions bool) *postings.Field {
	return &postings.Field{Docs: docs, Scale: scale, Positions: positions, Step: 1}
}

// Samples returns small sound lists of every kind, by name.
func Samples() map[string]List {
	whole, record := sample(true, 40, 1000, 2, 3)
	whole.Record = record
	samples := map[string]List{"directory": whole}
	for name, s := range map[string]struct {
		positions            bool
		n, stride, most, gap int
	}{
		"inline":               {true, 20, 3000, 3, 5},
		"inline, no positions": {false, 20, 3000, 3, 5},
		"arrays":               {true, 64, 150, 2, 5},
		"split":                {true, 130, 400, 12, 9},
		"full bucket":          {false, 256, 1, 2, 1},
		"bitmap":               {true, 300, 2, 2, 5},
		"wide gaps":            {true, 70, 7, 3, 1 << 20},
		"high frequencies":     {true, 2, 5, 600, 1},
	} {
		samples[name], _ = sample(s.positions, s.n, s.stride, s.most, s.gap)
	}
	return samples
}

// sample returns a list of the last n documents a stride apart, and its whole record. They
// have up to most positions, a gap apart.
func sample(positions bool, n, stride, most, gap int) (List, []byte) {
	var e postings.Encoder
	e.Reset(field(positions), norms)
	first := docs - 1 - (n-1)*stride
	for i := range n {
		for j := range most - i*i%most {
			e.Add([]postings.Occurrence{uint64(first+i*stride)<<32 | uint64(i%7+j*gap)})
		}
	}
	record, _ := e.End(nil)
	l := List{Positions: positions, Record: record}
	if len(e.Postings) == 0 {
		return l, record
	}
	l.Record = record[:len(record)-len(directory(len(e.Postings), len(e.Positions)))]
	l.Part = e.Postings[:len(e.Postings)-blockio.ChecksumSize]
	if positions {
		l.Part = l.Part[:len(l.Part)-len(wire.AppendInt(nil, len(e.Positions)))]
		l.Page = e.Positions[:len(e.Positions)-blockio.ChecksumSize]
	}
	return l, record
}

func directory(partSize, pageSize int) []byte {
	return append(wire.AppendInt(wire.AppendInt(nil, partSize), pageSize), 0, 0)
}

// open puts a record and its sealed blocks in an archive, and readies a fetcher to read them.
func open(t testing.TB, f *postings.Field, record, parts, pages []byte) (*blockio.Fetcher, postings.Record) {
	t.Helper()
	var sections []*archive.SectionWriter
	for _, data := range [][]byte{parts, pages} {
		section := archive.NewSectionWriter("section", new(bytes.Buffer))
		_, _ = section.Write(data)
		sections = append(sections, section)
	}
	var file bytes.Buffer
	if _, err := archive.Write(&file, record, sections); err != nil {
		t.Fatal(err)
	}
	a, err := blockio.Open(t.Context(), bytes.NewReader(file.Bytes()), blockio.Options{Cache: archive.NewCache(1 << 26)})
	if err != nil {
		t.Fatal(err)
	}
	fetcher := new(blockio.Fetcher)
	fetcher.Begin(t.Context(), a)
	r, err := f.ParseRecord(slices.Clip(record), 0, postings.Origin{Postings: a.Sections[1].Offset, Positions: a.Sections[2].Offset})
	fetcher.Fail(err)
	return fetcher, r
}

// A Searcher holds the scratch memory for trying lists.
type Searcher struct {
	// Prepare, unless nil, is given each list before it is used, with the norms to use.
	Prepare func(*postings.List, postings.Norms) postings.Norms

	scanner   postings.Scanner
	positions postings.Positions
	batch     postings.Batch
	bitmap    postings.Bitmap
	set       *postings.Set
}

// Try reads a list in every way. It fails the test on any error but archive.ErrCorrupt, and
// returns that.
func (s *Searcher) Try(t testing.TB, l List) error {
	f, part, page := field(l.Positions), slices.Clone(l.Part), []byte(nil)
	if l.Positions {
		page = blockio.Seal(slices.Clone(l.Page), 0)
		part = wire.AppendInt(part, len(page))
	}
	part = blockio.Seal(part, 0)
	fetcher, r := open(t, f, slices.Concat(l.Record, directory(len(part), len(page))), part, page)

	var list postings.List
	list.Open(fetcher, f, &r)
	list.Guess(10)
	lastNorms := postings.Norms(norms[:f.NormsSize(1):f.NormsSize(1)])
	if s.Prepare != nil {
		lastNorms = s.Prepare(&list, lastNorms)
	}
	normsOf := func(key int) postings.Norms { return []postings.Norms{norms, lastNorms}[key] }
	s.bitmap.Reset(postings.Keys(docs))
	s.bitmap.AddInline(fetcher, f, &r)
	for c := list.Seek(0); c != nil; c = list.Seek(c.Key() + 1) {
		s.score(&list, c, scale.Scorer(2, normsOf(c.Key())), l.Positions)
		fetcher.Fail(s.combine(c))
	}
	seen := 0
	s.scanner.Scan(fetcher, f, &r, normsOf, func(some []postings.Occurrence) {
		if seen += len(some); seen > 1<<16 { // with no positions, a few bytes can claim any frequency
			fetcher.Fail(archive.ErrCorrupt)
		}
	})
	err := fetcher.End()
	if err != nil && !errors.Is(err, archive.ErrCorrupt) {
		t.Error(err)
	}
	return err
}

func (s *Searcher) score(list *postings.List, c *postings.Container, scorer postings.Scorer, positions bool) {
	b := &s.batch
	for _, from := range []int{0, c.Len() / 3, c.Len() - 1} {
		c.Gather(b, from, c.Len(), 2, 1.5)
		scorer.Score(b, c, 1)
		c.Gather(b, from, c.Len(), 1, 0)
		hits := c.Probe(b.Docs(), b.Hits())
		scorer.Add(b.Values(), b.Docs(), c, hits)
		if hits = hits[:c.Few(hits)]; positions {
			s.positions.Match(s.positions.Expand(nil, list, c, hits), list, c, hits, 1, from%3)
		}
	}
}

func (s *Searcher) combine(c *postings.Container) error {
	if s.set == nil {
		s.set = postings.NewSet()
	}
	s.bitmap.Or(c)
	dense := s.bitmap.Dense(c.Key())
	for _, pair := range [][2]*postings.Container{{c, c}, {c, dense}, {dense, c}} {
		s.set.CountUnion(pair[:])
		s.set.Fill(c.Key())
		s.set.And(pair[0])
		s.set.And(pair[1])
		s.set.Or(pair[0], nil)
		s.set.AndNot(pair[1])
	}
	return c.AddTo(roaring64.New(), 0)
}
