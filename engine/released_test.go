package engine_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// releasedFiles has a folder for each format version. Its files never change.
const releasedFiles = "../testdata/released"

// expected is what brute force said of a released archive's rows. It stands beside the archive.
type expected struct {
	IDs      string   // a digest of the row ids
	Stored   string   // of the stored rows, if there are any
	Terms    []string // of each field's terms, with their numbers of rows
	Searches []expectedSearch
}

type expectedSearch struct {
	Query json.RawMessage
	Count int64
	Best  []oracle.Hit // more than are asked for, since rows with close scores may swap
}

const releasedLimit = 5

func digest(value any) string {
	return fmt.Sprintf("%x", sha256.Sum256(must(json.Marshal(value))))
}

// digestTerms quotes the terms, since they need not be UTF-8.
func digestTerms(rows map[string]int) string {
	var lines []string
	for _, term := range slices.Sorted(maps.Keys(rows)) {
		lines = append(lines, fmt.Sprintf("%x %d", term, rows[term]))
	}
	return digest(lines)
}

func digestRows(rows []engine.Row) string {
	var lines []string
	for i, row := range rows {
		for _, f := range row {
			lines = append(lines, fmt.Sprintf("%d %x %x %t", i, f.Name, f.Text, f.Literal))
		}
	}
	return digest(lines)
}

func TestReleasedArchivesOpenWhole(t *testing.T) {
	t.Parallel()
	archives := must(filepath.Glob(filepath.Join(releasedFiles, "*", "archives", "*.tarn")))
	if len(archives) == 0 {
		t.Fatal("no released archive was found")
	}
	for _, path := range archives {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), releasedFiles+"/"), func(t *testing.T) {
			var want expected
			check(json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, ".tarn")+".json")), &want))
			r := open(must(os.ReadFile(path)))
			want.check(t, r)

			var merged bytes.Buffer
			must(engine.Merge(t.Context(), &merged, []engine.MergeInput{{Reader: r}}, engine.BuildOptions{}))
			t.Run("merged into today's format", func(t *testing.T) { want.check(t, open(merged.Bytes())) })
		})
	}
}

func (want expected) check(t *testing.T, r *engine.Reader) {
	ctx := t.Context()
	if err := r.Verify(ctx); err != nil {
		t.Fatal(err)
	}
	var ids []int64
	for _, id := range must(r.Matches(ctx, &query.MatchAll{}, engine.SearchOptions{})).ToArray() {
		ids = append(ids, int64(id))
	}
	if digest(ids) != want.IDs {
		t.Errorf("the %d row ids are not those that were written", len(ids))
	}
	if want.Stored != "" && digestRows(must(r.Rows(ctx, ids...))) != want.Stored {
		t.Error("the stored rows are not those that were written")
	}
	var terms []string
	for _, field := range r.Fields() {
		counts := map[string]int{}
		check(r.Terms(ctx, field, func(term string, rows int64) bool { counts[term] = int(rows); return true }))
		terms = append(terms, digestTerms(counts))
	}
	if !slices.Equal(terms, want.Terms) {
		t.Error("the terms are not those that were written")
	}
	for _, s := range want.Searches {
		q := parse(string(s.Query))
		if err := oracle.Compare(must(r.Search(ctx, q, engine.SearchOptions{Limit: releasedLimit})), s.Best, releasedLimit); err != nil {
			t.Errorf("%s: %v", s.Query, err)
		}
		if count := must(r.Count(ctx, q, engine.SearchOptions{})); count != s.Count {
			t.Errorf("%s: counts %d, want %d", s.Query, count, s.Count)
		}
	}
}
