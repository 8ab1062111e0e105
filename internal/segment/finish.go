package segment

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

// A finisher merges a builder's runs into the sections of an archive.
type finisher struct {
	*Builder
	numbering   Numbering
	interleaved bool   // whether some runs' ranges of ids overlap
	scattered   []*run // those whose documents may not follow one another
	norms       []byte // of the field being written, by document
	sections    []*archive.SectionWriter
}

// WriteTo writes the archive. Nothing but Close may follow it.
func (b *Builder) WriteTo(out io.Writer) (int64, error) {
	err := b.flush()
	b.busy.Wait()
	b.batch, b.idle = nil, nil
	if err = cmp.Or(err, context.Cause(b.ctx)); err != nil {
		return 0, err
	}
	b.pool.Allow(b.budget.sections)
	f := &finisher{Builder: b}
	for _, name := range sectionNames {
		f.sections = append(f.sections, archive.NewSectionWriter(name, b.pool.NewBuffer()))
	}
	if err := f.number(); err != nil {
		return 0, err
	}
	var meta []byte
	err = b.pool.WithTable(f.tableSize(), b.budget.table, func(table []byte) (err error) {
		for _, r := range f.scattered {
			r.docs, table = table[:4*r.rows], table[4*r.rows:]
		}
		f.norms = table
		meta, err = f.writeSections()
		return err
	})
	if err != nil {
		return 0, err
	}
	return archive.Write(contextWriter{b.ctx, out}, meta, f.sections)
}

// writeSections fills the sections, and returns what the head says of them.
func (f *finisher) writeSections() ([]byte, error) {
	meta, err := f.writeIDs(appendSchema(nil, f.Options, f.Stored))
	for i := 0; i < len(f.Options.Fields) && err == nil; i++ {
		meta, err = f.writeField(meta, i)
	}
	if err != nil {
		return nil, err
	}
	return f.writeStored(meta)
}

type contextWriter struct {
	ctx context.Context
	out io.Writer
}

func (w contextWriter) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	return w.out.Write(p)
}

// CheckRows refuses a number of rows that one archive cannot hold.
func CheckRows(rows int64) error {
	if rows > MaxRows {
		return fmt.Errorf("%d rows are past the limit of %d in one archive", rows, MaxRows)
	}
	return nil
}

// number chooses the numbering, and puts the runs in order.
func (f *finisher) number() error {
	slices.SortFunc(f.runs, func(a, b *run) int { return cmp.Compare(a.firstID, b.firstID) })
	rows, first, last := int64(0), int64(0), int64(-1)
	for i, r := range f.runs {
		if i == 0 {
			first = r.firstID
		}
		f.interleaved = f.interleaved || r.firstID <= last
		rows, last = rows+int64(r.rows), max(last, r.lastID)
	}
	if err := CheckRows(rows); err != nil {
		return err
	}
	f.numbering = newNumbering(int(rows), first, last)
	for _, r := range f.runs {
		if !r.consecutive() && (f.interleaved || !f.numbering.listed) {
			f.scattered = append(f.scattered, r)
		}
	}
	return nil
}

// tableSize returns the bytes that the norms and the documents of scattered runs take.
func (f *finisher) tableSize() int64 {
	size := int64(f.numbering.Docs)
	for _, r := range f.scattered {
		size += 4 * int64(r.rows)
	}
	return size
}

// writeIDs gives each row its document, writes the list of those that exist and the
// pages of ids, and appends what the head says of them.
func (f *finisher) writeIDs(meta []byte) ([]byte, error) {
	n := &f.numbering
	var encoder postings.Encoder
	encoder.Reset(&postings.Field{Docs: n.Docs, Step: 1}, nil)
	var ids, firsts []int64
	var docs []postings.Occurrence
	var page []byte

	order, last := f.newRowOrder(), int64(-1)
	for i := range n.Rows {
		next, err := order.next()
		if err != nil {
			return nil, err
		}
		id, doc := next.id, uint32(i)
		if id == last {
			return nil, &DuplicateRowError{id}
		}
		if !n.listed {
			doc = uint32(id - n.base)
		}
		f.runs[next.run].setDoc(next.row, doc)
		last, ids, docs = id, append(ids, id), append(docs, postings.Occurrence(doc)<<32)
		if len(ids) < idsPerPage && i < n.Rows-1 {
			continue
		}
		encoder.Add(docs)
		if err := cmp.Or(f.writeLists([3][]byte{encoder.Postings}), context.Cause(f.ctx)); err != nil {
			return nil, err
		}
		encoder.Postings = encoder.Postings[:0]
		if n.listed {
			page, firsts = n.appendPage(page[:0], ids), append(firsts, ids[0])
			if i == n.Rows-1 {
				page = n.appendPage(page, firsts)
			}
			if _, err := f.sections[idsSection].Write(page); err != nil {
				return nil, err
			}
		}
		ids, docs = ids[:0], docs[:0]
	}

	var record []byte
	if n.Rows > 0 {
		record, _ = encoder.End(nil) // only positions can fail
	}
	return wire.AppendBytes(n.append(meta), record), f.writeLists([3][]byte{encoder.Postings})
}

// setDoc notes the document of each row in turn.
func (r *run) setDoc(row int, doc uint32) {
	if r.docs != nil {
		le.PutUint32(r.docs[4*row:], doc)
	} else if row == 0 {
		r.firstDoc = doc
	}
}

// readNorms puts the norms of a run's rows at their documents.
func (f *finisher) readNorms(r *run, in *window) error {
	for row := 0; row < r.rows; in.unread = nil {
		norms, err := in.peek(1)
		if err != nil {
			return err
		}
		for _, norm := range norms {
			f.norms[r.doc(row)] = norm
			row++
		}
	}
	return context.Cause(f.ctx)
}

// writeField writes all of one field, and appends what the head says of it.
func (f *finisher) writeField(meta []byte, i int) ([]byte, error) {
	var sources []*runField
	var terms, written []extent
	var tokens int64
	in := window{size: f.budget.readAhead(1)}
	for _, r := range f.runs {
		source := &r.fields[i]
		in.extent = source.norms
		if err := f.readNorms(r, &in); err != nil {
			return nil, err
		}
		sources, terms, written = append(sources, source), append(terms, source.terms), append(written, source.written)
		tokens += source.tokens
	}
	if err := writeLengths(f.sections[lengthsSection], f.norms, f.numbering.firstDoc()); err != nil {
		return nil, err
	}

	field := postingsField(f.Options, i, &f.numbering, tokens)
	termWriter := dictionaryWriter{
		finisher: f, target: partitionSize(tokens),
		field: &field, stemmed: f.Options.Fields[i].Analyzer.Stems(), sources: sources,
	}
	dictionaries, err := termWriter.write(nil, terms)
	if err != nil {
		return nil, err
	}
	wordWriter := dictionaryWriter{finisher: f, target: partitionSize(tokens)}
	dictionaries, err = wordWriter.write(dictionaries, written)
	return append(wire.AppendInt(wire.AppendInt(meta, tokens), termWriter.keyCount), dictionaries...), err
}
