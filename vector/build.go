package vector

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A build is an index on its way from a writer's rows to bytes.
type build struct {
	*Writer
	random    *rand.Rand
	header    *header
	centroids matrix
	owners    []int // the list of each row
}

// build returns the file, in parts.
func (w *Writer) build() ([][]byte, error) {
	order, err := w.order()
	if err != nil {
		return nil, err
	}
	n, d := len(w.ids), w.rows.dimension
	if n == 0 { // With nothing to train on, every type is one empty list around zero.
		return [][]byte{newHeader(Info{Flat, w.opts.Metric, d, 1, 0}).encode(), make([]byte, 4*d+entrySize)}, nil
	}
	lists := min(cmp.Or(w.opts.Lists, defaultLists(n)), n)
	b := &build{Writer: w, random: rand.New(rand.NewPCG(w.opts.Seed, 0))}
	b.header = newHeader(Info{w.opts.Type, w.opts.Metric, d, lists, int64(n)})
	if b.centroids, err = train(w.ctx, b.random, w.rows.pick(sample(b.random, n, lists)), lists, w.opts.Threads); err != nil {
		return nil, err
	}
	if b.owners, err = assign(w.ctx, w.rows, b.centroids, w.opts.Threads); err != nil {
		return nil, err
	}
	members := make([][]int, lists)
	for _, row := range order {
		members[b.owners[row]] = append(members[b.owners[row]], row)
	}
	e, floats, err := b.encoding()
	if err != nil {
		return nil, err
	}
	directory, parts, err := b.encodeLists(e, members)
	if err != nil {
		return nil, err
	}
	values := floats()
	start := appendFloats(b.header.encode(), values)
	offset := int64(len(start) + lists*entrySize)
	for i, e := range directory {
		if directory[i].Offset = offset; e.Rows > 0 {
			offset += e.size(b.header)
		}
	}
	start, err = binary.Append(start, binary.LittleEndian, directory)
	return slices.Insert(parts, 0, start), err
}

// order returns the rows by their ids, and refuses an id that repeats.
func (w *Writer) order() ([]int, error) {
	order := make([]int, len(w.ids))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(w.ids[a], w.ids[b]) })
	for i := 1; i < len(order); i++ {
		if id := w.ids[order[i]]; id == w.ids[order[i-1]] {
			return nil, fmt.Errorf("vector: row %d was added twice", id)
		}
	}
	return order, nil
}

// encoding trains the encoding. Once it has encoded every list, floats completes the header and
// returns what follows it.
func (b *build) encoding() (e encoding, floats func() []float32, err error) {
	h, d, metric := b.header, b.rows.dimension, b.opts.Metric
	switch h.kind {
	case SQ:
		sq := &sqEncoding{metric, b.centroids, newMatrix(2+2*int(h.lists), d)}
		return sq, func() []float32 { return slices.Concat(sq.finish(h), b.centroids.values) }, nil
	case PQ:
		subvectors, residual := cmp.Or(b.opts.Subvectors, defaultSubvectors(d)), metric == L2
		h.subvectors, h.codewords, h.subsize = int32(subvectors), codewords, int32(d/subvectors)
		picks := sample(b.random, len(b.ids), codewords)
		rows := b.rows.pick(picks)
		if residual {
			h.flags |= residualFlag
			for i, row := range picks {
				subtract(rows.row(i), b.centroids.row(b.owners[row]))
			}
		}
		codebooks, err := trainCodebooks(b.ctx, b.random, rows, subvectors, b.opts.Threads)
		floats = func() []float32 { return slices.Concat(b.centroids.values, codebooks.values) }
		return newPQEncoding(metric, residual, b.centroids, codebooks), floats, err
	}
	return flatEncoding{metric, d}, func() []float32 { return b.centroids.values }, nil
}

// encodeLists returns a directory without offsets, and two parts for each list that has rows.
func (b *build) encodeLists(e encoding, members [][]int) ([]entry, [][]byte, error) {
	directory, parts := make([]entry, len(members)), make([][]byte, 2*len(members))
	err := each(b.ctx, len(members), b.opts.Threads, func(_ context.Context, number int) error {
		rows := members[number]
		if len(rows) == 0 {
			return nil
		}
		ids := make([]int64, len(rows))
		for i, row := range rows {
			ids[i] = b.ids[row]
		}
		pair := parts[2*number:][:2]
		pair[0], pair[1] = encodeIDs(ids), e.encode(number, b.rows.pick(rows))
		directory[number] = entry{Rows: int32(len(rows)), IDBytes: int32(len(pair[0]) - idsHeaderSize)}
		if b.header.kind == SQ {
			slices.Reverse(pair)
		}
		return nil
	})
	return directory, slices.DeleteFunc(parts, func(part []byte) bool { return part == nil }), err
}
