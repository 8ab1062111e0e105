package vector

import "context"

// skimPadding is how many bytes after some codes a kernel may read.
const skimPadding = max(lookUpLanes, lanes)

// skimming is a search's memory for the list that it skims.
type skimming struct {
	bounds    []float32
	codes     []float32 // for their alignment
	storedIDs []byte
	ids       []int64 // empty until a row may be a hit, which in most lists none is
	sq        sqTerms
	pq        pqTerms
}

// skim searches a list as it is stored, a piece at a time, and keeps nothing of it. That costs a
// fraction of decoding it, and finds the same rows at the same distances.
func (r *Reader) skim(ctx context.Context, s *search, number int) error {
	e, room := r.directory[number], &s.skimming
	rows, rowSize, step := int(e.Rows), int(r.header.codeSize()), pieceRows(r.info.Dimension)
	if r.info.Type == PQ { // A row's codes are spread over the whole list.
		step = rows
	}
	bounds, err := r.listBounds(ctx, number, &room.bounds)
	if err != nil {
		return err
	}
	_, codesAt := e.parts(r.header)
	room.ids = room.ids[:0]
	for first := 0; first < rows; first += step {
		n := min(step, rows-first)
		room.codes = resize(room.codes, roundUp(n*rowSize+skimPadding, 4)/4)
		codes := bytesOf(room.codes)[:n*rowSize]
		if err := r.readInto(ctx, codes, e.Offset+codesAt+int64(first)*int64(rowSize)); err != nil {
			return err
		}
		distance, slack, err := r.encoding.skim(s, stored{number, bounds, codes})
		if err != nil {
			return r.damaged(number, err)
		}
		near := s.atMost(s.best.worst+slack, n)
		if len(near) > 0 && len(room.ids) == 0 {
			if err := r.readIDs(ctx, number, room); err != nil {
				return err
			}
		}
		for _, i := range near {
			if id := room.ids[first+int(i)]; s.rough[i] <= s.best.worst+slack && s.allows(id) {
				s.best.offer(distance(int(i)), id)
			}
		}
	}
	r.skimmed[number].Store(true)
	return nil
}

func (r *Reader) readIDs(ctx context.Context, number int, room *skimming) error {
	e := r.directory[number]
	idsAt, _ := e.parts(r.header)
	room.storedIDs, room.ids = resize(room.storedIDs, e.idsSize()), resize(room.ids, int(e.Rows))
	if err := r.readInto(ctx, room.storedIDs, e.Offset+idsAt); err != nil {
		return err
	}
	if err := decodeIDs(room.ids, room.storedIDs); err != nil {
		return r.damaged(number, err)
	}
	return nil
}
