package fst

import (
	"encoding/binary"
	"math/bits"
)

// The decoders here take an address from headerSize up to the footer. The header
// and footer then keep their loads inside the map, whatever it holds.
const (
	version    = 1
	headerSize = 16
	footerSize = 16

	leaf    = 0  // the address of the final node that has no edges and no output
	nowhere = -1 // the address of a node that is absent or damaged

	flagSingle   = 0x80
	flagAdjacent = 0x40 // with flagSingle
	flagFinal    = 0x40 // without flagSingle
	flagsLow     = 0x3F

	// commonLabels is vellum's table of the labels that fit in a node's flags.
	commonLabels = "\x00te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG"
)

var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// packed reads an integer of size bytes.
func packed(data []byte, at, size int) uint64 {
	return binary.LittleEndian.Uint64(data[at:at+8]) & lowBytes[size&15]
}

// target is where a delta leads from the node whose first byte is at start.
func target(start int, delta uint64) int {
	address := start - int(delta)
	if delta > uint64(start-headerSize) {
		address = nowhere
	}
	if delta == 0 {
		address = leaf
	}
	return address
}

// singleLabel returns the label of a node with flagSingle, and the offset of the
// byte before its label and flags. With flagAdjacent, that is its target.
func singleLabel(data []byte, address int, flags byte) (label byte, before int) {
	if flags&flagsLow == 0 {
		return data[address-1], address - 2
	}
	return commonLabels[flags&flagsLow], address - 1
}

// singleEdge decodes the rest of a node with flagSingle but not flagAdjacent.
func singleEdge(data []byte, sizesAt int) (to int, output uint64) {
	deltaSize, outputSize := int(data[sizesAt]>>4), int(data[sizesAt]&15)
	start := sizesAt - deltaSize - outputSize
	if start < headerSize {
		return nowhere, 0
	}
	return target(start, packed(data, start+outputSize, deltaSize)), packed(data, start, outputSize)
}

// A fork is a node without flagSingle. Its edges are numbered from the highest
// label down. It may be used only if start is at least headerSize.
type fork struct {
	start  int // the offset of its first byte
	labels int // the offset of its labels
	edges  int
	sizes  int
}

func forkAt(data []byte, address int, flags byte) fork {
	edges := int(flags & flagsLow)
	if edges == 0 {
		address--
		if edges = int(data[address]); edges == 1 {
			edges = 256
		}
	}
	sizes := int(data[address-1])
	labels := address - 1 - edges
	return fork{labels - edges*(sizes>>4) - (edges+int(flags>>6))*(sizes&15), labels, edges, sizes}
}

func (f fork) finalOutput(data []byte) uint64 {
	return packed(data, f.start, f.sizes)
}

func (f fork) delta(data []byte, edge int) uint64 {
	return packed(data, f.labels-(f.edges-edge)*(f.sizes>>4), f.sizes>>4)
}

func (f fork) output(data []byte, edge int) uint64 {
	return packed(data, f.labels-f.edges*(f.sizes>>4)-(f.edges-edge)*(f.sizes&15), f.sizes)
}

// find returns the edge with a label, or a number that is at least f.edges.
func (f fork) find(data []byte, label byte) (edge int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; edge < f.edges; edge += 8 {
		// A byte of x is zero where the label is; subtracting 1 borrows there first.
		x := binary.LittleEndian.Uint64(data[f.labels+edge:]) ^ ones*uint64(label)
		if x = (x - ones) &^ x & tops; x != 0 {
			return edge + bits.TrailingZeros64(x)>>3
		}
	}
	return edge
}
