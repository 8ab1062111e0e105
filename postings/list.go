package postings

import (
	"math"
	"sort"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// An Origin is the pair of file offsets from which some records count theirs.
type Origin struct {
	Postings, Positions int64
}

// A Record is a term's entry in the dictionary. The zero Record is an empty list.
type Record struct {
	Docs int // how many documents hold the term

	inline bool
	body   []byte // runs on past the record's end
	offset int64
	origin Origin
}

// ParseRecord reads the start of the record that data begins with, and that lies at
// an offset of the file.
func (f *Field) ParseRecord(data []byte, offset int64, origin Origin) (Record, error) {
	in := wire.Reader{Rest: data}
	header := in.Int64(int64(f.Docs)<<1 | 1)
	r := Record{Docs: int(header >> 1), inline: header&1 == 0, body: in.Rest, offset: offset, origin: origin}
	if r.Docs == 0 || r.inline && r.Docs > maxInlineDocs {
		return Record{}, blockio.Corruptf("the dictionary's record at byte %d is malformed", offset)
	}
	return r, nil
}

// A partRef says where a part is.
type partRef struct {
	blockio.Block
	positions int64 // where its first page is
	key       int   // of its first container
}

// A List is a cursor over the containers of a term. If a read fails the list seems
// to end, and its fetcher has the error.
type List struct {
	fetcher *blockio.Fetcher
	field   *Field
	guesses []byte
	parts   []partRef

	at         int   // the current part
	part       *part // its content, if it was loaded
	container  int   // the current container in it
	prefetched int   // the containers before this one were asked for

	// What At was asked last, and its answer. A search asks for one key many times.
	key   int
	found *Container

	// The page that was read last, and what locates it. Neighbouring containers share pages.
	page    *page
	pageRef *pageRef
}

// Open points l at the list of a record.
func (l *List) Open(fetcher *blockio.Fetcher, field *Field, r *Record) {
	*l = List{fetcher: fetcher, field: field, parts: l.parts[:0], key: -1}
	switch {
	case r.Docs == 0:
	case r.inline:
		l.openInline(r)
	default:
		l.openParts(r)
	}
}

func (l *List) openInline(r *Record) {
	if l.part = blockio.Cached[part](l.fetcher, r.offset); l.part == nil {
		p, size, err := l.field.inflate(r)
		if err != nil {
			l.fetcher.Fail(err)
			return
		}
		l.fetcher.Keep(r.offset, p, size)
		l.part = p
	}
	if l.checkPart(); l.part != nil {
		l.parts = append(l.parts, partRef{})
	}
}

// checkPart refuses a part that the cache decoded for a field with no positions, if this has them.
func (l *List) checkPart() {
	if l.part != nil && l.field.Positions && l.part.pages == nil {
		l.part = nil
		l.fetcher.Fail(blockio.Corruptf("a posting list belongs to two fields"))
	}
}

func (l *List) openParts(r *Record) {
	const maxOffset = 1 << 46
	in := wire.Reader{Rest: r.body}
	l.guesses = in.Next(2 * guessCount(r.Docs))
	next := partRef{}
	next.Offset = r.origin.Postings + in.Int64(maxOffset)
	next.positions = r.origin.Positions + in.Int64(maxOffset)
	for {
		if next.Size = in.Int64(math.MaxInt32); next.Size == 0 {
			break
		}
		positionsSize, skip := in.Int64(maxOffset), in.Int(Keys(l.field.Docs)-1-next.key)
		if skip == 0 && len(l.parts) > 0 {
			in.Fail()
		}
		next.key += skip
		l.parts = append(l.parts, next)
		next.Offset, next.positions = next.End(), next.positions+positionsSize
	}
	if in.Bad {
		l.parts = l.parts[:0]
		l.fetcher.Fail(blockio.Corruptf("the dictionary's record at byte %d is malformed", r.offset))
	}
}

// Want adds the list's parts to the next round, as far as it has room.
func (l *List) Want() {
	if l.part != nil {
		return
	}
	for _, ref := range l.parts {
		if blockio.Cached[part](l.fetcher, ref.Offset) == nil && !l.fetcher.Want(ref.Block, l.field.decodePart) {
			return
		}
	}
}

// At returns the container with a key, or nil, and makes it the current one.
func (l *List) At(key int) *Container {
	if key != l.key {
		l.moveTo(key)
	}
	return l.found
}

func (l *List) moveTo(key int) {
	c := l.seekInPart(key)
	if c != nil && int(c.key) != key {
		c = nil
	}
	l.key, l.found = key, c
}

// Seek returns the first container whose key is at least key, or nil, and makes it
// the current one.
func (l *List) Seek(key int) *Container {
	for {
		c := l.seekInPart(key)
		if c != nil {
			l.key, l.found = int(c.key), c
			return c
		}
		if l.key = -1; l.at+1 >= len(l.parts) || l.part == nil {
			return nil
		}
		key = l.parts[l.at+1].key
	}
}

// seekInPart is Seek within the part that would hold key.
func (l *List) seekInPart(key int) *Container {
	if len(l.parts) > 1 || l.part == nil {
		if l.enter(key); l.part == nil {
			return nil
		}
	}
	containers, i := l.part.containers, l.container
	if i > 0 && int(containers[i-1].key) >= key {
		i, l.prefetched = 0, 0
	}
	for i < len(containers) && int(containers[i].key) < key {
		i++
	}
	if l.container = i; i == len(containers) {
		return nil
	}
	return &containers[i]
}

// enter loads the part that would hold key.
func (l *List) enter(key int) {
	at, parts := l.at, l.parts
	if len(parts) == 0 {
		return
	}
	if at+1 < len(parts) && parts[at+1].key <= key {
		at++
	}
	if at > 0 && parts[at].key > key || at+1 < len(parts) && parts[at+1].key <= key {
		at = sort.Search(len(parts)-1, func(i int) bool { return parts[i+1].key > key })
	}
	if at == l.at && l.part != nil {
		return
	}
	l.at, l.container, l.prefetched = at, 0, 0
	if l.part = blockio.Cached[part](l.fetcher, parts[at].Offset); l.part == nil {
		l.part = blockio.Load[part](l.fetcher, parts[at].Block, l.field.decodePart)
	}
	if l.checkPart(); l.part != nil {
		kernel.Prefetch(l.part.containers)
	}
}
