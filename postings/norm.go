package postings

import (
	"math/bits"

	"github.com/tarn/tarn/postings/internal/kernel"
)

// exactLengths is how many lengths have a norm of their own before rounding starts.
const exactLengths = 24

// Norms holds the norm of each document of a container.
type Norms []byte

// NormsSize returns how long the Norms of a key have to be for the scoring kernels: up to the
// end of the bucket of the field's last document.
func (f *Field) NormsSize(key int) int {
	return min((f.Docs-1-key*ContainerDocs)|0xff+1, ContainerDocs)
}

// Norm rounds a length down to one byte: exact below 24, and above that 24 plus
// the rest with its four leading bits kept.
func Norm(length int) byte {
	if length < exactLengths+8 {
		return byte(length)
	}
	rest := min(length, MaxPosition) - exactLengths
	shift := bits.Len(uint(rest)) - 4
	return byte(exactLengths + (shift+1)<<3 + rest>>shift&7)
}

// Length returns the length that a norm stands for.
func Length(norm byte) int {
	if norm < exactLengths+8 {
		return int(norm)
	}
	rest := int(norm - exactLengths)
	return exactLengths + (rest&7|8)<<(rest>>3-1)
}

// A Scale gives, for each norm, BM25's k1 * (1 - b + b * length / average).
type Scale [256]float32

// NewScale returns the scale of a field whose documents have that average length.
func NewScale(k1, b, average float32) *Scale {
	s := new(Scale)
	for norm := range s {
		var relative float32
		if average > 0 {
			relative = b * float32(Length(byte(norm))) / average
		}
		s[norm] = k1 * (1 - b + relative)
	}
	return s
}

// Saturation is the factor of a score, from 0 to 1, that depends on the document.
// A term's score is its weight times this.
func (s *Scale) Saturation(frequency uint32, norm byte) float32 {
	return kernel.Saturation((*[256]float32)(s), frequency, norm)
}
