package ftindex

const (
	// dictionaryEnd is the version of the dictionary, and then its kind: a transducer.
	dictionaryEnd = "\x01\x00\x00\x00\x01\x00\x00\x00"
	// A group's head is where its bits start, the entry of its first term, and the widths
	// of the others' three numbers.
	groupTerms    = 256
	groupHeadSize = 8 + 28 + 3
)

// A dictionary is a field's terms, and an entry for each: how many documents hold it, and
// where its postings and positions start. The lists stand in the order of their terms and
// show where they end, so a reader of all of them needs only the first number.
type dictionary struct {
	transducer []byte
	terms      uint64
	heads      []byte // of the groups
	entries    []byte
}

func parseDictionary(data []byte) (d dictionary, ok bool) {
	in := reader{rest: data}
	end := in.lastFixed(len(dictionaryEnd))
	store := reader{rest: in.last(le.Uint64(in.lastFixed(8)))}
	headsSize, terms := le.Uint64(store.fixed(8)), le.Uint64(store.fixed(8))
	d = dictionary{transducer: in.rest, terms: terms, heads: store.next(headsSize)}
	d.entries = store.rest
	return d, string(end) == dictionaryEnd && !store.bad && terms <= headsSize/groupHeadSize*groupTerms
}

// holders returns how many documents hold term number i, or 0 if that is not known.
func (d *dictionary) holders(i uint64) uint64 {
	if i >= d.terms {
		return 0
	}
	head := d.heads[i/groupTerms*groupHeadSize:][:groupHeadSize]
	if i %= groupTerms; i == 0 {
		return uint64(le.Uint32(head[8:]))
	}
	widths := head[groupHeadSize-3:]
	width, offsets := uint64(widths[0]), uint64(widths[1])+uint64(widths[2])
	entries := d.entries[min(le.Uint64(head), uint64(len(d.entries))):]
	n, _ := bitsAt(entries, (i-1)*(offsets+width)+offsets, width)
	return n
}
