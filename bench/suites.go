package main

import (
	"slices"
	"strconv"
	"time"
)

// A table is a set of engines and a workload on one index. Its cells are filters × modes × classes.
type table struct {
	name     string
	data     string // the dataset's name
	analysis *analysis
	subjects []*engine // each gets a ratio to the best of the peers
	peers    []*engine
	builds   bool // whether to report building

	filters []filter
	modes   []mode
	classes []class
	queries int // the most in a class; 0 for all
}

func (t table) engines() []*engine { return slices.Concat(t.peers, t.subjects) }

// A mode is a search's limit, or one of these.
type mode int

const (
	counting   mode = 0
	everyMatch mode = -1
)

const buildMode = "build"

var coreModes = []mode{10, 100, 1000, counting}

func (m mode) String() string {
	switch m {
	case counting:
		return "count"
	case everyMatch:
		return "all"
	}
	return strconv.Itoa(int(m))
}

func modeNames() []string {
	names := []string{buildMode, everyMatch.String()}
	for _, m := range coreModes {
		names = append(names, m.String())
	}
	return names
}

const (
	remoteDelay = 20 * time.Millisecond
	mostShards  = 1200
)

var (
	tarnAlone = []*engine{tarn}
	libraries = []*engine{lucene, tantivy}
)

var suites = []struct {
	name   string
	tables []table
}{
	{"core", []table{
		coreTable("corpus", corpusData, plain, 0, tarn, pureGo, smallCache),
		coreTable("shard", shardData, plain, 0, tarn, pureGo, smallCache),
		{name: "others", data: shardData, analysis: plain, subjects: tarnAlone, peers: []*engine{bleve, reference},
			builds: true, modes: coreModes, classes: coreClasses, queries: 20},
	}},
	{"filters", corpusAndShard(table{analysis: plain, subjects: tarnAlone, peers: []*engine{lucene},
		filters: filters, modes: []mode{10, 1000, counting}, classes: filteredClasses, queries: 20}, corpusData, shardData)},
	{"shapes", corpusAndShard(table{analysis: plain, subjects: tarnAlone, peers: libraries,
		modes: []mode{10, 1000, counting}, classes: shapeClasses, queries: 50}, titledData, titledShard)},
	{"expansions", corpusAndShard(table{analysis: plain, subjects: tarnAlone, peers: libraries,
		modes: []mode{10, counting}, classes: expansionClasses, queries: 50}, corpusData, shardData)},
	{"reference", []table{
		// The reference takes seconds to rank all the matches of a common word in a large corpus.
		referenceTable("corpus", corpusData, english, webAnd, webOr, textAnd),
		referenceTable("shard", shardData, english, coreClasses...),
		referenceTable("jieba", chineseData, jieba),
		referenceTable("ngram", shardData, ngram),
	}},
	{"cores", corpusAndShard(table{analysis: plain, subjects: []*engine{onCores(2)}, peers: []*engine{onCores(1)},
		builds: true, modes: coreModes, classes: []class{mixedClass}}, corpusData, shardData)},
	{"wide", []table{
		coreTable("articles", articleData, plain, 50, tarn),
		coreTable("sentences", sentenceData, plain, 50, tarn),
		coreTable("logs", logData, plain, 25, tarn),
		coreTable("jieba", chineseData, jieba, 100, tarn),
		coreTable("ngram", shardData, ngram, 25, tarn),
	}},
	{"cold", []table{
		coldTable("shard", shardData, 0, 100),
		coldTable("corpus", corpusData, 0, 25),
		coldTable("remote", shardData, remoteDelay, 3),
	}},
	{"shards", []table{shardsTable(mostShards / 100), shardsTable(mostShards / 10), shardsTable(mostShards)}},
}

func suiteNames() (names []string) {
	for _, suite := range suites {
		names = append(names, suite.name)
	}
	return names
}

func coreTable(name, data string, a *analysis, queries int, subjects ...*engine) table {
	// Peers that are handed ready-cut tokens do less work to build, so their times would mislead.
	return table{name: name, data: data, analysis: a, subjects: subjects, peers: libraries,
		builds: !a.cut, modes: coreModes, classes: coreClasses, queries: queries}
}

func corpusAndShard(t table, corpus, shard string) []table {
	tables := []table{t, t}
	tables[0].name, tables[0].data = "corpus", corpus
	tables[1].name, tables[1].data = "shard", shard
	return tables
}

func referenceTable(name, data string, a *analysis, classes ...class) table {
	return table{name: name, data: data, analysis: a, subjects: tarnAlone, peers: []*engine{reference},
		builds: true, modes: []mode{everyMatch}, classes: classes, queries: 10}
}

func coldTable(name, data string, delay time.Duration, queries int) table {
	return table{name: name, data: data, analysis: english,
		subjects: []*engine{tarn.cold(delay), exactReads.cold(delay)}, peers: []*engine{reference.cold(delay)},
		modes: []mode{10}, classes: coldClasses, queries: queries}
}

// shardsTable searches the first shards of a corpus that is cut into mostShards, so that only their number varies.
func shardsTable(shards int) table {
	return table{name: strconv.Itoa(shards), data: corpusData, analysis: english,
		subjects: []*engine{inTurn.sharded(shards), inParallel.sharded(shards), sharedStats.sharded(shards)},
		peers:    []*engine{reference.sharded(shards)},
		modes:    []mode{10}, classes: []class{twoWords}, queries: 10}
}
