package vector

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/parallel"
)

// These bound one round of reads from a remote source: its requests at a time, and its bytes.
const (
	maxParallelReads = 128
	maxRoundSize     = 128 << 20
)

// ReaderOptions say how an index is read.
type ReaderOptions struct {
	// Cache holds the decoded lists. Nil means the one that the whole process shares.
	Cache *archive.Cache
	// Name, if not empty, lets readers of one file share what they have read. It must never
	// stand for other bytes, which is true of the path of a table's index file.
	Name string
}

// Info describes an index.
type Info struct {
	Type      Type
	Metric    Metric
	Dimension int
	Lists     int
	Rows      int64
}

// A Reader searches one index. It holds nothing that needs closing.
type Reader struct {
	src   io.ReaderAt
	shelf blockio.Shelf
	*head
}

// A head is all that comes before the lists.
type head struct {
	info      Info
	header    *header
	rotation  []float32 // in blocks; nil unless the index was trained with OPQ
	centroids *rowList  // by L2, which puts rows in lists whatever the metric
	bounds    []float32 // those of ivf-sq, unless they are read with each list
	encoding  encoding
	directory []entry
	skimmed   []atomic.Bool // whether each list was, when it was last read
}

// Open reads the centroids and the directory of an index of so many bytes. A source that is an
// archive.ContextReaderAt is taken to be remote: the reads of a round go to it concurrently, and
// what they bring is cached at once.
func Open(ctx context.Context, src io.ReaderAt, size int64, opts ReaderOptions) (*Reader, error) {
	if opts.Name == "" {
		opts.Name = rand.Text()
	}
	r := &Reader{src: src, shelf: blockio.NewShelf(opts.Cache, "vector:"+opts.Name)}
	if r.head, _ = r.shelf.Get(0).(*head); r.head != nil {
		return r, nil
	}
	data, err := r.read(ctx, 0, min(max(size, 0), headerSize))
	if err != nil {
		return nil, err
	}
	h, err := decodeHeader(data)
	if err != nil {
		return nil, err
	}
	end := h.headSize()
	if end > size {
		return nil, corruptf("it has %d bytes, but its header needs %d", size, end)
	}
	start := int64(headerSize)
	if h.kind == SQ && !r.remote() { // The bounds are twice the centroids, and a search needs few of them.
		start = h.boundsAt(int(h.lists))
	}
	if data, err = r.read(ctx, start, end-start); err != nil {
		return nil, err
	}
	if r.head, err = decodeHead(h, data, size); err != nil {
		return nil, err
	}
	r.shelf.Put(0, r.head, 2*len(data)+r.centroids.size()) // Most of it is also kept in another form.
	return r, nil
}

// decodeHead decodes what follows the header, or the bounds, in a file of some size.
func decodeHead(h *header, data []byte, size int64) (*head, error) {
	d, lists, metric := int(h.dimension), int(h.lists), metrics[h.metric]
	split := len(data) - lists*entrySize
	directory, err := decodeDirectory(h, data[split:], h.headSize(), size)
	if err != nil {
		return nil, err
	}
	values, err := decodeFloats(data[:split])
	if err != nil {
		return nil, corruptf("among its centroids and parameters, %v", err)
	}
	_, last := h.parameters()
	n := len(values) - lists*d - int(last)
	before, centroids, after := matrix{values[:n], d}, matrix{values[n:][:lists*d], d}, values[n:][lists*d:]
	out := &head{info: Info{h.kind, metric, d, lists, h.rows}, header: h, directory: directory, skimmed: make([]atomic.Bool, lists)}
	out.centroids = &rowList{metric: L2, dimension: d, ids: upTo[int64](lists), rows: &flatRows{centroids}}
	switch h.kind {
	case Flat:
		out.encoding = flatEncoding{metric, d}
	case SQ:
		out.encoding, out.bounds = &sqEncoding{metric: metric, centroids: centroids}, before.values
	case PQ:
		out.encoding = newPQEncoding(metric, h.flags&residualFlag != 0, centroids, matrix{after, int(h.subsize)})
		if h.flags&rotatedFlag != 0 {
			if err := checkValues(before.values, 2); err != nil {
				return nil, corruptf("in its rotation, %v", err)
			}
			out.rotation = before.blocks()
		}
	}
	return out, nil
}

