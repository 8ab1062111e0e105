package vector

import (
	"math"
	"slices"
)

// The kernels are the inner loops of searching and training. Each is defined here in Go, with
// what it asks of its caller; kernels_amd64.go swaps in assembly twins. Twins round floats
// in another order, so their last bits may differ.
var (
	// Kernels on vectors, which must be of one length. The result may replace an operand.
	add       = addGo
	subtract  = subtractGo
	multiply  = multiplyGo
	minimum   = minimumGo
	maximum   = maximumGo
	stretch   = stretchGo
	expand    = expandGo
	widen     = widenGo
	narrow    = narrowGo
	dot       = dotGo
	square    = squareGo
	magnitude = magnitudeGo

	// Kernels on blocks of floats.
	blockDots    = blockDotsGo
	blockNearest = blockNearestGo
	span         = spanGo
	atMost       = atMostGo

	// Kernels on codes.
	nibbleDots = nibbleDotsGo
	tileDots   = tileDotsGo
	lookUp     = lookUpGo
	polynomial = polynomialGo

	// prefetch starts to bring some bytes, which are not none, into the processor's cache.
	prefetch = func([]byte) {}
)

const (
	// lanes is how many vectors a block holds. It has the first value of each, then the
	// second of each, and so on, so that no kernel has to add across a register.
	lanes = 32
	// quad is how many bytes of a vector stay together in a block of codes.
	quad = 4
	// tile is how many rows tileDots takes at once.
	tile = 8
	// lookUpLanes is how many rows lookUp may take at once.
	lookUpLanes = 64
	// rowsAhead is how many rows before its use a row is prefetched.
	rowsAhead = 4
	// codewords is how many values a code has.
	codewords = 256
)

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func addGo(out, a, b []float32) {
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

func subtractGo(out, a, b []float32) {
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

func multiplyGo(out, a, b []float32) {
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

func minimumGo(out, a, b []float32) {
	for i := range out {
		out[i] = min(a[i], b[i])
	}
}

func maximumGo(out, a, b []float32) {
	for i := range out {
		out[i] = max(a[i], b[i])
	}
}

func stretchGo(v []float32, factor float32) {
	for i := range v {
		v[i] *= factor
	}
}

// expandGo sets out to the point of a grid that some codes pick.
func expandGo(out []float32, codes []byte, origin, step []float32) {
	for i := range out {
		out[i] = origin[i] + step[i]*float32(codes[i])
	}
}

func widenGo(out, own []float32, sums []uint16, scale float32) {
	for i := range out {
		out[i] = own[i] + scale*float32(sums[i])
	}
}

// narrowGo rounds (value - low) * scale to a byte, signed or not, which it must fit. It returns
// the sum of the rounded numbers.
func narrowGo(out []byte, values []float32, low, scale float32) (sum int32) {
	for i, x := range values {
		n := int32(math.RoundToEven(float64((x - low) * scale)))
		out[i], sum = byte(n), sum+n
	}
	return sum
}

func dotGo(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// squareGo returns the squared distance.
func squareGo(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}

// magnitudeGo returns the greatest absolute value, which is NaN if any value is.
func magnitudeGo(values []float32) float32 {
	var most uint32
	for _, x := range values {
		most = max(most, math.Float32bits(x)&math.MaxInt32)
	}
	return math.Float32frombits(most)
}

// blockDotsGo sets out to the dot products of q with the vectors of some blocks. Neither may be
// empty, len(out) is a multiple of lanes, and blocks has len(q) * len(out) values.
func blockDotsGo(q, blocks, out []float32) {
	clear(out)
	for ; len(out) > 0; out = out[lanes:] {
		sums := (*[lanes]float32)(out)
		for _, x := range q {
			for lane, y := range (*[lanes]float32)(blocks) {
				sums[lane] += x * y
			}
			blocks = blocks[lanes:]
		}
	}
}

// blockNearestGo returns the number of the vector nearest to q, of 1 to 256 in some blocks. The
// number takes the place of its distance's last byte, so that one minimum finds both.
func blockNearestGo(q, blocks []float32) byte {
	least := uint32(math.MaxUint32)
	for first := 0; len(blocks) > 0; first += lanes {
		var sums [lanes]float32
		for _, x := range q {
			for lane, y := range (*[lanes]float32)(blocks) {
				sums[lane] += (x - y) * (x - y)
			}
			blocks = blocks[lanes:]
		}
		for lane, sum := range sums {
			least = min(least, math.Float32bits(sum)&^0xff|uint32(first+lane))
		}
	}
	return byte(least)
}

// spanGo returns the least and the greatest of some numbers: a multiple of lanes, and not none.
func spanGo(values []float32) (low, high float32) { return slices.Min(values), slices.Max(values) }

// atMostGo writes to out where the values are that are not above limit, and returns how many
// there are. len(values) is a multiple of lanes, and out is as long.
func atMostGo(out []int32, values []float32, limit float32) (n int) {
	for i, x := range values {
		if x <= limit {
			out[n] = int32(i)
			n++
		}
	}
	return n
}

// nibbleDotsGo sets out[i] to own[i] plus scale times the dot product of some signed weights
// with vector i of some blocks. A quad has eight of its codes: four in the low halves of the
// bytes, then four in the high. len(weights) is a multiple of 8 and len(out) of lanes; neither is 0.
func nibbleDotsGo(out, own []float32, blocks, weights []byte, scale float32) {
	for first := 0; first < len(out); first += lanes {
		var sums [lanes]int32
		for w := range slices.Chunk(weights, 2*quad) {
			low, high := signed(w), signed(w[quad:])
			for lane := range sums {
				c := (*[quad]byte)(blocks[lane*quad:])
				sums[lane] += low[0]*int32(c[0]&15) + low[1]*int32(c[1]&15) + low[2]*int32(c[2]&15) + low[3]*int32(c[3]&15) +
					high[0]*int32(c[0]>>4) + high[1]*int32(c[1]>>4) + high[2]*int32(c[2]>>4) + high[3]*int32(c[3]>>4)
			}
			blocks = blocks[lanes*quad:]
		}
		for lane, sum := range sums {
			out[first+lane] = own[first+lane] + scale*float32(sum)
		}
	}
}

// tileDotsGo is like nibbleDotsGo for tile rows of weights, each with a scale and a row of out.
// A code is a whole byte, but below 128, so that two products fit 16 bits.
func tileDotsGo(out, own []float32, blocks, weights []byte, scales *[tile]float32) {
	width := len(weights) / tile
	for row, scale := range scales {
		rest := blocks
		for first := 0; first < len(own); first += lanes {
			var sums [lanes]int32
			for four := range slices.Chunk(weights[row*width:][:width], quad) {
				w := signed(four)
				for lane := range sums {
					c := (*[quad]byte)(rest[lane*quad:])
					sums[lane] += w[0]*int32(c[0]) + w[1]*int32(c[1]) + w[2]*int32(c[2]) + w[3]*int32(c[3])
				}
				rest = rest[lanes*quad:]
			}
			for lane, sum := range sums {
				out[row*len(own)+first+lane] = own[first+lane] + scale*float32(sum)
			}
		}
	}
}

func signed(w []byte) [quad]int32 {
	return [quad]int32{int32(int8(w[0])), int32(int8(w[1])), int32(int8(w[2])), int32(int8(w[3]))}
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

// polynomialGo sets out[i] to a constant plus, for each dimension j, linear[j]*c + quadratic[j]*c*c,
// where c is codes[j*width+i]. codes has lanes bytes to spare, and there is at least one dimension.
func polynomialGo(out *[lanes]float32, linear, quadratic []float32, codes []byte, width int, constant float32) {
	clear(out[:])
	for j, a := range linear {
		b := quadratic[j]
		for i, code := range (*[lanes]byte)(codes[j*width:]) {
			out[i] += (a + b*float32(code)) * float32(code)
		}
	}
	for i := range out {
		out[i] += constant
	}
}
