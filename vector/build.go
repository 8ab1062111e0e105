package vector

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tarn/tarn/internal/parallel"
)

const (
	// codebookRows is how many rows the codebooks are trained on.
	codebookRows = 256 * codewords
	// codebookColumns is about how many dimensions of those are in memory at a time.
	codebookColumns = 64
)

// A build is an index on its way from a writer's rows to bytes.
type build struct {
	*Writer
	trainer   trainer // of all rows, in the order of their ids
	header    *header
	centroids matrix
	owners    []int32 // the list of each row
	out       io.Writer
	written   int64
}

func (b *build) run() error {
	n, d := len(b.ids), b.opts.Dimension
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if d == 0 {
		return ErrEmpty
	}
	if n == 0 { // With nothing to train on, every type is one empty list around zero.
		return b.write(newHeader(Info{Flat, b.opts.Metric, d, 1, 0}).encode(), make([]byte, 4*d+entrySize))
	}
	order, err := b.order()
	if err != nil {
		return err
	}
	lists := min(cmp.Or(b.opts.Lists, defaultLists(n)), n)
	b.header = newHeader(Info{b.opts.Type, b.opts.Metric, d, lists, int64(n)})
	b.trainer = trainer{make(crew, min(b.opts.Threads, n)), rand.New(rand.NewPCG(b.opts.Seed, 0)), b.rows, order, d}
	if b.centroids, err = b.trainer.train(b.ctx, lists); err != nil {
		return err
	}
	e, parameters, err := b.encoding()
	if err != nil {
		return err
	}
	members := b.members()
	if err := b.writeHead(parameters, members); err != nil {
		return err
	}
	return b.writeLists(e, members)
}

// order returns the rows by their ids, and refuses an id that repeats.
func (w *Writer) order() ([]int32, error) {
	order := upTo[int32](len(w.ids))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(w.ids[a], w.ids[b]) })
	for i := 1; i < len(order); i++ {
		if id := w.ids[order[i]]; id == w.ids[order[i-1]] {
			return nil, fmt.Errorf("vector: row %d was added twice", id)
		}
	}
	return order, nil
}

