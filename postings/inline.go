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

// readInline appends the occurrences of a list that lives in its record.
func (f *Field) readInline(dst []Occurrence, r *Record) ([]Occurrence, error) {
	const widthMask = 1<<widthBits - 1
	var bit, width uint
	if f.Positions {
		bit, width = widthBits, uint(window(r.body, 0)&widthMask)
	}
	docBits := uint(bits.Len(uint(f.Docs - 1)))
	doc, start := window(r.body, bit)&(1<<docBits-1), len(dst)
	bit += docBits
	more := uint64(1) << width // the flag after each position
	var position, all uint64
	for left := r.Docs; len(dst)-start < maxInlineOccurrences; {
		v := window(r.body, bit)
		bit, position = bit+width+1, position+v&(more-1)
		dst, all = append(dst, doc<<32|position), all|position
		if v&more != 0 {
			position += uint64(f.Step)
			continue
		}
		if left--; left == 0 {
			if doc < uint64(f.Docs) && all <= MaxPosition && bit <= 8*uint(len(r.body)) {
				return dst, nil
			}
			break
		}
		v = window(r.body, bit)
		size := uint(v & widthMask)
		bit, doc, position = bit+widthBits+size, doc+(1<<size|v>>widthBits&(1<<size-1)), 0
	}
	return dst[:start], blockio.Corruptf("the posting list at byte %d is malformed", r.offset)
}

// AppendInlineDocs appends the documents of a list that lives in its record, and nothing
// for any other.
func (f *Field) AppendInlineDocs(dst []uint32, r *Record) ([]uint32, error) {
	if !r.inline {
		return dst, nil
	}
	occurrences, err := f.readInline(make([]Occurrence, 0, maxInlineDocs), r)
	for i, o := range occurrences {
		if i == 0 || o>>32 != occurrences[i-1]>>32 {
			dst = append(dst, uint32(o>>32))
		}
	}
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
	var err error
	if x.occurrences, err = f.readInline(x.occurrences[:0], r); err != nil {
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
