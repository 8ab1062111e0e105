// Package kernel holds the inner loops of a search, and with them all of its unsafe code
// and assembly.
//
// Each kernel is defined in Go, where its comment says what it asks of its caller. Those
// conditions are about sizes and counts alone: within them no content, however wrong,
// takes a kernel out of its buffers. Where the CPU allows, a twin in assembly takes its
// place. The purego build tag leaves the twins out.
package kernel

import "encoding/binary"

// The kernels in use.
var (
	DecodeSplit     = decodeSplitGo
	DecodeBitmap    = decodeBitmapGo
	ProbeShortArray = ProbeArray
	ProbeSplit      = probeSplitGo
	ProbeBitmap     = probeBitmapGo
	RankBitmap      = rankBitmapGo
	AndBitmaps      = andBitmapsGo
	OrBitmaps       = orBitmapsGo
	SetBits         = setBitsGo
	joinWholePlanes = joinWholePlanesGo
	Locate          = LocateGo[byte]
	Expand          = ExpandGo
	Match           = MatchGo
	Score           = ScoreGo[byte]
	AddScores       = AddScoresGo[byte]
	AtLeast         = atLeastGo
	FirstAtLeast    = firstAtLeastGo
	CountUp         = countUpGo
)

// instructionSets has a function for each that the CPU offers, from the oldest. Each puts its
// twins in use. The last to be called wins.
var instructionSets []func()

// The sizes that the kernels are written for.
const (
	BitmapWords = 1024
	BitmapBytes = 8 * BitmapWords
	// A bucket is the documents of a container that share a high byte.
	Buckets = 256
	// ShortArray is how many numbers two vector comparisons cover.
	ShortArray = 32
	// BatchRoom is a power of two, so that masking an index proves it in range.
	BatchRoom = 2048

	// Padding is how many bytes a kernel may read beyond those that it needs.
	Padding = 64
	// Slack is how many entries decoding may overwrite beyond those asked for.
	Slack = 64
)

type (
	// A Bitmap has a bit for each document of a container.
	Bitmap [BitmapBytes]byte
	// Ranks say how many documents lie before each word of a Bitmap.
	Ranks [BitmapWords]uint16
	// Starts say how many documents lie before each bucket, and before the end.
	Starts [Buckets + 1]uint16
	// A Hit is a document's index among those asked for in the high 16 bits, and its
	// rank in the container in the low 16.
	Hit = uint32
)

const (
	batchMask = BatchRoom - 1
	lowBytes  = 0x0101010101010101
	highBytes = 0x8080808080808080
)

var le = binary.LittleEndian

// Less is 1 if a < b and else 0, without a branch.
func Less(a, b int) int { return int(uint64(int64(a)-int64(b)) >> 63) }
