package vector

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/tarn/tarn/internal/wire"
)

const (
	entrySize = 16
	// idsHeaderSize covers a list's first id and the size of its differences.
	idsHeaderSize = 12
)

// An entry of the directory places a list.
type entry struct {
	Offset        int64
	Rows, IDBytes int32
}

func (e entry) idsSize() int { return idsHeaderSize + int(e.IDBytes) }

func (e entry) size(h *header) int64 {
	return idsHeaderSize + int64(e.IDBytes) + int64(e.Rows)*h.codeSize()
}

// parts returns how far into a list its ids and its codes start.
func (e entry) parts(h *header) (ids, codes int64) {
	if h.kind == SQ {
		return int64(e.Rows) * h.codeSize(), 0
	}
	return 0, int64(e.idsSize())
}

func encodeDirectory(directory []entry) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, directory) // which fails only for other types
	return data
}

// decodeDirectory checks that the lists follow each other between two offsets, so that no
// search can be made to read more than the file holds.
func decodeDirectory(h *header, data []byte, start, end int64) ([]entry, error) {
	directory := make([]entry, h.lists)
	if _, err := binary.Decode(data, binary.LittleEndian, directory); err != nil {
		return nil, err
	}
	var rows int64
	for i, e := range directory {
		if e.Rows == 0 {
			continue
		}
		if e.Rows < 0 || e.IDBytes < e.Rows || e.Offset < start || e.size(h) > end-e.Offset {
			return nil, corruptf("list %d, of %d rows at byte %d, does not fit between bytes %d and %d", i, e.Rows, e.Offset, start, end)
		}
		start, rows = e.Offset+e.size(h), rows+int64(e.Rows)
	}
	if rows != h.rows {
		return nil, corruptf("its lists have %d rows, not %d", rows, h.rows)
	}
	return directory, nil
}

// appendIDs encodes the ids of some rows, which ascend and are not none.
func appendIDs(data []byte, ids []int64, rows []int32) []byte {
	start, previous := len(data), ids[rows[0]]
	data = append(binary.LittleEndian.AppendUint64(data, uint64(previous)), 0, 0, 0, 0)
	for _, row := range rows {
		data, previous = wire.AppendInt(data, ids[row]-previous), ids[row]
	}
	binary.LittleEndian.PutUint32(data[start+8:], uint32(len(data)-start-idsHeaderSize))
	return data
}

// decodeIDs sets ids to those that appendIDs encoded.
func decodeIDs(ids []int64, data []byte) error {
	id := int64(binary.LittleEndian.Uint64(data))
	if id < 0 {
		return fmt.Errorf("it has the negative row id %d", id)
	}
	differences := wire.Reader{Rest: data[idsHeaderSize:]}
	for i := range ids {
		id += differences.Int64(math.MaxInt64 - id)
		ids[i] = id
	}
	if !differences.Done() || binary.LittleEndian.Uint32(data[8:]) != uint32(len(data)-idsHeaderSize) {
		return errors.New("its row ids are malformed")
	}
	return nil
}

// A list is the rows around one centroid, ready to be searched. It is safe for concurrent use.
type list interface {
	// scan offers the rows to a search.
	scan(s *search)
	// size returns the bytes that it may come to hold, beside those that it was decoded from.
	size() int
}

// A stored is some rows of a list, as a file has them.
type stored struct {
	number int
	bounds []float32 // for ivf-sq, the list's lows and then its highs
	codes  []byte
}

// An encoding turns the rows of a list into codes, and codes into a list.
type encoding interface {
	// encode returns the codes of some rows of a list, in the piece's memory. Unless they are its
	// last rows, they are a multiple of lanes. Calls for different pieces may run at once.
	encode(number int, p *piece) []byte
	// decode may change the codes of a whole list, and keep them.
	decode(from stored, ids []int64) (list, error)
	// skim sets a search's rough distances from codes that have skimPadding bytes of capacity to
	// spare. None is more than slack above the row's distance, which is to the last bit what the
	// decoded list gives.
	skim(s *search, from stored) (distance func(row int) float32, slack float32, err error)
}
