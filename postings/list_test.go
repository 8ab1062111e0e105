package postings

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings/internal/kernel"
)

type posting struct {
	doc       uint32
	positions []uint32
}

func occurrencesOf(list []posting) (all []Occurrence) {
	for _, p := range list {
		for _, position := range p.positions {
			all = append(all, Occurrence(p.doc)<<32|Occurrence(position))
		}
	}
	return all
}

func encode(t *testing.T, field *Field, norms []byte, list []posting) (record []byte, e *Encoder) {
	t.Helper()
	e = new(Encoder)
	e.Reset(field, norms)
	for some := range slices.Chunk(occurrencesOf(list), 1000) {
		e.Add(some)
	}
	record, err := e.End(nil)
	if err != nil {
		t.Fatal(err)
	}
	return record, e
}

// archived puts encoded lists in an archive, and returns what reads the record's.
func archived(t *testing.T, field *Field, record []byte, e *Encoder) (*blockio.Fetcher, Record) {
	t.Helper()
	var sections []*archive.SectionWriter
	for _, data := range [][]byte{e.Postings, e.Positions} {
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
	r, err := field.ParseRecord(record, 0, Origin{a.Sections[1].Offset, a.Sections[2].Offset})
	fetcher.Fail(err)
	return fetcher, r
}

func open(t *testing.T, field *Field, norms []byte, list []posting) *List {
	t.Helper()
	record, e := encode(t, field, norms, list)
	fetcher, r := archived(t, field, record, e)
	l := new(List)
	l.Open(fetcher, field, &r)
	return l
}

func randomList(random *rand.Rand, field *Field, docs int) (list []posting) {
	maxGap, maxFrequency := uint32(1)<<random.IntN(21), 1<<random.IntN(10)
	base := random.Uint32N(2) * random.Uint32N(100_000)
	for doc := 0; len(list) < docs; doc++ {
		if random.IntN(field.Docs-doc) < docs-len(list) {
			positions := []uint32{base + random.Uint32N(maxGap)}
			for range random.IntN(maxFrequency) * kernel.Less(random.IntN(docs), 200) {
				positions = append(positions, positions[len(positions)-1]+field.Step+random.Uint32N(maxGap))
			}
			list = append(list, posting{uint32(doc), positions})
		}
	}
	return list
}

func normsOf(norms []byte) func(key int) Norms {
	return func(key int) Norms { return append(norms, make([]byte, 256)...)[key*ContainerDocs:] }
}

func TestListsHoldWhatWasEncoded(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, docs := range []int{1, 2, 63, 64, 65, 128, 129, 1000, 20_000, 32_768, 32_769, 150_000, 200_000} {
		for trial := range min(max(500/docs, 2), 6) {
			field := &Field{Docs: 200_000, Scale: NewScale(1.2, 0.75, 30), Positions: true, Step: uint32(trial % 2)}
			norms, list := randomBytes(random, field.Docs), randomList(random, field, docs)
			record, e := encode(t, field, norms, list)
			fetcher, r := archived(t, field, record, e)

			var got []Occurrence
			new(Scanner).Scan(fetcher, field, &r, normsOf(norms), func(some []Occurrence) { got = append(got, some...) })
			if err := fetcher.End(); err != nil || r.Docs != docs || !slices.Equal(got, occurrencesOf(list)) {
				t.Fatalf("a list of %d documents came back as %d, with %d occurrences: %v", docs, r.Docs, len(got), err)
			}
		}
	}
}

func TestProbesGiveTheRanksOfDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, shape := range shapes {
		docs := randomDocs(random, shape[0], shape[1])
		c, asked := containerOf(t, docs), randomDocs(random, min(Chunk, shape[1]), shape[1])
		var want []Hit
		for i, doc := range asked {
			rank, found := slices.BinarySearch(docs, doc)
			if found {
				want = append(want, Hit(i<<16|rank))
			}
			if c.Contains(doc) != found {
				t.Fatalf("Contains(%d) is not %t", doc, found)
			}
		}
		equal(t, "hits", c.Probe(asked, make([]Hit, Chunk)), want)
	}
}

func TestTheFormatPagesExamples(t *testing.T) {
	record, _ := encode(t, &Field{Docs: 100, Positions: true, Step: 1}, nil, []posting{{7, []uint32{2, 5}}})
	equal(t, "inline record", record, []byte{0x02, 0xE2, 0x60, 0x01})

	p := &part{extras: make([]byte, BlockSize)}
	p.loadExtras(&wire.Reader{Rest: []byte{0x09, 0x02, 0x04, 0x03}}, 0, 5)
	equal(t, "frequencies less one", p.extras[:5], []byte{0, 1, 0, 0, 6})

	if Length(57) != 96 || Norm(96) != 57 || Norm(103) != 57 {
		t.Errorf("norm 57 is %d", Length(57))
	}
}
