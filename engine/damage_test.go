package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// answers prints the hits, the stored rows and the count of q.
func answers(r *engine.Reader, q query.Query) (string, error) {
	ctx := context.Background()
	hits, err := r.Search(ctx, q, engine.SearchOptions{})
	if err != nil {
		return "", err
	}
	rows, err := r.Rows(ctx, idsOf(hits)...)
	if err != nil {
		return "", err
	}
	count, err := r.Count(ctx, q, engine.SearchOptions{})
	return fmt.Sprint(hits, rows, count), err
}

func openAndAnswer(src io.ReaderAt, opts engine.ReaderOptions, q query.Query) (string, error) {
	r, err := engine.Open(context.Background(), src, opts)
	if err != nil {
		return "", err
	}
	return answers(r, q)
}

func isDamage(err error) bool {
	return errors.Is(err, archive.ErrCorrupt) || errors.Is(err, archive.ErrFormat) || errors.Is(err, archive.ErrVersion)
}

func TestDamageGivesAnErrorOrTheRightAnswer(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	for _, c := range []*corpus{articles(random, "very sparse", 20), articles(random, "null gaps", 5000)} {
		q := query.ParseLenient(`lake "data lake" universit* colour~1 -red`, c)
		want := must(answers(c.Reader, q))
		try := func(damage string, data []byte) {
			r, err := engine.Open(t.Context(), bytes.NewReader(data), cold())
			if err == nil {
				if err := r.Verify(t.Context()); !isDamage(err) {
					t.Fatalf("%s: Verify gives %v", damage, err)
				}
				var got string
				if got, err = answers(r, q); err == nil && got != want {
					t.Fatalf("%s:\n got %s\nwant %s", damage, got, want)
				}
			}
			if err != nil && !isDamage(err) {
				t.Fatalf("%s: %v does not say that the archive is at fault", damage, err)
			}
		}
		step := 1
		if len(c.data) > 10_000 || testing.Short() {
			step = len(c.data) / trials(300)
		}
		for at := 0; at < len(c.data); at += step {
			flipped := slices.Clone(c.data)
			flipped[at] ^= 1 << random.IntN(8)
			try(fmt.Sprintf("byte %d of %d flipped", at, len(c.data)), flipped)
			try(fmt.Sprintf("cut to %d of %d bytes", at, len(c.data)), c.data[:at])
		}
	}
}

func TestOtherFilesAreNotArchives(t *testing.T) {
	for _, content := range []string{"", "x", `{"text": "not an archive, but what one is made from"}`, strings.Repeat("\x00", 1000), strings.Repeat("\xff", 1000)} {
		if _, err := engine.Open(t.Context(), strings.NewReader(content), cold()); !errors.Is(err, archive.ErrFormat) {
			t.Errorf("%.20q: got %v", content, err)
		}
	}
}

func TestMergeRefusesAShortFileBeforeReadingIt(t *testing.T) {
	data := table(nil, "lake").data
	r := open(data[:len(data)-1])
	_, err := engine.Merge(t.Context(), io.Discard, []engine.MergeInput{{Reader: r}}, engine.BuildOptions{})
	if reads := r.Stats().Reads; !errors.Is(err, archive.ErrCorrupt) || reads > 2 {
		t.Errorf("got %v after %d reads", err, reads)
	}
}