// Info describes the index.
func (r *Reader) Info() Info { return r.info }

func (r *Reader) remote() bool {
	_, remote := r.src.(archive.ContextReaderAt)
	return remote
}

func (r *Reader) read(ctx context.Context, offset, size int64) ([]byte, error) {
	data := alignedBytes(int(size))
	return data, r.readInto(ctx, data, offset)
}

func (r *Reader) readInto(ctx context.Context, data []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	n, err := archive.ReadAt(ctx, r.src, data, offset)
	switch {
	case n == len(data):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return corruptf("it ends before byte %d", offset+int64(len(data)))
	}
	return err
}

// load sets lists to the first n that some probes name: as many as one round of reads can bring.
// An empty list is nil. It stops at a list that is better skimmed: a local one, which is cheap to
// read again, and which has yet to be wanted twice.
func (r *Reader) load(ctx context.Context, probes []neighbour, lists []list) (n int, err error) {
	threads, room := 1, int64(1) // A local list is scanned while the processor's cache has it.
	if r.remote() {
		threads, room = maxParallelReads, maxRoundSize
	}
	var missing []int
	for ; n < len(probes) && room > 0; n++ {
		e := r.directory[probes[n].id]
		if lists[n] = nil; e.Rows == 0 {
			continue
		}
		if lists[n], _ = r.shelf.Get(e.Offset).(list); lists[n] != nil {
			continue
		}
		if !r.remote() && !r.skimmed[probes[n].id].Load() {
			break
		}
		missing, room = append(missing, n), room-e.size(r.header)
	}
	if missing == nil {
		return n, nil
	}
	return n, parallel.Each(ctx, len(missing), threads, func(ctx context.Context, i int) (err error) {
		lists[missing[i]], err = r.readList(ctx, int(probes[missing[i]].id))
		return err
	})
}

func (r *Reader) readList(ctx context.Context, number int) (l list, err error) {
	e := r.directory[number]
	data, err := r.read(ctx, e.Offset, e.size(r.header))
	if err != nil {
		return nil, err
	}
	bounds, err := r.listBounds(ctx, number, new([]float32))
	if err != nil {
		return nil, err
	}
	idsAt, codesAt := e.parts(r.header)
	ids := make([]int64, e.Rows)
	if err = decodeIDs(ids, data[idsAt:][:e.idsSize()]); err == nil {
		l, err = r.encoding.decode(stored{number, bounds, data[codesAt:][:len(data)-e.idsSize()]}, ids)
	}
	if err != nil {
		return nil, r.damaged(number, err)
	}
	r.shelf.Put(e.Offset, l, len(data)+l.size())
	r.skimmed[number].Store(false)
	return l, nil
}

// listBounds returns the bounds of a list of ivf-sq, for which it may use room.
func (r *Reader) listBounds(ctx context.Context, number int, room *[]float32) ([]float32, error) {
	n := 2 * r.info.Dimension
	switch {
	case r.info.Type != SQ:
		return nil, nil
	case len(r.bounds) > 0:
		return r.bounds[n*(1+number):][:n], nil
	}
	*room = resize(*room, n)
	if err := r.readInto(ctx, bytesOf(*room), r.header.boundsAt(number)); err != nil {
		return nil, err
	}
	bounds, err := decodeFloats(bytesOf(*room))
	if err != nil {
		return nil, r.damaged(number, fmt.Errorf("among its bounds, %w", err))
	}
	return bounds, nil
}

func (h *head) damaged(number int, err error) error {
	return corruptf("list %d, at byte %d: %v", number, h.directory[number].Offset, err)
}
