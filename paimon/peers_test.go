//go:build peers

package paimon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// .ci/tables installs and builds what these name.
var (
	root        = must(filepath.Abs(".."))
	tarnLibrary = filepath.Join(root, "bin/libpaimon_ftindex_ffi.so")
)

// A python is a running PyPaimon.
type python struct {
	t        *testing.T
	requests io.Writer
	answers  *json.Decoder
}

// startPython uses a full-text library or, if that is empty, Paimon's own.
func startPython(t *testing.T, library string) *python {
	cmd := exec.Command(filepath.Join(root, "build/clients/venv/bin/python"), "peers/table_peer.py")
	cmd.Env, cmd.Stderr = append(os.Environ(), "PAIMON_FTINDEX_LIB_PATH="+library), os.Stderr
	requests := must(cmd.StdinPipe())
	p := &python{t, requests, json.NewDecoder(must(cmd.StdoutPipe()))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer func() { check(errors.Join(requests.Close(), cmd.Wait())) }()
		// A wrong path silently loads Paimon's own library.
		if loaded := string(p.do("a/b/c", "libraries", record{})); strings.Contains(loaded, tarnLibrary) != (library != "") {
			t.Errorf("PyPaimon loaded %s", loaded)
		}
	})
	return p
}

func (p *python) do(table, action string, arguments record) json.RawMessage {
	p.t.Helper()
	arguments["table"], arguments["do"] = table, action
	check(json.NewEncoder(p.requests).Encode(arguments))
	var answer struct {
		Result json.RawMessage
		Error  string
	}
	if err := p.answers.Decode(&answer); err != nil || answer.Error != "" {
		p.t.Fatal(action, err, answer.Error)
	}
	return answer.Result
}

// A foundRow is a hit as both sides can give it. Its row has no nulls.
type foundRow struct {
	Score float64
	Row   record
}

func (p *python) hits(table, action string, arguments record) (found []foundRow) {
	p.t.Helper()
	check(json.Unmarshal(p.do(table, action, arguments), &found))
	for _, hit := range found {
		dropNulls(hit.Row)
	}
	slices.SortStableFunc(found, func(a, b foundRow) int { return cmp.Compare(b.Score, a.Score) })
	return found
}

func dropNulls(row record) {
	maps.DeleteFunc(row, func(_ string, value any) bool { return value == nil })
}

func foundRows(table *Table, hits []engine.Hit) []foundRow {
	columns := must(table.Projection())
	if table.HasRowIDs() {
		columns = append(columns, RowIDColumn)
	}
	found := make([]foundRow, len(hits))
	for i, row := range must(table.Rows(ctx, hits, columns...)) {
		found[i].Score = float64(hits[i].Score)
		check(json.Unmarshal(must(json.Marshal(row)), &found[i].Row))
	}
	return found
}

// wantSameHits lets rows swap only where their scores are within rounding of each other.
func wantSameHits(t *testing.T, what string, got, want []foundRow, limit int) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*math.Abs(b)+1e-6 }
	if len(got) != len(want) {
		t.Fatalf("%s: %d hits, want %d", what, len(got), len(want))
	}
	scores := map[string]float64{}
	for _, hit := range want {
		scores[fmt.Sprint(hit.Row)] = hit.Score
	}
	for i, hit := range got {
		score, found := scores[fmt.Sprint(hit.Row)]
		if !found && len(want) == limit {
			score = want[limit-1].Score
		}
		if !near(hit.Score, want[i].Score) || !near(hit.Score, score) {
			t.Fatalf("%s, hit %d:\n got %v\nwant %v", what, i, hit, want[i])
		}
	}
}

func randomQuery(random *rand.Rand) query.Query {
	return []query.Query{
		query.AnyWord("", randomWords(random, 3)), query.AllWords("", randomWords(random, 2)), query.ExactPhrase("", randomWords(random, 2)),
	}[random.IntN(3)]
}

// compareSearches runs random searches on both sides, with and without a partition filter.
func (p *python) compareSearches(location string, opts OpenOptions, modes ...Mode) {
	p.t.Helper()
	random, total := rand.New(rand.NewPCG(7, 8)), 0
	for _, mode := range modes {
		for i := range 8 {
			q, limit, dt := randomQuery(random), []int{10, 5000}[i%2], []string{"", "", "a"}[i%3]
			if opts.Partitions = nil; dt != "" {
				opts.Partitions = []map[string]string{{"dt": dt}}
			}
			options := record{"full-text-index.search-mode": mode}
			if opts.Tag != "" {
				options["scan.tag-name"] = opts.Tag
			}
			text := string(must(q.MarshalJSON()))
			want := p.hits(location, "search", record{"query": text, "limit": limit, "dt": dt, "options": options})
			table := must(Open(ctx, location, opts))
			hits := must(must(table.Text(ctx, TextOptions{Column: "content", Mode: mode})).Search(ctx, q, engine.SearchOptions{Limit: limit}))
			wantSameHits(p.t, fmt.Sprint(mode, " ", dt, " ", text), foundRows(table, hits), want, limit)
			total += len(want)
		}
	}
	if total == 0 {
		p.t.Error("nothing was found")
	}
}

// compareRows reads the whole table on both sides.
func (p *python) compareRows(location string, count int) {
	p.t.Helper()
	var theirs, ours []record
	check(json.Unmarshal(p.do(location, "read", record{}), &theirs))
	check(json.Unmarshal([]byte("["+strings.ReplaceAll(dump(p.t, must(Open(ctx, location, OpenOptions{}))), "\n", ",")+"]"), &ours))
	sorted := func(rows []record) (texts []string) {
		for _, row := range rows {
			dropNulls(row)
			texts = append(texts, fmt.Sprint(row))
		}
		return slices.Sorted(slices.Values(texts))
	}
	if !slices.Equal(sorted(ours), sorted(theirs)) || len(ours) != count {
		p.t.Errorf("Tarn's %d rows differ from PyPaimon's %d, or are not %d", len(ours), len(theirs), count)
	}
}

// appendRows adds seeded rows to the partitions "a" and "long name".
func (p *python) appendRows(location string, first, n int) {
	random := rand.New(rand.NewPCG(uint64(first), 9))
	var rows []record
	for i, text := range randomTexts(random, n) {
		title := randomWords(random, 3)
		row := record{"id": first + i, "title": title, "heading": title, "n": i % 7, "dt": []string{"a", "a", "long name"}[random.IntN(3)]}
		if text != "" {
			row["content"] = text
		}
		rows = append(rows, row)
	}
	p.do(location, "append", record{"rows": rows})
}

func (p *python) createTable(options record) (location string) {
	location = filepath.Join(p.t.TempDir(), "db.db", "t")
	maps.Copy(options, record{optionRowTracking: "true", optionDataEvolution: "true", optionRowsPerShard: "300"})
	p.do(location, "create", record{"partition_keys": []string{"dt"}, "options": options})
	return location
}

// flink runs statements with Tarn's plug-in, and returns the first column of each one's result.
func flink(t *testing.T, warehouse string, statements ...string) [][]string {
	path := filepath.Join(root, "bin/tarn-paimon.jar") + ":" + strings.TrimSpace(string(must(os.ReadFile(filepath.Join(root, "build/clients/classpath")))))
	cmd := exec.Command("java", append([]string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path, filepath.Join(root, "java/checks/Flink.java"), warehouse}, statements...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, out, &log)
	}
	results := make([][]string, len(statements))
	for line := range strings.Lines(string(out)) {
		var i int
		var value string
		must(fmt.Sscan(line, &i, &value))
		results[i] = append(results[i], value)
	}
	return results
}
