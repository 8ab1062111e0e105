// Package fst is the term dictionary, and the automata that search it.
//
// A dictionary is cut into partitions. A [Directory] says which partition may
// hold a key, and each partition is a [Map]: a finite state transducer from
// keys to integers. An [Automaton] finds the keys that start with a prefix, fit
// a wildcard pattern or lie near a word. A [Listing] is a Map written out, for
// the automata that a transducer cannot spare any keys.
//
// The package is a layer of the engine. Programs search through package engine, which
// hands out nothing from here. The bytes that it writes are fixed; its names may change.
//
// Maps and directories are views of the bytes that they were loaded from. They and
// listings are safe for concurrent use. A Builder or an Automaton belongs to one
// goroutine. No bytes make a reader panic or run without bound, but damage may
// go unnoticed: finding it is the job of a checksum.
//
// # Layout of a Map
//
// A map is written by blevesearch/vellum, in version 1 of its format. Integers
// are unsigned and little-endian.
//
//	version  8 bytes, 1
//	type     8 bytes, 0
//	nodes
//	keys     8 bytes, how many the map holds
//	root     8 bytes, the address of the root node
//
// A node has edges, each with a label (one byte), an output and a target node.
// It may be final, and then has a final output. A key is in the map if its bytes
// spell a path from the root to a final node. Its value is the sum of the outputs
// on that path and the final output.
//
// A node's address is the offset in the map of its last byte, the flags, and it
// is read backwards from there. Address 0 stands for a final node with no edges
// and a final output of 0, which is not stored. The top two bits of the flags
// choose among three shapes, given here from the first byte to the last:
//
//	11cccccc  [label] flags
//	10cccccc  output delta sizes [label] flags
//	0fnnnnnn  [final output] outputs deltas labels sizes [count] flags
//
// The first two have one edge and are not final. If c is 0 the label is stored;
// otherwise it is character c, counted from 1, of
//
//	te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG
//
// In the first shape the output is 0, and the target is the node that ends just
// before this one starts.
//
// The third shape is final if f is 1, and only then stores a final output. It has
// n edges; if n is 0 the count byte gives their number, with 1 meaning 256. The
// outputs, deltas and labels are three arrays, all in descending order of label.
//
// The high four bits of sizes are the bytes in a delta, and the low four the bytes
// in an output or final output; with no bytes, it is 0. A delta of 0 leads to
// address 0. Any other is subtracted from the offset of the node's first byte to
// give the target's address, so every path runs towards the front of the map.
//
// The nodes of {"at": 5, "to": 9}, at offsets 16 to 29, with the root at 29:
//
//	00 10 81                 address 18: 't', delta 0
//	00 10 84                 address 21: 'o', delta 0
//	09 05 01 04 74 61 11 02  't', output 9, to 22-1; 'a', output 5, to 22-4
//
// # Layout of a Directory
//
// Partition i holds the keys from separator i up to, but not including,
// separator i+1. Separators ascend, and the first is empty. One of 8 bytes or
// more is long. Integers are unsigned and little-endian.
//
//	partitions  4 bytes
//	long        4 bytes, how many separators are long
//	heads       8 bytes for each separator
//	entries     8 bytes for each long separator, in order: its partition (4 bytes),
//	            then the offset in tails at which its tail ends (4 bytes)
//	tails       each long separator without its first 7 bytes, end to end
//
// A head is an integer. Its top 7 bytes are the separator's first 7, the first
// being the most significant, padded with zeros. Its lowest byte is the
// separator's length, or 8 if it is long. Heads therefore sort as separators do,
// and only those of long separators can be equal. The head of "ab" is
// 0x6162000000000002.
package fst
