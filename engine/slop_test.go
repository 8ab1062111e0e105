package engine_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// Matching this phrase in this row takes many seconds.
func TestCancellingStopsASloppyPhraseInsideOneRow(t *testing.T) {
	t.Parallel()
	w := must(engine.NewWriter(engine.WriterOptions{}))
	check(w.Append(strings.Repeat("x y ", 20_000)))
	var file bytes.Buffer
	must(w.WriteTo(&file))
	r := must(engine.Open(t.Context(), bytes.NewReader(file.Bytes()), engine.ReaderOptions{}))

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	n, err := r.Count(ctx, &query.Phrase{Text: strings.Repeat("x y ", 2_000), Slop: 5}, engine.SearchOptions{})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %d, %v; want the context's error", n, err)
	}
}
