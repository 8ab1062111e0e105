// Package protocol defines how the benchmark's driver talks to the process that runs an engine,
// and implements the runner's side for engines written in Go.
//
// The driver writes a [Request] as one line of JSON to the runner's standard input, and reads a
// [Reply] as one line from its standard output. A runner that fails says why on standard error
// and exits. It also exits when its input ends. All timing is done inside the runner.
package protocol

import "encoding/json"

// A Request has exactly one field set.
type Request struct {
	Build  *Index  `json:"build,omitempty"`
	Open   *Index  `json:"open,omitempty"`
	Search *Search `json:"search,omitempty"`
}

// An Index says what to build, or what to open and how to read it.
type Index struct {
	Path    string            `json:"path"`    // a folder, empty before a build
	Rows    string            `json:"rows"`    // a file with a row on each line and tabs between its fields
	Fields  []string          `json:"fields"`  // their names
	Options map[string]string `json:"options"` // for the engines that take Paimon's options
	// The other engines use plain analysis or, if Cut is set, only split at spaces.
	// Either way they drop tokens of 40 bytes or more, which keep their positions.
	Cut bool `json:"cut"`

	Threads  int   `json:"threads"`
	MaxBytes int64 `json:"maxBytes"` // if not 0, the build only warms a JIT and may stop after so much text

	// ShardRows, if not 0, splits the rows into archives of so many, of which the first Shards are
	// searched as one: Parallel at a time (0 for the default), and always cold.
	ShardRows        int  `json:"shardRows"`
	Shards           int  `json:"shards"`
	Parallel         int  `json:"parallel"`
	SharedStatistics bool `json:"sharedStatistics"`

	CacheShare float64 `json:"cacheShare"` // the cache's size over the archive's; 0 for the default cache
	Cold       bool    `json:"cold"`       // each search opens the index, with an empty cache
	DelayNanos int64   `json:"delayNanos"` // added to each read
	ExactReads bool    `json:"exactReads"` // a read past the end fails
}

// A Search asks for Passes passes over the queries.
type Search struct {
	// Queries are Paimon's JSON for the engines that take it, and [Node] values for the others.
	Queries []json.RawMessage `json:"queries"`
	Limit   int               `json:"limit"` // 0 asks for a count
	Passes  int               `json:"passes"`

	// Filter names a file with a bit for each row, set if it is allowed, in little-endian 64-bit
	// words. With DeletedOf, the other rows, of that many in all, are to be treated as deleted.
	Filter    string `json:"filter,omitempty"`
	DeletedOf int    `json:"deletedOf,omitempty"`

	// Workers, if not 0, asks for throughput: so many threads each make all the passes at once.
	Workers int `json:"workers,omitempty"`
}

// A Node is a query whose text is already analysed.
type Node struct {
	Kind      Kind     `json:"kind"`
	Field     string   `json:"field,omitempty"`
	Terms     []string `json:"terms,omitempty"` // several only in a phrase
	Positions []int    `json:"positions,omitempty"`
	Distance  int      `json:"distance,omitempty"` // a phrase's slop, or a fuzzy term's edits
	Factor    float32  `json:"factor,omitempty"`
	Must      []Node   `json:"must,omitempty"`
	Should    []Node   `json:"should,omitempty"`
	MustNot   []Node   `json:"mustNot,omitempty"`
}

// Kind is the kind of a [Node].
type Kind string

// Demote and the three kinds of expansion only stand at the root of a query.
const (
	Term     Kind = "term"
	Phrase   Kind = "phrase"
	Boolean  Kind = "boolean"
	Demote   Kind = "demote" // the rows of Must[0], with scores times Factor in those of MustNot[0]
	Fuzzy    Kind = "fuzzy"
	Prefix   Kind = "prefix"
	Wildcard Kind = "wildcard"
)

// A Reply answers any request.
type Reply struct {
	// Nanos holds each query's best time. It has one entry for a build,
	// and for throughput, where it is the time that passed over the searches made.
	Nanos    []int64            `json:"nanos"`
	Answers  []Answer           `json:"answers"`
	Counters map[string]float64 `json:"counters"` // totals over all the searches
}

// The names of the counters: two of a warm search, and three of a cold one.
const (
	Allocations    = "allocs"
	AllocatedBytes = "bytes"

	Rounds        = "rounds"
	Requests      = "requests"
	KilobytesRead = "KB"
)

// An Answer is what engines must agree on: the count or number of hits, and the outer scores.
type Answer struct {
	Hits  int64   `json:"hits"`
	First float32 `json:"first"`
	Last  float32 `json:"last"`
}
