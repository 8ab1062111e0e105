package postings

import (
	"slices"
	"unsafe"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// partPostings is the size at which a part ends with its container. Smaller parts
// would let a search read less of a long list, in more pieces.
const partPostings = 1 << 15

// A Field says how the lists of one field are stored.
type Field struct {
	Docs      int    // every document number is below this
	Scale     *Scale // under the archive's own statistics, which its bounds assume
	Positions bool   // whether positions are kept
	// Step is the least distance between two positions of a term in a document:
	// 1, or 0 if a term can repeat at a position.
	Step uint32
}

// A part is a run of a list's containers with all that scoring them needs, as the
// cache keeps it. Its postings are ranked from 0.
type part struct {
	store
	containers []Container
	size       int
	extras     []byte    // by rank, in whole blocks
	wide       []uint32  // replaces extras if one is above 255
	best       []float32 // the highest saturation in each block; padding follows
	places     []uint16  // the bucket or word, in its container, of each block's first posting
	pages      []pageRef // and one that marks the end
	inline     *page     // the one page of a list that lives in its record
}

// A pageRef says where a page starts among a part's postings and in its positions.
type pageRef struct {
	rank   int
	offset int64
}

// appendContainers encodes the directory and the containers of a part.
func appendContainers(dst []byte, docs []uint32) []byte {
	each := func(visit func(docs []uint32)) {
		for rest := docs; len(rest) > 0; {
			n, _ := slices.BinarySearch(rest, rest[0]|0xffff+1)
			visit(rest[:n])
			rest = rest[n:]
		}
	}
	dst = wire.AppendInt(dst, len(docs))
	nextKey := uint32(0)
	each(func(docs []uint32) {
		last := docs[len(docs)-1]
		if skipped := last>>16 - nextKey; skipped == 0 {
			dst = wire.AppendInt(dst, (len(docs)-1)<<1)
		} else {
			dst = wire.AppendInt(wire.AppendInt(dst, (len(docs)-1)<<1|1), skipped)
		}
		if len(docs) > kernel.ShortArray {
			dst = append(dst, byte(last>>8))
		}
		nextKey = last>>16 + 1
	})
	each(func(docs []uint32) { dst = appendContainer(dst, docs) })
	return dst
}

// decodePart is the blockio.Decoder of parts.
func (f *Field) decodePart(data []byte) (any, int, error) {
	in := &wire.Reader{Rest: data}
	p := &part{size: in.Int(min(partPostings+ContainerDocs, 8*len(data)))}
	p.loadContainers(in, Keys(f.Docs))
	p.loadBlocks(in, f.Scale)
	if f.Positions {
		p.loadPageDirectory(in)
	}
	if !in.Done() || p.size == 0 {
		return nil, 0, blockio.Corruptf("a posting list is malformed")
	}
	if last := &p.containers[len(p.containers)-1]; !last.within(f.NormsSize(last.Key())) {
		return nil, 0, blockio.Corruptf("a posting list runs past the last document")
	}
	p.places = make([]uint16, len(p.best)+1)
	for i := range p.containers {
		c := &p.containers[i]
		c.notePlaces()
		for _, best := range p.best[c.rank/BlockSize : (c.rank+c.size-1)/BlockSize+1] {
			if best > c.bestSaturation {
				c.bestSaturation = best
			}
		}
	}
	return p, p.memory(), nil
}

func (p *part) loadContainers(in *wire.Reader, keys int) {
	p.containers = make([]Container, 0, min(p.size, keys, 32))
	sizes := make([]int, 0, 32)
	var rank, key, data, shorts int
	for ; rank < p.size && !in.Bad; key++ {
		header := in.Int((min(p.size-rank, ContainerDocs)-1)<<1 | 1)
		n, top := header>>1+1, 0
		if header&1 != 0 {
			key += in.Int(keys)
		}
		if n > kernel.ShortArray {
			top = int(in.Byte())
		}
		if key >= keys {
			in.Fail()
		}
		kind, size := shape(n, top)
		p.containers = append(p.containers, Container{
			part: p, key: int32(key), size: int32(n), rank: int32(rank), data: int32(data), shorts: int32(shorts), kind: kind,
		})
		sizes = append(sizes, size)
		dataRoom, shortsRoom := room(n, top)
		rank, data, shorts = rank+n, data+dataRoom, shorts+shortsRoom
	}
	if data > 0 {
		p.data = make([]byte, data+kernel.Padding)
	}
	p.shorts = make([]uint16, shorts+kernel.Padding/2)
	for i, size := range sizes {
		if stored := in.Next(size); in.Bad || !p.containers[i].load(stored) {
			in.Fail()
			return
		}
	}
}

// loadBlocks reads each block's best posting and its frequencies.
func (p *part) loadBlocks(in *wire.Reader, scale *Scale) {
	blocks := (p.size + BlockSize - 1) / BlockSize
	p.best = make([]float32, blocks, blocks+kernel.Padding/4)
	p.extras = make([]byte, len(p.best)*BlockSize)
	for block := range p.best {
		p.best[block] = 1
		if frequency := in.Int(MaxPosition); frequency > 0 {
			p.best[block] = scale.Saturation(uint32(frequency), in.Byte())
		}
		p.loadExtras(in, block*BlockSize, min(BlockSize, p.size-block*BlockSize))
	}
}

func (p *part) loadPageDirectory(in *wire.Reader) {
	p.pages = make([]pageRef, 1, 2+p.size/(maxPagePostings/8))
	for end := p.pages[0]; end.rank < p.size && !in.Bad; {
		blocks := 1 + in.Int(min(len(p.best)-end.rank/BlockSize, maxPagePostings/BlockSize)-1)
		end = pageRef{min(end.rank+blocks*BlockSize, p.size), end.offset + in.Int64(maxPageSize)}
		p.pages = append(p.pages, end)
	}
}

func (p *part) memory() int {
	return int(unsafe.Sizeof(*p)) + int(unsafe.Sizeof(Container{}))*cap(p.containers) +
		len(p.data) + 2*len(p.shorts) + len(p.extras) + 4*len(p.wide) + 4*cap(p.best) + 2*len(p.places) + 16*cap(p.pages)
}
