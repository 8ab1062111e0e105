package ftindex

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/tokenize"
)

// The files of a segment that are converted, in the archive's order.
const (
	idsFile = iota
	normsFile
	postingsFile
	positionsFile
	termsFile
)

var segmentFiles = []string{".fast", ".fieldnorm", ".idx", ".pos", ".term"}

// occurrencesAtOnce keeps those on their way to the run in the first-level cache.
const occurrencesAtOnce = 1024

var errTooManyValues = errors.New("a row of Paimon's native engine has too many values for its length to be converted; rebuild the index")

// A runDecoder makes a run of one segment.
type runDecoder struct {
	*conversion
	ctx  context.Context
	out  *segment.RunWriter
	docs int
	// rows has each document's place in the order of ids. It is nil if they are in that order.
	rows []uint32

	list        list
	order       []uint64
	starts      []int
	occurrences [occurrencesAtOnce]postings.Occurrence
}

func (c *conversion) writeRun(ctx context.Context, out *segment.RunWriter, docs int, files []file) error {
	fields := make([][termsFile + 1]file, len(c.options.Fields))
	for kind := normsFile; kind <= termsFile; kind++ {
		parts, err := files[kind].fields(len(fields))
		if err != nil {
			return err
		}
		for i, part := range parts {
			if fields[i][kind] = part; kind == normsFile && len(part.data) != docs { // which bounds docs
				return part.malformed("list of lengths")
			}
		}
	}
	ids, err := rowIDs(files[idsFile], docs)
	if err != nil {
		return err
	}
	d := &runDecoder{conversion: c, ctx: ctx, out: out, docs: docs, rows: sortIDs(ids)}
	out.Begin(ids)
	for i, field := range c.options.Fields {
		if err := d.writeField(field.Analyzer, fields[i][:]); err != nil {
			return err
		}
	}
	return out.End()
}

// sortIDs sorts ids and returns where each one went, or nil if none moved.
func sortIDs(ids []int64) []uint32 {
	if slices.IsSorted(ids) {
		return nil
	}
	docs, rows := make([]uint32, len(ids)), make([]uint32, len(ids))
	for doc := range docs {
		docs[doc] = uint32(doc)
	}
	slices.SortFunc(docs, func(a, b uint32) int { return cmp.Compare(ids[a], ids[b]) })
	for row, doc := range docs {
		rows[doc] = uint32(row)
	}
	slices.Sort(ids)
	return rows
}

func (d *runDecoder) writeField(analyzer *tokenize.Analyzer, parts []file) error {
	norms := parts[normsFile].data
	if d.rows != nil {
		norms = make([]byte, d.docs)
		for doc, row := range d.rows {
			norms[row] = parts[normsFile].data[doc]
		}
	}
	if len(parts[termsFile].data)+len(parts[postingsFile].data) == 0 {
		d.out.BeginField(norms, 0)
		return nil
	}
	f := fieldDecoder{runDecoder: d, parts: parts, ordinal: analyzer.Ordinal(), listReader: listReader{
		postings: reader{rest: parts[postingsFile].data}, positions: reader{rest: parts[positionsFile].data},
		withPositions: analyzer.WithPositions(), docs: d.docs,
	}}
	if f.tokens = le.Uint64(f.postings.fixed(8)); f.tokens > maxTokens {
		return parts[postingsFile].malformed("count of tokens")
	}
	if d.allowance.Add(-8*int64(f.tokens)) < 0 {
		return ErrTooLarge
	}
	d.out.BeginField(norms, int64(f.tokens))
	return f.writeTerms()
}

// writeTerm adds a term to the run, with its documents in the order of their rows.
func (d *runDecoder) writeTerm(term []byte, l *list) {
	n := 0
	add := func(row, frequency uint32, start int) {
		for i := range frequency {
			position := i // any that ascend will do, if the field keeps none
			if len(l.positions) > 0 {
				position = l.positions[start+int(i)]
			}
			d.occurrences[n] = postings.Occurrence(row)<<32 | postings.Occurrence(position)
			if n++; n == occurrencesAtOnce {
				d.out.Add(d.occurrences[:])
				n = 0
			}
		}
	}
	start := 0
	d.order, d.starts = d.order[:0], d.starts[:0]
	for i, doc := range l.docs {
		if d.rows == nil {
			add(doc, l.frequencies[i], start)
		} else {
			d.order, d.starts = append(d.order, uint64(d.rows[doc])<<32|uint64(i)), append(d.starts, start)
		}
		start += int(l.frequencies[i])
	}
	slices.Sort(d.order)
	for _, posting := range d.order {
		i := uint32(posting)
		add(uint32(posting>>32), l.frequencies[i], d.starts[i])
	}
	d.out.Add(d.occurrences[:n])
	d.out.EndTerm(term, false) // the words as written are not known
}