// encoding puts every row in a list, trains the encoding, and completes the header. It returns the
// floats that follow the header too.
func (b *build) encoding() (encoding, []float32, error) {
	var sq *sqEncoding
	if b.header.kind == SQ {
		sq = newSQEncoding(b.opts.Metric, b.centroids)
	}
	b.owners = make([]int32, len(b.ids))
	err := b.trainer.assign(b.ctx, b.trainer.rows, b.centroids, func(at, owner int, residual []float32) {
		if b.owners[b.trainer.rows[at]] = int32(owner); sq != nil {
			sq.cover(owner, residual)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	switch b.header.kind {
	case SQ:
		return sq, slices.Concat(sq.finish(b.header), b.centroids.values), nil
	case PQ:
		return b.trainPQ()
	}
	return flatEncoding{b.opts.Metric, b.opts.Dimension}, slices.Clone(b.centroids.values), nil
}

func (b *build) trainPQ() (encoding, []float32, error) {
	h, d, residual := b.header, b.opts.Dimension, b.opts.Metric == L2
	subvectors := cmp.Or(b.opts.Subvectors, defaultSubvectors(d))
	subsize := d / subvectors
	if h.subvectors, h.codewords, h.subsize = int32(subvectors), codewords, int32(subsize); residual {
		h.flags |= residualFlag
	}
	// Long subvectors get fewer rows, which keeps them within the same memory.
	group := max(codebookColumns/subsize, 1)
	picks := sample(b.trainer.random, b.trainer.rows, max(codebookRows*codebookColumns/(group*subsize), 4*codewords))
	codebooks := newMatrix(subvectors*codewords, subsize)
	var rows matrix
	for first := 0; first < subvectors; first += group {
		rows.resize(len(picks), min(group, subvectors-first)*subsize)
		if err := b.rows.gatherColumns(rows, picks, first*subsize); err != nil {
			return nil, nil, err
		}
		for i := 0; residual && i < len(picks); i++ {
			subtract(rows.row(i), rows.row(i), b.centroids.row(int(b.owners[picks[i]]))[first*subsize:])
		}
		if err := b.trainCodebooks(codebooks.slice(first*codewords, rows.dimension/subsize*codewords), rows); err != nil {
			return nil, nil, err
		}
	}
	e := newPQEncoding(b.opts.Metric, residual, b.centroids, codebooks)
	for t := range subvectors {
		e.locators = append(e.locators, newLocator(codebooks.slice(t*codewords, codewords)))
	}
	return e, slices.Concat(b.centroids.values, codebooks.values), nil
}

// trainCodebooks fills in a codebook for each subvector of some rows.
func (b *build) trainCodebooks(codebooks, rows matrix) error {
	subsize, seed, all := codebooks.dimension, b.trainer.random.Uint64(), upTo[int32](rows.rows())
	return parallel.Each(b.ctx, rows.dimension/subsize, b.opts.Threads, func(ctx context.Context, t int) error {
		var columns matrix
		rows.columns(&columns, t*subsize, subsize)
		own := trainer{make(crew, 1), rand.New(rand.NewPCG(seed, uint64(t))), columns, all, subsize}
		codebook, err := own.train(ctx, codewords)
		copy(codebooks.slice(t*codewords, codewords).values, codebook.values)
		return err
	})
}

// members returns the rows of each list, in the order of their ids.
func (b *build) members() [][]int32 {
	members, counts := make([][]int32, b.header.lists), make([]int, b.header.lists)
	for _, owner := range b.owners {
		counts[owner]++
	}
	for number, count := range counts {
		members[number] = make([]int32, 0, count)
	}
	for _, row := range b.trainer.rows {
		members[b.owners[row]] = append(members[b.owners[row]], row)
	}
	return members
}

// writeHead writes all that comes before the lists. It changes parameters.
func (b *build) writeHead(parameters []float32, members [][]int32) error {
	directory := make([]entry, len(members))
	offset := b.header.headSize()
	var ids []byte
	for number, rows := range members {
		if directory[number].Offset = offset; len(rows) == 0 {
			continue
		}
		if ids = appendIDs(ids[:0], b.ids, rows); len(ids) > math.MaxInt32 {
			return fmt.Errorf("vector: the row ids of one list take %d bytes, and may take %d; use more lists", len(ids), math.MaxInt32)
		}
		directory[number] = entry{offset, int32(len(rows)), int32(len(ids) - idsHeaderSize)}
		offset += directory[number].size(b.header)
	}
	return b.write(b.header.encode(), littleEndian(parameters), encodeDirectory(directory))
}

// writeLists encodes the lists a piece at a time.
func (b *build) writeLists(e encoding, members [][]int32) error {
	type part struct{ list, start, end int }
	var parts []part
	size := pieceRows(b.opts.Dimension)
	for number, rows := range members {
		for start := 0; start < len(rows); start += size {
			parts = append(parts, part{number, start, min(start+size, len(rows))})
		}
	}
	w := listWriter{build: b}
	return b.trainer.inOrder(b.ctx, len(parts), func(p *piece, i int) error {
		p.rows.resize(parts[i].end-parts[i].start, b.opts.Dimension)
		if err := b.rows.gather(p.rows, members[parts[i].list][parts[i].start:parts[i].end]); err != nil {
			return err
		}
		p.codes = e.encode(parts[i].list, p)
		return nil
	}, func(p *piece, i int) error {
		rows := members[parts[i].list]
		return w.add(rows, p.codes, parts[i].start == 0, parts[i].end == len(rows))
	})
}

// A listWriter puts the ids and the codes of a list in the order that its type has.
type listWriter struct {
	*build
	encodedIDs, held, columns []byte
}

// add takes the next codes of the list that has some rows.
func (w *listWriter) add(rows []int32, codes []byte, first, last bool) error {
	if first {
		w.encodedIDs, w.held = appendIDs(w.encodedIDs[:0], w.ids, rows), w.held[:0]
	}
	switch kind := w.header.kind; {
	case kind == Flat && first:
		return w.write(w.encodedIDs, codes)
	case kind == SQ && last:
		return w.write(codes, w.encodedIDs)
	case kind != PQ:
		return w.write(codes)
	}
	if w.held = append(w.held, codes...); !last {
		return nil
	}
	w.columns = resize(w.columns, len(w.held))
	transpose(w.columns, w.held, len(rows))
	return w.write(w.encodedIDs, w.columns)
}

func (b *build) write(parts ...[]byte) error {
	for _, part := range parts {
		n, err := b.out.Write(part)
		if b.written += int64(n); err != nil {
			return err
		}
	}
	return nil
}
