package segment

import (
	"hash/maphash"
	"math"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings"
)

// What an importer's table says of a document.
const (
	absentDoc = iota
	deletedDoc
	firstRow // and up: the document's row in the run, plus this
)

// An importer copies an archive's rows into a run.
type importer struct {
	Input
	fetcher blockio.Fetcher
	out     *RunWriter
	scanner postings.Scanner
	// rows has 4 bytes for each document. It is empty if all from the first on are kept.
	rows []byte
}

// stopped reports whether reading or writing has failed.
func (m *importer) stopped() bool {
	m.fetcher.Fail(m.out.err)
	return m.fetcher.Stopped()
}

// row returns what the table says of a document, or would.
func (m *importer) row(doc int) uint32 {
	switch {
	case len(m.rows) > 0:
		return le.Uint32(m.rows[4*doc:])
	case doc < m.firstDoc():
		return absentDoc
	}
	return uint32(doc-m.firstDoc()) + firstRow
}

func (m *importer) run() error {
	m.fetcher.Begin(m.out.builder.ctx, m.Archive)
	if m.copyIDs(); m.out.run.rows == 0 {
		return m.fetcher.End()
	}
	for i := 0; i < len(m.Fields) && !m.stopped(); i++ {
		f := &m.Fields[i]
		m.copyLengths(f)
		if m.Deleted == nil || !f.Analyzer.Stems() {
			m.copyTerms(f, func([]byte) {})
			m.copyWritten(f, func([]byte) bool { return true })
		} else {
			m.copyLiveWords(f)
		}
	}
	for doc := 0; doc < m.Docs && len(m.Stored) > 0 && !m.stopped(); doc++ {
		if m.row(doc) >= firstRow {
			m.out.Store(m.storedRow(&m.fetcher, uint32(doc)))
		}
	}
	if err := m.fetcher.End(); err != nil {
		return err
	}
	return m.out.End()
}

// copyIDs begins the run, and fills the table.
func (m *importer) copyIDs() {
	m.out.Begin(nil)
	rows, last := 0, m.First-1
	m.eachDoc(&m.fetcher, func(doc uint32) {
		id, row := m.ID(&m.fetcher, doc), uint32(deletedDoc)
		if id <= last || id > m.Last {
			m.fetcher.Fail(blockio.Corruptf("row id %d is out of order", id))
			return
		}
		if rows, last = rows+1, id; m.Deleted == nil || !m.Deleted.Contains(uint64(id)) {
			row = uint32(m.out.run.rows) + firstRow
			m.out.addRow(id + m.Offset)
		}
		if len(m.rows) > 0 {
			le.PutUint32(m.rows[4*int(doc):], row)
		}
	})
	if rows != m.Rows {
		m.fetcher.Fail(blockio.Corruptf("the head counts %d rows, but there are %d", m.Rows, rows))
	}
}

func (m *importer) copyLengths(f *Field) {
	m.out.BeginField(nil, 0)
	var kept []byte
	tokens := f.Tokens
	for key := 0; key < postings.Keys(m.Docs) && !m.stopped(); key++ {
		kept = kept[:0]
		for low, norm := range f.Norms(&m.fetcher, key)[:min(postings.ContainerDocs, m.Docs-key<<16)] {
			if row := m.row(key<<16 | low); row >= firstRow {
				kept = append(kept, norm)
			} else if row == deletedDoc {
				tokens -= int64(postings.Length(norm))
			}
		}
		m.out.addNorms(kept)
	}
	m.out.field().tokens = max(tokens, 0)
}

// scan gives visit the occurrences of a record that are in kept rows, some at a time.
func (m *importer) scan(f *Field, record postings.Record, visit func([]postings.Occurrence)) {
	m.scanner.Scan(&m.fetcher, &f.Field, &record, nil, func(occurrences []postings.Occurrence) {
		kept := occurrences[:0]
		for _, o := range occurrences {
			if row := m.row(int(o >> 32)); row >= firstRow {
				kept = append(kept, uint64(row-firstRow)<<32|o&math.MaxUint32)
			}
		}
		visit(kept)
	})
}

// copyTerms copies the terms of kept rows, and tells gone of the others.
func (m *importer) copyTerms(f *Field, gone func(term []byte)) {
	add := m.out.Add
	f.Terms.Walk(&m.fetcher, fst.Any(), func(e Entry) bool {
		if m.scan(f, e.Record(&m.fetcher), add); !m.out.EndTerm(e.Key, e.Written()) {
			gone(e.Key)
		}
		return !m.stopped()
	})
}

// copyWritten copies the written words whose stems are alive.
func (m *importer) copyWritten(f *Field, alive func(stem []byte) bool) {
	var stem []byte
	f.Written.Walk(&m.fetcher, fst.Any(), func(e Entry) bool {
		if stem = e.AppendStem(stem[:0]); alive(stem) {
			m.out.addWritten(e.Key)
		}
		return !m.stopped()
	})
}

// copyLiveWords copies the terms of kept rows, and their written words. The stems that are gone
// may be millions, so it notes only their hashes, and reads the list of a stem that has one.
func (m *importer) copyLiveWords(f *Field) {
	const hashes = 1 << 22
	suspect, seed := make([]bool, min(f.Distinct, hashes)+1), maphash.MakeSeed()
	flag := func(stem []byte) *bool { return &suspect[maphash.Bytes(seed, stem)%uint64(len(suspect))] }
	m.copyTerms(f, func(term []byte) { *flag(term) = true })
	m.copyWritten(f, func(stem []byte) bool {
		if !*flag(stem) {
			return true
		}
		record := f.Terms.Find(&m.fetcher, string(stem))
		alive := record.Docs > m.Rows-m.out.run.rows // it is in more rows than were deleted
		if !alive && record.Docs > 0 {
			m.scan(f, record, func(kept []postings.Occurrence) { alive = alive || len(kept) > 0 })
		}
		return alive
	})
}
