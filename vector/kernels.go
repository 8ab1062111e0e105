package vector

import "slices"

// The kernels are the inner loops of searching and training. Each is defined here in Go, with
// what it asks of its caller; kernels_amd64.go swaps in assembly twins. Twins that add floats
// do so in another order, so their last bits may differ.
var (
	dot          = dotGo
	square       = squareGo
	blockDots    = blockDotsGo[float32]
	codeDots     = blockDotsGo[byte]
	blockSquares = blockSquaresGo
	span         = spanGo
	firstAtMost  = firstAtMostGo
	narrow       = narrowGo
	lookUp       = lookUpGo
)

const (
	// lanes is how many vectors a block holds. It has the first value of each, then the
	// second of each, and so on, so that no kernel has to add across a register.
	lanes = 32
	// lookUpLanes is how many rows lookUp may take at once.
	lookUpLanes = 64
	// codewords is how many values a code has.
	codewords = 256
)

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// dotGo returns the dot product of two vectors of one length.
func dotGo(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// squareGo returns the squared distance between two vectors of one length.
func squareGo(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}

// blockDotsGo sets out to the dot products of q with the vectors of some blocks. q must not be
// empty, len(out) is a multiple of lanes, and blocks has len(q) * len(out) values.
func blockDotsGo[T float32 | byte](q []float32, blocks []T, out []float32) {
	clear(out)
	for ; len(out) > 0; out = out[lanes:] {
		sums := (*[lanes]float32)(out)
		for _, x := range q {
			for lane, y := range (*[lanes]T)(blocks) {
				sums[lane] += x * float32(y)
			}
			blocks = blocks[lanes:]
		}
	}
}

// blockSquaresGo is like blockDotsGo, for squared distances.
func blockSquaresGo(q, blocks, out []float32) {
	clear(out)
	for ; len(out) > 0; out = out[lanes:] {
		sums := (*[lanes]float32)(out)
		for _, x := range q {
			for lane, y := range (*[lanes]float32)(blocks) {
				sums[lane] += (x - y) * (x - y)
			}
			blocks = blocks[lanes:]
		}
	}
}

// spanGo returns the least and the greatest of some numbers: a multiple of lanes, and not none.
func spanGo(values []float32) (low, high float32) { return slices.Min(values), slices.Max(values) }

// firstAtMostGo returns the index of the first value that is not above limit, or -1.
// len(values) is a multiple of lanes.
func firstAtMostGo(values []float32, limit float32) int {
	return slices.IndexFunc(values, func(x float32) bool { return x <= limit })
}

// narrowGo rounds (value - low) * scale down to a byte. It must fit one.
func narrowGo(values *[codewords]float32, low, scale float32, out *[codewords]byte) {
	for i, x := range values {
		out[i] = byte((x - low) * scale)
	}
}

// lookUpGo adds to sums[i], for each table t, the entry for codes[t*rows+i]. len(sums) is rows
// rounded up to lookUpLanes, and above 0; those past rows are left undefined. codes has
// lookUpLanes bytes to spare, and there is at least one table.
func lookUpGo(tables [][codewords]byte, codes []byte, rows int, sums []uint16) {
	sums = sums[:rows]
	for t := range tables {
		table := &tables[t]
		for i, code := range codes[t*rows:][:rows] {
			sums[i] += uint16(table[code])
		}
	}
}
