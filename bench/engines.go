package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tarn/tarn/bench/protocol"
)

// An engine is a column of a table: a program, and the way it is run.
type engine struct {
	name    string // in the -engines flag
	label   string
	program *program
	builder *program       // builds its index, if not program
	reads   protocol.Index // only the fields that say how to read
	cores   int            // if not 0, it is pinned to so many, and its throughput is measured
}

var engineNames = []string{tarn.name, pureGo.name, smallCache.name, lucene.name, tantivy.name, bleve.name, reference.name}

var (
	tarn       = &engine{name: "tarn", label: "Tarn", program: tarnProgram}
	pureGo     = &engine{name: "purego", label: "purego", program: pureGoProgram, builder: tarnProgram}
	smallCache = &engine{name: "small-cache", label: "1/10 cache", program: tarnProgram, reads: protocol.Index{CacheShare: 0.1}}
	exactReads = &engine{name: tarn.name, label: "Tarn, exact reads", program: tarnProgram, reads: protocol.Index{ExactReads: true}}

	inTurn      = &engine{name: tarn.name, label: "Tarn, one at a time", program: tarnProgram, reads: protocol.Index{Parallel: 1}}
	inParallel  = &engine{name: tarn.name, label: "Tarn, in parallel", program: tarnProgram}
	sharedStats = &engine{name: tarn.name, label: "Tarn, shared statistics", program: tarnProgram, reads: protocol.Index{SharedStatistics: true}}

	lucene    = &engine{name: "lucene", label: "Lucene", program: luceneProgram}
	tantivy   = &engine{name: "tantivy", label: "Tantivy", program: tantivyProgram}
	bleve     = &engine{name: "bleve", label: "Bleve", program: bleveProgram}
	reference = &engine{name: "reference", label: "paimon-ftindex", program: referenceProgram}
)

func onCores(n int) *engine {
	return &engine{name: tarn.name, label: fmt.Sprintf("Tarn on %d", n), program: tarnProgram, cores: n}
}

// cold returns the engine as one that opens its index for each search.
func (e engine) cold(delay time.Duration) *engine {
	e.reads.Cold, e.reads.DelayNanos = true, int64(delay)
	return &e
}

// sharded returns the engine as one that opens so many shards for each search.
func (e engine) sharded(shards int) *engine {
	e.reads.Shards = shards
	return e.cold(0)
}

// ownScores reports whether the engine's scores are not to be compared with the others'.
func (e *engine) ownScores() bool { return e.program.ownScores || e.reads.SharedStatistics }

func (e *engine) indexer() *program { return cmp.Or(e.builder, e.program) }
