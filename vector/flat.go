package vector

// flatEncoding stores the rows as they are.
type flatEncoding struct {
	metric    Metric
	dimension int
}

func (flatEncoding) encode(_ int, p *piece) []byte { return littleEndian(p.rows.values) }

func (e flatEncoding) decode(from stored, ids []int64) (list, error) {
	values, err := decodeFloats(from.codes)
	if err != nil {
		return nil, err
	}
	return &rowList{metric: e.metric, dimension: e.dimension, ids: ids, rows: &flatRows{matrix{values, e.dimension}}}, nil
}

func (e flatEncoding) skim(s *search, from stored) (func(int) float32, float32, error) {
	values, err := decodeFloats(from.codes)
	if err != nil {
		return nil, 0, err
	}
	rows := matrix{values, e.dimension}
	s.rough = resize(s.rough, roundUp(rows.rows(), lanes))
	for i := range rows.rows() {
		s.rough[i] = e.metric.distance(s.query, rows.row(i))
	}
	return func(i int) float32 { return s.rough[i] }, 0, nil
}

type flatRows struct{ matrix }

func (r *flatRows) vector(i int, _ []float32) []float32 { return r.row(i) }

func (r *flatRows) memory(i int) []byte { return bytesOf(r.row(i)) }

func (r *flatRows) rounded() (grid, []byte) {
	low, high := r.bounds()
	g, codes := newGrid(low, high, codewords-1), make([]byte, len(r.values))
	g.round(codes, r.matrix)
	return g, codes
}
