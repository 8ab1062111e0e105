package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

func level(files []engine.SourceFile, texts ...string) engine.Level {
	data := table(nil, texts...).data
	return engine.Level{Name: "level", Files: files, Open: func(context.Context) (io.ReaderAt, error) { return bytes.NewReader(data), nil }}
}

func TestLevelHitsAreFilesAndPositions(t *testing.T) {
	levels := []engine.Level{
		level([]engine.SourceFile{{Name: "a", Rows: 2}, {Name: "empty"}, {Name: "b", Rows: 3, Deleted: roaring64.BitmapOf(1)}}, "y", "x", "x", "x", "x"),
		level(nil),
		level([]engine.SourceFile{{Name: "c", Rows: 1, Deleted: roaring64.BitmapOf(0)}, {Name: "d", Rows: 1}}, "x x", "x x"),
	}
	var got []string
	for _, hit := range must(engine.SearchLevels(t.Context(), levels, query.AnyWord("", "x"), engine.SearchOptions{}, engine.ShardOptions{SharedStatistics: true})) {
		got = append(got, fmt.Sprint(hit.Level, "/", hit.File, "/", hit.Position))
	}
	if want := []string{"2/d/0", "0/a/1", "0/b/0", "0/b/2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLevelHasToFitItsFiles(t *testing.T) {
	for want, file := range map[string]engine.SourceFile{
		"not within 0 to 0":     {Rows: 1},
		"cannot have -1 rows":   {Rows: -1},
		"position 2 is deleted": {Rows: 2, Deleted: roaring64.BitmapOf(2)},
	} {
		levels := []engine.Level{level([]engine.SourceFile{file}, "x", "x")}
		_, err := engine.SearchLevels(t.Context(), levels, &query.MatchAll{}, engine.SearchOptions{}, engine.ShardOptions{})
		wantError(t, err, want)
	}
}
