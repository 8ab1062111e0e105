package analysis

// These functions treat a uint64 as eight lanes of one byte, the text's first byte lowest.

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// load64 compiles to one load.
func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// loadShort loads up to eight bytes, padded with zeros, by loads that may overlap.
func loadShort(s string) uint64 {
	switch n := len(s); {
	case n >= 4:
		return uint64(load32(s)) | uint64(load32(s[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		return uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)&63) | uint64(s[n-1])<<(8*(n-1)&63)
	default:
		return 0
	}
}

// between sets the high bit of each lane that is from first to last, and leaves noise in the other
// bits. The lanes of x must be below 0x80, so that the sums do not carry from one to the next.
func between(x uint64, first, last byte) uint64 {
	return (x + uint64(0x80-first)*lowBits) &^ (x + uint64(0x7f-last)*lowBits)
}

// lowerLanes lower-cases the ASCII capitals in those lanes of x whose high bit is set in lanes.
func lowerLanes(x, lanes uint64) uint64 { return x | between(x&^highBits, 'A', 'Z')&^x&lanes>>2 }

// runLanes returns a bit for each lane that holds an ASCII letter or digit, or is not ASCII.
func runLanes(x uint64) uint64 {
	ascii := x &^ highBits
	lanes := between(ascii|0x20*lowBits, 'a', 'z') | between(ascii, '0', '9') | x
	return lanes & highBits * 0x0002040810204081 >> 56 // gathers the high bits in the top byte
}
