package ftindex

import "github.com/tarn/tarn/tokenize"

// A transducer's nodes are written children first, and each is read backwards from its
// address, which is that of its last byte. Outputs are skipped: they number the keys.
const (
	transducerVersion = 2
	transducerHeader  = 16 // the version and a type
	transducerFooter  = 16 // the number of keys and the root's address

	leaf = 0 // the address of the final node that has no edges

	flagSingle   = 0x80 // the node has one edge and is not final
	flagAdjacent = 0x40 // with flagSingle: its edge leads to the node before it
	flagFinal    = 0x40 // without flagSingle
	flagsLow     = 0x3f // with flagSingle, one of commonLabels; without, the number of edges

	commonLabels = "te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG"

	// A node with more edges than this has a table of them by label, which version 1 lacks.
	maxUnindexedEdges = 32
	edgeIndexSize     = 256
)

// An edge is one that a walk has yet to follow.
type edge struct {
	to    uint64
	depth int // the size of the key before the label
	label byte
}

// walk calls yield with the keys of a transducer, in order and until it returns false. It
// reports whether the nodes that it met were sound. Every edge leads backwards and to a
// key, so its time is in proportion to the keys' bytes.
func walk(data []byte, yield func(key []byte) bool) bool {
	in := reader{rest: data}
	footer := in.lastFixed(transducerFooter)
	nodes := in.rest
	if le.Uint64(in.fixed(transducerHeader)) != transducerVersion {
		return false
	}
	if le.Uint64(footer) == 0 {
		return true
	}
	var key []byte
	var edges []edge
	for address := le.Uint64(footer[8:]); ; {
		final, known := true, len(edges)
		if address != leaf {
			if address >= uint64(len(nodes)) {
				return false
			}
			edges, final = appendEdges(edges, nodes[:address+1], len(key))
		}
		if !final && len(edges) == known || len(key) > tokenize.MaxTermBytes {
			return false
		}
		if final && !yield(key) || len(edges) == 0 {
			return true
		}
		next := edges[len(edges)-1]
		edges, key, address = edges[:len(edges)-1], append(key[:next.depth], next.label), next.to
	}
}

// appendEdges appends the edges of the node that ends data, the lowest label last. A
// malformed node has none, and is not final.
func appendEdges(edges []edge, data []byte, depth int) (_ []edge, final bool) {
	in := reader{rest: data}
	flags := in.lastFixed(1)[0]
	low, single := int(flags&flagsLow), flags&flagSingle != 0
	final = !single && flags&flagFinal != 0

	var labels []byte
	var sizes uint64 // of an edge's distance, above that of an output
	switch {
	case !single:
		count := uint64(low)
		if low == 0 {
			if count = uint64(in.lastFixed(1)[0]); count == 1 { // one edge would fit the flags
				count = 256
			}
		}
		if sizes = uint64(in.lastFixed(1)[0]); count > maxUnindexedEdges {
			in.last(edgeIndexSize)
		}
		labels = in.last(count)
	case low == 0:
		labels = in.lastFixed(1)
	default:
		labels = []byte{commonLabels[low-1]}
	}
	if single && flags&flagAdjacent != 0 {
		if len(in.rest) <= transducerHeader {
			return edges, false
		}
		return append(edges, edge{uint64(len(in.rest) - 1), depth, labels[0]}), false
	}
	if single {
		sizes = uint64(in.lastFixed(1)[0])
	}
	count, width := uint64(len(labels)), sizes>>4
	distances := in.last(count * width)
	if in.last(count * (sizes & 15)); final {
		in.last(sizes & 15)
	}
	start := uint64(len(in.rest))
	if start < transducerHeader {
		return edges, false
	}

	known := len(edges)
	for i, label := range labels {
		distance, ok := bitsAt(distances, 8*width*uint64(i), 8*width)
		if !ok || distance > start-transducerHeader || i > 0 && label >= labels[i-1] {
			return edges[:known], false
		}
		to := start - distance
		if distance == 0 {
			to = leaf
		}
		edges = append(edges, edge{to, depth, label})
	}
	return edges, final
}
