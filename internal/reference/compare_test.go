//go:build peers

package reference

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

func index(t *testing.T, options map[string]string, rows []row) *engine.Reader {
	t.Helper()
	w := must(engine.NewWriter(engine.WriterOptions{Options: options}))(t)
	defer w.Close()
	for _, r := range rows {
		var fields []engine.Field
		for _, f := range r.Fields {
			fields = append(fields, engine.Field{Name: f.Name, Text: f.Text})
		}
		if err := w.AddFields(r.ID, fields...); err != nil {
			t.Fatal(err)
		}
	}
	var archive bytes.Buffer
	must(w.WriteTo(&archive))(t)
	return must(engine.Open(t.Context(), bytes.NewReader(archive.Bytes()), engine.ReaderOptions{}))(t)
}

func askTarn(t *testing.T, reader *engine.Reader, s search, limit int) []engine.Hit {
	t.Helper()
	options := engine.SearchOptions{Limit: limit}
	if s.Filter != nil {
		options.PreFilter = roaring64.New()
		must(options.PreFilter.ReadFrom(bytes.NewReader(s.Filter)))(t)
	}
	return must(reader.Search(t.Context(), must(query.ParseJSON([]byte(s.Query)))(t), options))(t)
}

// A checker says what is wrong with Tarn's answer to a search.
type checker func(*testing.T, *engine.Reader, search, answer) error

// compareSearches gives both engines the same request, whose limits must be above the number of matches.
func compareSearches(t *testing.T, r request, check checker) {
	t.Helper()
	compareAnswers(t, r, index(t, r.Options, r.Rows), askNative(t, r), check)
}

func compareAnswers(t *testing.T, r request, reader *engine.Reader, answers []answer, check checker) {
	t.Helper()
	hits, answered, differing := 0, 0, 0
	for i, want := range answers {
		if err := check(t, reader, r.Searches[i], want); err != nil {
			if differing++; differing <= 5 {
				t.Errorf("%s: %v", r.Searches[i].Query, err)
			}
		}
		hits, answered = hits+len(want.IDs), answered+min(len(want.IDs), 1)
	}
	t.Logf("%d rows, %d searches, %d hits; %d searches differ", len(r.Rows), len(r.Searches), hits, differing)
	if 3*answered <= len(r.Searches) {
		t.Errorf("only %d searches found anything", answered)
	}
}

// sameRanking checks, to within 1e-5, all the matches and then the best ten, which Tarn finds by pruning.
func sameRanking(t *testing.T, reader *engine.Reader, s search, want answer) error {
	t.Helper()
	ranking := make([]oracle.Hit, len(want.IDs))
	for i, id := range want.IDs {
		ranking[i] = oracle.Hit{RowID: id, Score: want.Scores[i]}
	}
	return errors.Join(
		oracle.Compare(askTarn(t, reader, s, s.Limit), ranking, s.Limit),
		oracle.Compare(askTarn(t, reader, s, 10), ranking, 10),
	)
}

// sameRows checks the matches, whatever their scores.
func sameRows(t *testing.T, reader *engine.Reader, s search, want answer) error {
	t.Helper()
	disagreed := roaring64.New()
	for _, id := range want.IDs {
		disagreed.Add(uint64(id))
	}
	for _, hit := range askTarn(t, reader, s, s.Limit) {
		disagreed.Flip(uint64(hit.RowID), uint64(hit.RowID)+1)
	}
	if !disagreed.IsEmpty() {
		return fmt.Errorf("only one engine finds the rows %.100s", disagreed)
	}
	return nil
}
