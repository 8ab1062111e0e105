package vector

// roundoff is twice the relative error of one operation on float32s.
const roundoff = 0x1p-23

// flatEncoding stores the rows as they are.
type flatEncoding struct {
	metric    Metric
	dimension int
}

func (flatEncoding) encode(_ int, rows matrix) []byte { return appendFloats(nil, rows.values) }

func (e flatEncoding) decode(_ int, ids []int64, codes []byte) (list, error) {
	values, err := decodeFloats(codes)
	if err != nil {
		return nil, err
	}
	l := &flatList{metric: e.metric, rows: matrix{values, e.dimension}}
	g := newGrid(l.rows.bounds())
	if e.metric == Cosine { // whose rows and queries have length 1, or 0
		e.metric = InnerProduct
	}
	l.sketch = newSQList(e.metric, g, ids, g.round(l.rows))
	l.diagonal = length(g.step)
	return l, nil
}

// A flatList holds exact rows. Memory is slower than arithmetic, so a search goes through a
// sketch of a quarter of their size, and looks only at the rows that the sketch cannot rule out.
type flatList struct {
	metric   Metric
	rows     matrix
	sketch   *sqList
	diagonal float32 // of a cell of the sketch's grid
}

func (l *flatList) size() int { return 4*len(l.rows.values) + l.sketch.size() }

func (l *flatList) scan(s *search) {
	slack := l.slack(s.query)
	limit := l.limit(s.best.worst, slack)
	for i, rough := range l.sketch.distances(s) {
		if rough <= limit && s.allows(l.sketch.ids[i]) {
			s.best.offer(l.distance(s.query, l.rows.row(i)), l.sketch.ids[i])
			limit = l.limit(s.best.worst, slack)
		}
	}
}

func (l *flatList) distance(q, row []float32) float32 {
	switch l.metric {
	case L2:
		return square(q, row)
	case Cosine:
		return 1 - dot(q, row)
	}
	return -dot(q, row)
}

// reach bounds how far a row is from its sketch: half a diagonal, and a little for rounding.
func (l *flatList) reach() float32 { return 0.51 * l.diagonal }

// slack bounds the rounding errors of a distance and of its sketch. For a dot product it also
// covers what the reach can add.
func (l *flatList) slack(q []float32) float32 {
	const underflow = 1e-30
	relative, extent := float32(len(q)+8)*roundoff, codewords*l.diagonal
	if l.metric == L2 {
		farthest := sqrt(square(q, l.sketch.origin)) + extent
		return relative*farthest*farthest + underflow
	}
	return length(q)*(l.reach()+relative*(length(l.sketch.origin)+extent)) + underflow
}

// limit returns how far the sketch may be of a row whose own distance is at most worst.
func (l *flatList) limit(worst, slack float32) float32 {
	switch l.metric {
	case L2:
		root := sqrt(worst) + l.reach()
		return root*root + slack
	case Cosine:
		return worst - 1 + slack + 2*roundoff
	}
	return worst + slack
}
