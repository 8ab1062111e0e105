package segment

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

var le = binary.LittleEndian

// A Dictionary maps keys to records. It is cut into partitions, each a block, and the
// archive's head says which holds what.
type Dictionary struct {
	field     *Field
	directory fst.Directory
	offsets   []byte // 8 bytes for each partition, and for the end
	section   int64
	origin    postings.Origin
}

// A partition is a block of a dictionary, as the cache keeps it.
type partition struct {
	keys    fst.Map
	records []byte
	offset  int64 // of records in the file
	origin  postings.Origin
	sweeps  atomic.Uint32 // how many went through keys for want of a listing
}

func (d *Dictionary) read(in *wire.Reader, field *Field, section int64, origin postings.Origin) {
	*d = Dictionary{field: field, section: section, origin: origin}
	var err error
	if d.directory, err = fst.LoadDirectory(in.Bytes()); err != nil {
		in.Fail()
	}
	d.offsets = in.Next(8 * (d.directory.Len() + 1))
}

func (d *Dictionary) block(i int) blockio.Block {
	start, end := int64(le.Uint64(d.offsets[8*i:])), int64(le.Uint64(d.offsets[8*i+8:]))
	return blockio.Block{Offset: d.section + start, Size: end - start}
}

func (d *Dictionary) decoder(block blockio.Block) blockio.Decoder {
	return func(data []byte) (any, int, error) {
		in := wire.Reader{Rest: bytes.Clone(data)}
		p := &partition{origin: d.origin}
		p.origin.Postings += in.Int64(math.MaxInt64 / 4)
		p.origin.Positions += in.Int64(math.MaxInt64 / 4)
		var err error
		if p.keys, err = fst.Load(in.Bytes()); err != nil {
			return nil, 0, blockio.Corruptf("%v", err)
		}
		p.records, p.offset = in.Rest, block.Offset+int64(len(data)-len(in.Rest))
		return p, len(data) + 128, nil
	}
}

func (d *Dictionary) load(fetcher *blockio.Fetcher, i int) *partition {
	block := d.block(i)
	if p := blockio.Cached[partition](fetcher, block.Offset); p != nil {
		return p
	}
	return blockio.Load[partition](fetcher, block, d.decoder(block))
}

// want adds some partitions to the next round, and returns how many it had room for.
func (d *Dictionary) want(fetcher *blockio.Fetcher, partitions ...int) int {
	for n, i := range partitions {
		block := d.block(i)
		if blockio.Cached[partition](fetcher, block.Offset) == nil && !fetcher.Want(block, d.decoder(block)) {
			return n
		}
	}
	return len(partitions)
}

// Want adds to the next round what Find will need.
func (d *Dictionary) Want(fetcher *blockio.Fetcher, term string) {
	if i := d.directory.Find(term); i >= 0 {
		d.want(fetcher, i)
	}
}

// Find returns the record of a term, which is empty if there is none.
func (d *Dictionary) Find(fetcher *blockio.Fetcher, term string) postings.Record {
	if i := d.directory.Find(term); i >= 0 {
		if p := d.load(fetcher, i); p != nil {
			if value, ok := p.keys.Get(term); ok {
				return Entry{value: value, partition: p, field: d.field}.Record(fetcher)
			}
		}
	}
	return postings.Record{}
}

// An Entry is a key that a walk found. It is valid during the call that got it.
type Entry struct {
	Key   []byte
	Edits int

	value     uint64
	partition *partition
	field     *Field
}

// The value of a term is the offset of its record. In a stemmed field that is doubled,
// and odd if some row wrote the term just as it is.
func termValue(offset int, stemmed, written bool) uint64 {
	switch {
	case !stemmed:
		return uint64(offset)
	case written:
		return uint64(offset)<<1 | 1
	}
	return uint64(offset) << 1
}

// Written reports whether a term of a stemmed field is also a word as written.
func (e Entry) Written() bool { return e.field.Analyzer.Stems() && e.value&1 != 0 }

// Record returns the record of a term.
func (e Entry) Record(fetcher *blockio.Fetcher) postings.Record {
	record, err := e.record()
	fetcher.Fail(err)
	return record
}

func (e Entry) record() (postings.Record, error) {
	p, at := e.partition, e.value
	if e.field.Analyzer.Stems() {
		at >>= 1
	}
	at = min(at, uint64(len(p.records)))
	return e.field.ParseRecord(p.records[at:], p.offset+int64(at), p.origin)
}

// A key of Field.Written is the word, fst.Payload, how many bytes to cut from the
// word's end, and what to add in their place to make the term. Endings repeat, so the
// transducer shares them.
func appendWrittenKey(dst, word, term []byte) []byte {
	shared := 0
	for shared < min(len(word), len(term)) && word[shared] == term[shared] {
		shared++
	}
	dst = wire.AppendInt(append(append(dst, word...), fst.Payload), len(word)-shared)
	return append(dst, term[shared:]...)
}

// AppendStem appends the term of an entry of Field.Written.
func (e Entry) AppendStem(dst []byte) []byte {
	word, payload, _ := bytes.Cut(e.Key, []byte{fst.Payload})
	in := wire.Reader{Rest: payload}
	dst = append(dst, word[:len(word)-in.Int(len(word))]...)
	return append(dst, in.Rest...)
}
