package vector

import (
	"math/bits"

	"github.com/tarn/tarn/internal/spill"
)

// chunkSize is about how many bytes of rows a store allocates at a time.
const chunkSize = 4 << 20

// A source has rows to train on.
type source interface {
	// gather copies some rows. Calls may run at once.
	gather(into matrix, rows []int32) error
}

// A store holds a writer's rows: the first ones in memory, and those past its budget in a file.
type store struct {
	memory    int64 // what is left of the budget
	dimension int
	chunks    [][]float32 // of 1<<shift rows each
	shift     int
	held      int // the rows in the chunks
	pool      *spill.Pool
	spilled   *spill.Buffer
}

func newStore(memory int64, dir string) *store {
	pool := spill.NewPool(0, dir)
	return &store{memory: memory, pool: pool, spilled: pool.NewBuffer()}
}

func (s *store) add(row []float32) error {
	size := 4 * len(row)
	if s.dimension == 0 {
		s.dimension, s.shift = len(row), bits.Len(uint(chunkSize/size))-1
	}
	if s.memory < int64(size) {
		_, err := s.spilled.Write(bytesOf(row))
		return err
	}
	last := s.held >> s.shift
	if last == len(s.chunks) { // The first starts with no room, so that a small index stays small.
		s.chunks = append(s.chunks, make([]float32, 0, min(last, 1)*len(row)<<s.shift))
	}
	s.chunks[last] = append(s.chunks[last], row...)
	s.held, s.memory = s.held+1, s.memory-int64(size)
	return nil
}

func (s *store) row(i int) []float32 {
	return s.chunks[i>>s.shift][i&(1<<s.shift-1)*s.dimension:][:s.dimension]
}

func (s *store) gather(into matrix, rows []int32) error { return s.gatherColumns(into, rows, 0) }

// gatherColumns copies as many dimensions of some rows as into has, from the first on.
func (s *store) gatherColumns(into matrix, rows []int32, first int) error {
	for i, run := 0, 1; i < len(rows); i, run = i+run, 1 {
		row := int(rows[i])
		if row < s.held {
			if next := i + rowsAhead; next < len(rows) && int(rows[next]) < s.held {
				prefetch(bytesOf(s.row(int(rows[next]))[first:][:into.dimension]))
			}
			copy(into.row(i), s.row(row)[first:])
			continue
		}
		for into.dimension == s.dimension && i+run < len(rows) && int(rows[i+run]) == row+run {
			run++
		}
		offset := 4 * (int64(row-s.held)*int64(s.dimension) + int64(first))
		if _, err := s.spilled.ReadAt(bytesOf(into.slice(i, run).values), offset); err != nil {
			return err
		}
	}
	return nil
}
