package vector

// flatEncoding stores the rows as they are.
type flatEncoding struct {
	metric    Metric
	dimension int
}

func (flatEncoding) encode(_ int, p *piece) []byte { return littleEndian(p.rows.values) }

func (e flatEncoding) decode(_ int, ids []int64, data []byte) (list, error) {
	values, err := decodeFloats(data)
	if err != nil {
		return nil, err
	}
	return &rowList{metric: e.metric, dimension: e.dimension, ids: ids, rows: &flatRows{matrix{values, e.dimension}}}, nil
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
