//go:build peers

package paimon

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/query"
)

func TestPeerSearchesEqualPyPaimons(t *testing.T) {
	t.Parallel()
	p := startPython(t, "")
	location := p.createTable(record{optionDeletionVectors: "true", "global-index.column-update-action": "IGNORE"})
	p.appendRows(location, 0, 700)
	p.do(location, "update", record{"column": "content", "row_id": 3, "text": "w1 w2 w3"})
	p.compareSearches(location, OpenOptions{}, Full)
	p.appendRows(location, 700, 300)
	p.do(location, "index", record{"column": "content"})
	p.do(location, "tag", record{"name": "indexed"})
	p.do(location, "evolve", record{})
	p.appendRows(location, 1000, 200)
	p.do(location, "delete", record{"row_ids": []int{0, 1, 2, 299, 300, 650, 800, 1001, 1199}})
	p.do(location, "update", record{"column": "heading", "row_id": 5, "text": "w4"})
	p.do(location, "index", record{"column": "heading"})
	p.compareSearches(location, OpenOptions{}, Fast, Full, Detail)
	p.compareSearches(location, OpenOptions{Tag: "indexed"}, Fast)
	p.compareRows(location, 1191)

	table, random := must(Open(ctx, location, OpenOptions{})), rand.New(rand.NewPCG(1, 1))
	for _, ranker := range slices.Repeat([]engine.Ranker{engine.RRF, engine.MRR, engine.WeightedScore}, 3) {
		var ours []Route
		var theirs []record
		for i, column := range []string{"content", "heading"} {
			q, weight := query.AnyWord("", randomWords(random, 1)), 0.5+float32(i)
			ours = append(ours, must(table.Text(ctx, TextOptions{Column: column})).Route(q, engine.SearchOptions{Limit: 30}, weight))
			theirs = append(theirs, record{"column": column, "query": string(must(q.MarshalJSON())), "limit": 30, "weight": weight})
		}
		want := p.hits(location, "hybrid", record{"ranker": ranker, "routes": theirs, "limit": 20})
		wantSameHits(t, string(ranker), foundRows(table, must(Hybrid(ctx, ranker, 20, ours...))), want, 20)
	}

	// Here Paimon would answer from the old text.
	p.do(location, "update", record{"column": "content", "row_id": 4, "text": "rewritten"})
	f := &fixture{&tabletest.Table{Dir: location}}
	wantEqual(t, []any{find(f.text(Fast), "rewritten"), find(f.text(Full), "rewritten")}, "[[] [4]]")
}

func TestPeerShardsAndTypes(t *testing.T) {
	t.Parallel()
	p := startPython(t, "")
	location := p.createTable(record{})
	p.appendRows(location, 0, 1000)
	p.appendRows(location, 1000, 50)
	p.do(location, "index", record{"column": "content"})
	f := &fixture{&tabletest.Table{Dir: location}}
	spans := func() (all []span) {
		for _, e := range f.open().indexFiles(&tablefile.Field{ID: 2}, FullText) {
			all = append(all, spanOf(e))
		}
		return all
	}
	theirs := fmt.Sprint(spans())
	must(DropIndex(ctx, location, allowed.CommitOptions))
	f.createIndex()
	wantEqual(t, spans(), theirs)

	location = filepath.Join(filepath.Dir(location), "typed")
	p.do(location, "create_typed", record{})
	wantEqual(t, dump(t, must(Open(ctx, location, OpenOptions{}))), `{"ok":true,"tiny":-8,"big":9223372036854775807,"ratio":0.1,"price":-12.05,`+
		`"huge":-1234567890123456789012345678.0123456789,"raw":"AP8=","day":"1969-12-31","clock":"01:02:03.004","millis":"2024-02-29T01:02:03.004",`+
		`"nanos":"2024-02-29T01:02:03.004005006","zoned":"2024-02-29T01:02:03.004005Z","grid":[[1,null],[],null,[2]],"tags":{"a":["x","y"],"b":null},`+
		`"people":[{"name":"A","age":3},null]}`+"\n{}")
}

func values(first, n int, seed uint64) string {
	var rows []string
	for i, text := range randomTexts(rand.New(rand.NewPCG(seed, 2)), n) {
		rows = append(rows, fmt.Sprintf("%d|%s|%s", first+i, text, []string{"a", "b"}[(first+i)%2]))
	}
	// One string, since Flink plans a long list of VALUES slowly.
	return fmt.Sprintf("SELECT CAST(SPLIT_INDEX(r, '|', 0) AS BIGINT), NULLIF(SPLIT_INDEX(r, '|', 1), ''), SPLIT_INDEX(r, '|', 2) "+
		"FROM UNNEST(SPLIT('%s', ';')) AS t(r)", strings.Join(rows, ";"))
}

// searchCall is Flink's search for the ids and scores of the top 10.
func searchCall(table string, q query.Query) string {
	return fmt.Sprintf("CALL sys.full_text_search(`table` => 'db.%s', `column` => 'content', query => '%s', top_k => 10, projection => 'id,%s')", table, must(q.MarshalJSON()), ScoreColumn)
}

// wantFlinksHits compares the very rows, and so the order of ties at the limit too.
func wantFlinksHits(t *testing.T, location string, opts OpenOptions, q query.Query, lines []string) {
	t.Helper()
	table := must(Open(ctx, location, opts))
	var ours, theirs []string
	for _, row := range must(table.Rows(ctx, must(must(table.Text(ctx, TextOptions{})).Search(ctx, q, engine.SearchOptions{})), "id")) {
		ours = append(ours, row.Text("id"))
	}
	for _, line := range lines {
		var row record
		check(json.Unmarshal([]byte(line), &row))
		theirs = append(theirs, fmt.Sprint(row["id"]))
	}
	wantEqual(t, []any{len(ours), slices.Sorted(slices.Values(ours))}, fmt.Sprint([]any{10, slices.Sorted(slices.Values(theirs))}))
}

