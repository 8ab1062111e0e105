// Package bm25 scores documents, and finds the best of one archive without scoring
// most of them.
//
// A query becomes a tree of nodes. Every node can do the same few things: bound its
// score in a container, lead (give its documents and their scores to a sink, a batch at
// a time), probe (score another node's documents), and narrow a set. A sink says what
// score it still needs, and each node passes that down, less what its other clauses
// could add. So blocks are skipped at any depth, as in block-max MAXSCORE.
//
// A score is summed in an order that depends only on the query and the statistics.
// It is the same to the last bit whichever clause leads.
//
// The package is a layer of the engine, and its functions are safe for concurrent use.
// Programs search through package engine. They can rely on the types that it hands out:
// [Hit], [Work], [Explanation] and [Highlighter]. The other names may change.
package bm25
