// Package segment puts one archive's contents together: for each field a
// dictionary, posting lists and lengths; the row ids; and the stored columns.
//
// A [Builder] writes an archive. It turns each batch of rows into a run, a small
// index sorted by term, and at the end merges the runs into the archive's
// sections. A [Segment] reads one. It is immutable and safe for concurrent use;
// every read goes through the caller's blockio.Fetcher, which also takes any error.
//
// A row has an id that the user chose. Its document is its number in the archive,
// and documents stand in the order of their ids.
package segment

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/tokenize"
)

// The limits of one archive.
const (
	MaxRows     = math.MaxInt32
	MaxColumns  = 1024 // stored ones
	MaxRowBytes = 256 << 20
)

// The sections, in the order of the file.
const (
	lengthsSection = iota
	termsSection
	postingsSection
	positionsSection
	idsSection
	rowsSection
)

var sectionNames = [...]string{"lengths", "terms", "postings", "positions", "ids", "rows"}

var errMalformedHead = blockio.Corruptf("the head is malformed")

// A Segment is an open archive.
type Segment struct {
	Archive *blockio.Reader
	Options *tokenize.Options
	Stored  []string // the names of the stored columns
	Fields  []Field
	Numbering

	// Present lists the documents that exist, in the format of AllDocs.
	Present postings.Record
	AllDocs postings.Field

	storedDirectory blockio.Block
	sections        []archive.Section // by the constants above
}

// A Field is the index of one field.
type Field struct {
	postings.Field
	Name     string
	Analyzer *tokenize.Analyzer
	Tokens   int64 // the sum of its documents' lengths
	Distinct int64 // the number of terms
	Terms    Dictionary
	// Written has the words of a stemmed field that differ from their terms.
	Written Dictionary

	firstDoc int   // no document below it has a stored length
	lengths  int64 // where they start in the file
}

// Average returns the mean length of rows that hold so many tokens.
func Average(tokens, rows int64) float32 {
	if rows == 0 {
		return 0
	}
	return float32(float64(tokens) / float64(rows))
}

// postingsField says how the lists of field i are stored.
func postingsField(options *tokenize.Options, i int, n *Numbering, tokens int64) postings.Field {
	analyzer := options.Fields[i].Analyzer
	field := postings.Field{
		Docs:      n.Docs,
		Scale:     postings.NewScale(options.K1, options.B, Average(tokens, int64(n.Rows))),
		Positions: analyzer.WithPositions(),
	}
	if analyzer.Ordinal() {
		field.Step = 1
	}
	return field
}

// appendSchema encodes the start of the head's metadata.
func appendSchema(dst []byte, options *tokenize.Options, stored []string) []byte {
	values := options.Map()
	dst = wire.AppendInt(wire.AppendInt(dst, tokenize.Version), len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		dst = wire.AppendBytes(wire.AppendBytes(dst, key), values[key])
	}
	dst = wire.AppendInt(dst, len(stored))
	for _, name := range stored {
		dst = wire.AppendBytes(dst, name)
	}
	return dst
}

func (s *Segment) readSchema(in *wire.Reader) error {
	if version := in.Int(math.MaxInt32); version != tokenize.Version {
		return fmt.Errorf("%w: its text went through analysis %d, and this Tarn has analysis %d",
			archive.ErrVersion, version, tokenize.Version)
	}
	values := make(map[string]string)
	for range in.Count() {
		key := string(in.Bytes())
		values[key] = string(in.Bytes())
	}
	for range in.Int(MaxColumns) {
		s.Stored = append(s.Stored, string(in.Bytes()))
	}
	if in.Bad {
		return errMalformedHead
	}
	var err error
	if s.Options, err = tokenize.ParseOptions(values); err != nil { // the head has passed its checksum
		return fmt.Errorf("%w: it has an option that this Tarn does not know: %w", archive.ErrVersion, err)
	}
	return nil
}

// Open reads what the head of an archive says. It does no I/O. The cache keeps the result,
// since Paimon opens an archive anew for each query.
func Open(a *blockio.Reader) (*Segment, error) {
	const headKey, fieldSize = -3, 2 << 10 // no block has that offset
	shared, ok := a.Shelf().Get(headKey).(*Segment)
	if !ok {
		var err error
		if shared, err = readHead(a.Head); err != nil {
			return nil, err
		}
		a.Shelf().Put(headKey, shared, 2*len(a.Meta)+fieldSize*len(shared.Fields))
	}
	s := *shared
	s.Archive = a
	return &s, nil
}

// readHead returns a segment that lacks only its Archive. It passes over any further sections,
// and any further bytes of the head, which a later Tarn may add.
func readHead(a *archive.Head) (*Segment, error) {
	s := &Segment{sections: a.Sections[1:min(len(a.Sections), 1+len(sectionNames))]}
	if !slices.EqualFunc(s.sections, sectionNames[:], func(s archive.Section, name string) bool { return s.Name == name }) {
		return nil, blockio.Corruptf("its sections are not those of a full-text index")
	}
	in := &wire.Reader{Rest: a.Meta}
	if err := s.readSchema(in); err != nil {
		return nil, err
	}
	s.readNumbering(in, s.sections[idsSection].Offset)
	origin := postings.Origin{Postings: s.sections[postingsSection].Offset, Positions: s.sections[positionsSection].Offset}

	s.AllDocs = postings.Field{Docs: s.Docs, Scale: new(postings.Scale), Step: 1}
	if record := in.Bytes(); s.Rows > 0 {
		var err error
		// The record is in the head, whose offset no block shares.
		if s.Present, err = s.AllDocs.ParseRecord(record, 0, origin); err != nil {
			return nil, err
		}
	}

	s.Fields = make([]Field, len(s.Options.Fields))
	for i := range s.Fields {
		f := &s.Fields[i]
		f.Name, f.Analyzer = s.Options.Fields[i].Name, s.Options.Fields[i].Analyzer
		f.Tokens, f.Distinct = in.Int64(math.MaxInt64), in.Int64(math.MaxInt64)
		f.Field = postingsField(s.Options, i, &s.Numbering, f.Tokens)
		f.firstDoc = s.firstDoc()
		f.lengths = s.sections[lengthsSection].Offset + int64(i)*f.lengthsSize()
		f.Terms.read(in, f, s.sections[termsSection].Offset, origin)
		f.Written.read(in, f, s.sections[termsSection].Offset, origin)
	}

	rows := s.sections[rowsSection]
	size := in.Int64(rows.Size)
	s.storedDirectory = blockio.Block{Offset: rows.Offset + rows.Size - size, Size: size}
	if in.Bad || len(s.Stored) > 0 && size < blockio.ChecksumSize ||
		s.sections[lengthsSection].Size != int64(len(s.Fields))*s.Fields[0].lengthsSize() {
		return nil, errMalformedHead
	}
	return s, nil
}
