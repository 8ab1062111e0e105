package postings

import (
	"math/bits"
	"sync"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// A list within these limits lives in its record, where it needs no checksum,
// directory or read of its own. Most terms of any text are that rare.
const (
	maxInlineDocs        = 63
	maxInlineOccurrences = 512
)

const widthBits = 5

// appendInline encodes the staged postings as one run of bits.
func (f *Field) appendInline(dst []byte, s *stage) []byte {
	w := bitWriter{buf: dst}
	var width uint
	if f.Positions {
		var all uint32
		for _, v := range s.values[:s.occurrences] {
			all |= v
		}
		width = uint(bits.Len32(all &^ firstFlag))
		w.put(uint32(width), widthBits)
	}
	mask := uint32(1)<<width - 1
	for i, doc := range s.docs[:s.postings] {
		if i == 0 {
			w.put(doc, uint(bits.Len(uint(f.Docs-1))))
		} else {
			gap := doc - s.docs[i-1]
			size := uint(bits.Len32(gap) - 1)
			w.put(uint32(size), widthBits)
			w.put(gap&^(1<<size), size)
		}
		values := s.values[s.starts[i]:s.starts[i+1]]
		for j, v := range values {
			w.put(v&mask|uint32(kernel.Less(j+1, len(values)))<<width, width+1)
		}
	}
	return w.finish()
}

// eachInline calls visit with each occurrence of a list that lives in its record.
func (f *Field) eachInline(r *Record, visit func(doc, position uint32)) error {
	in := bitReader{data: r.body}
	var width uint32
	if f.Positions {
		width = in.get(widthBits)
	}
	doc, occurrences := uint64(in.get(uint32(bits.Len(uint(f.Docs-1))))), 0
	for i := range r.Docs {
		if i > 0 {
			size := in.get(widthBits)
			doc += uint64(1<<size | in.get(size))
		}
		var position uint64
		for more := true; more; position += uint64(f.Step) {
			v := in.get(width + 1)
			position += uint64(v &^ (1 << width))
			more = v>>width != 0
			if occurrences++; occurrences > maxInlineOccurrences || in.overrun() || doc >= uint64(f.Docs) || position > MaxPosition {
				return blockio.Corruptf("the posting list at byte %d is malformed", r.offset)
			}
			visit(uint32(doc), uint32(position))
		}
	}
	return nil
}

// AppendInlineDocs appends the documents of a list that lives in its record, and nothing
// for any other.
func (f *Field) AppendInlineDocs(dst []uint32, r *Record) ([]uint32, error) {
	if !r.inline {
		return dst, nil
	}
	start := len(dst)
	err := f.eachInline(r, func(doc, _ uint32) {
		if len(dst) == start || dst[len(dst)-1] != doc {
			dst = append(dst, doc)
		}
	})
	return dst, err
}

// An inflater gives an inline list the form that every other list has in the cache.
type inflater struct {
	Encoder
	occurrences []Occurrence
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

func (f *Field) inflate(r *Record) (*part, int, error) {
	x := inflaters.Get().(*inflater)
	defer inflaters.Put(x)
	x.occurrences = x.occurrences[:0]
	err := f.eachInline(r, func(doc, position uint32) {
		x.occurrences = append(x.occurrences, Occurrence(doc)<<32|Occurrence(position))
	})
	if err != nil {
		return nil, 0, err
	}
	x.Reset(f, nil)
	x.Add(x.occurrences)
	x.drain(true)
	value, size, err := f.decodePart(x.Postings[:len(x.Postings)-blockio.ChecksumSize])
	if err != nil {
		return nil, 0, err
	}
	p, pageSize := value.(*part), 0
	if f.Positions {
		p.inline, pageSize, err = p.decodePage(0, x.Positions[:len(x.Positions)-blockio.ChecksumSize])
	}
	return p, size + pageSize, err
}
