package segment

// A run is an index of some rows in a simple form that is quick to write and to merge.
// Its rows are numbered from 0, in the order of their ids.
type run struct {
	rows            int
	firstID, lastID int64
	ids             extent // 8 bytes for each; empty if they follow one another
	fields          []runField
	stored          extent // each row's record, after its size
	tooLong         int64  // the bytes of text that were dropped as over-long tokens

	// What the rows became in the archive.
	firstDoc uint32
	docs     []byte // 4 bytes for each; nil if they follow one another
}

// A runField is the index of one field in a run.
type runField struct {
	tokens int64
	norms  extent
	// terms and written list ascending keys: each one's size, its bytes, then twice
	// its number of occurrences, plus one if it is a term that is also a written word.
	terms, written extent
	// occurrences has those of each term in turn. One is its row above a position of
	// positionBits: in 8 bytes if that is 32, and else in 4.
	occurrences  extent
	positionBits int
}

const widePositions = 32

func (f *runField) occurrenceSize() int {
	if f.positionBits == widePositions {
		return 8
	}
	return 4
}

// consecutive reports whether the ids follow one another.
func (r *run) consecutive() bool { return r.ids.buffer == nil }

func (r *run) doc(row int) uint32 {
	if r.docs == nil {
		return r.firstDoc + uint32(row)
	}
	return le.Uint32(r.docs[4*row:])
}
