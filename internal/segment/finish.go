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
	interleaved bool // whether some runs' ranges of ids overlap
	sections    []*archive.SectionWriter
}

// WriteTo writes the archive. Nothing but Close may follow it.
func (b *Builder) WriteTo(out io.Writer) (int64, error) {
	b.flush()
	b.busy.Wait()
	b.batch, b.idle = nil, nil
	if b.ctx.Err() != nil {
		return 0, context.Cause(b.ctx)
	}
	f := &finisher{Builder: b}
	for _, name := range sectionNames {
		f.sections = append(f.sections, archive.NewSectionWriter(name, b.pool.NewBuffer()))
	}
	meta, err := f.writeIDs(appendSchema(nil, b.Options, b.Stored))
	for i := 0; i < len(b.Options.Fields) && err == nil; i++ {
		meta, err = f.writeField(meta, i)
	}
	if err == nil {
		meta, err = f.writeStored(meta)
	}
	if err != nil {
		return 0, err
	}
	return archive.Write(contextWriter{b.ctx, out}, meta, f.sections)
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
	if rows > MaxRows {
		return fmt.Errorf("%d rows are past the limit of %d in one archive", rows, MaxRows)
	}
	f.numbering = newNumbering(int(rows), first, last)
	return nil
}

// writeIDs gives each row its document, writes the list of those that exist and the
// pages of ids, and appends what the head says of them.
func (f *finisher) writeIDs(meta []byte) ([]byte, error) {
	if err := f.number(); err != nil {
		return nil, err
	}
	n := &f.numbering
	var encoder postings.Encoder
	encoder.Reset(&postings.Field{Docs: n.Docs, Step: 1}, nil)
	var ids, firsts []int64
	var docs []postings.Occurrence
	var page []byte

	order, last := newRowOrder(f.runs), int64(-1)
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
	switch {
	case row == 0:
		r.firstDoc = doc
	case r.docs != nil:
		r.docs[row] = doc
	case doc != r.firstDoc+uint32(row):
		r.docs = make([]uint32, r.rows)
		for i := range row {
			r.docs[i] = r.firstDoc + uint32(i)
		}
		r.docs[row], r.firstDoc = doc, 0
	}
}

// writeField writes all of one field, and appends what the head says of it.
func (f *finisher) writeField(meta []byte, i int) ([]byte, error) {
	norms := make([]byte, f.numbering.Docs)
	var sources []*runField
	var terms, written []extent
	var tokens int64
	var in window
	for _, r := range f.runs {
		source := &r.fields[i]
		in.extent, in.unread = source.norms, nil
		data, err := in.peek(r.rows)
		if err != nil {
			return nil, err
		}
		for row, norm := range data {
			norms[r.doc(row)] = norm
		}
		sources, terms, written = append(sources, source), append(terms, source.terms), append(written, source.written)
		tokens += source.tokens
	}
	if err := writeLengths(f.sections[lengthsSection], norms, f.numbering.firstDoc()); err != nil {
		return nil, err
	}

	field := postingsField(f.Options, i, &f.numbering, tokens)
	termWriter := dictionaryWriter{
		finisher: f, target: partitionSize(tokens),
		field: &field, stemmed: f.Options.Fields[i].Analyzer.Stems(), norms: norms, sources: sources,
	}
	dictionaries, err := termWriter.write(nil, terms)
	if err != nil {
		return nil, err
	}
	wordWriter := dictionaryWriter{finisher: f, target: partitionSize(tokens)}
	dictionaries, err = wordWriter.write(dictionaries, written)
	return append(wire.AppendInt(wire.AppendInt(meta, tokens), termWriter.keyCount), dictionaries...), err
}