func TestPeerTablesOfFlink(t *testing.T) {
	t.Parallel()
	warehouse, q := t.TempDir(), query.AnyWord("", "w7")
	results := flink(t, warehouse,
		`CREATE TABLE pk (id BIGINT, content STRING, dt STRING, PRIMARY KEY (dt, id) NOT ENFORCED) PARTITIONED BY (dt) WITH (
			'bucket'='2', 'deletion-vectors.enabled'='true', 'pk-full-text.index.columns'='content')`,
		"INSERT INTO pk "+values(0, 1000, 1),
		"INSERT INTO pk "+values(950, 100, 2),
		"CALL sys.compact(`table` => 'db.pk')", // only what compaction writes is indexed
		"INSERT INTO pk "+values(100, 60, 3),
		"DELETE FROM pk WHERE MOD(id, 50) = 7",
		searchCall("pk", q),
		`CREATE TABLE typed PARTITIONED BY (d, ts) WITH ('row-tracking.enabled'='true', 'data-evolution.enabled'='true') AS SELECT
			DATE '1969-12-31' AS d, TIMESTAMP '2024-02-29 01:02:03.004005' AS ts, CAST(-8 AS SMALLINT) AS small, CAST(-12.05 AS DECIMAL(5, 2)) AS price,
			CAST('-1234567890123456789012345678.0123456789' AS DECIMAL(38, 10)) AS huge, TIME '01:02:03' AS clock, x'00ff' AS bin,
			TIMESTAMP '1969-02-28 01:02:03.004005006' AS nanos, TO_TIMESTAMP_LTZ(1500, 3) AS zoned, ARRAY[ARRAY[1, NULL], ARRAY[2]] AS grid,
			MAP[1, 'x'] AS names, CAST(ROW('A', 3) AS ROW<name STRING, age INT>) AS person`)

	p, location := startPython(t, tarnLibrary), filepath.Join(warehouse, "db.db", "pk")
	wantFlinksHits(t, location, OpenOptions{}, q, results[6])
	p.compareSearches(location, OpenOptions{}, Fast)
	p.compareRows(location, 1029)
	wantEqual(t, dump(t, must(Open(ctx, filepath.Join(warehouse, "db.db", "typed"), OpenOptions{}))),
		`{"d":"1969-12-31","ts":"2024-02-29T01:02:03.004005","small":-8,"price":-12.05,"huge":-1234567890123456789012345678.0123456789,"clock":"01:02:03",`+
			`"bin":"AP8=","nanos":"1969-02-28T01:02:03.004005006","zoned":"1970-01-01T00:00:01.5Z","grid":[[1,null],[2]],"names":{"1":"x"},"person":{"name":"A","age":3}}`)
}

func TestPeerUseAfterTarnsCommits(t *testing.T) {
	t.Parallel()
	p := startPython(t, tarnLibrary)
	location, q := p.createTable(record{optionDeletionVectors: "true"}), query.AnyWord("", "w7")
	f := &fixture{&tabletest.Table{Dir: location}}
	p.appendRows(location, 0, 700)
	f.createIndex()
	p.do(location, "index", record{"column": "n", "kind": "btree"})
	p.do(location, "delete", record{"row_ids": []int{1, 400}})
	must(DropIndex(ctx, location, allowed.CommitOptions))
	p.appendRows(location, 700, 100)
	f.createIndex()
	p.compareSearches(location, OpenOptions{}, Fast)
	p.compareRows(location, 798)
	p.do(location, "tag", record{"name": "indexed"})
	p.do(location, "append", record{"rows": []record{{"id": 900, "dt": "long name"}}}) // beside indexed rows, for the compaction

	results := flink(t, filepath.Dir(filepath.Dir(location)),
		searchCall("t", q),
		"INSERT INTO t VALUES (800, 'w1', 'from flink', 0, 'a')",
		"CALL sys.compact(`table` => 'db.t', options => 'compaction.min.file-num=2')",
		"CALL sys.expire_snapshots(`table` => 'db.t', retain_max => 1, retain_min => 1)",
		"SELECT COUNT(content) > 0 AND COUNT(*) = 800 FROM t")
	wantFlinksHits(t, location, OpenOptions{Tag: "indexed"}, q, results[0])
	wantEqual(t, results[3:], fmt.Sprintf("[[%d] [true]]", f.open().Snapshot()-1))
	wantEqual(t, slices.ContainsFunc(f.open().groups, func(g *rowGroup) bool { return g.files[0].Compacted() }), "true")
	p.compareSearches(location, OpenOptions{}, Fast)
	wantEqual(t, len(must(filepath.Glob(filepath.Join(location, "index", "full-text-*")))), fmt.Sprint(must(f.open().Indexes(ctx))[0].Files))

	// The compaction joined indexed rows with later ones, and the expiry hid which were which.
	reindexed := f.text(Fast).Coverage().Reindexed
	wantEqual(t, []any{reindexed > 0, f.createIndex().Rows - reindexed}, "[true 2]") // on top of Java's manifests
	p.appendRows(location, 801, 50)
	p.compareSearches(location, OpenOptions{}, Fast, Full)
	p.compareRows(location, 850)
	var byBTree []record
	check(json.Unmarshal(p.do(location, "read", record{"n": 6}), &byBTree))
	if len(byBTree) < 98 || must(f.open().Indexes(ctx))[1].Type != "btree" {
		t.Errorf("PyPaimon's BTree index was not kept: it gives %d rows", len(byBTree))
	}
}
