package ftindex_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/ftindex"
	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

var plain = fixture.Spec{Fields: []string{"text"}, Tokenizer: "default"}

func randomRows(spec fixture.Spec, layout string, n int) []oracle.Row {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	words := slices.Clone(oracle.English)
	for i := range n {
		words = append(words, fmt.Sprint(i))
	}
	shape := oracle.Shape{Fields: spec.Fields[:min(len(spec.Fields), 2)], Words: words, Separator: " ", MaxWords: 60}
	return oracle.RandomRows(random, oracle.RandomIDs(random, layout, n), shape)
}

func textRows(texts ...string) (rows []oracle.Row) {
	for i, text := range texts {
		rows = append(rows, oracle.Row{ID: int64(i), Values: []oracle.Value{{Field: "text", Text: text}}})
	}
	return rows
}

func convert(t *testing.T, data []byte) ([]byte, error) {
	var out bytes.Buffer
	_, err := engine.Convert(t.Context(), &out, bytes.NewReader(data), engine.BuildOptions{})
	return out.Bytes(), err
}

func open(t *testing.T, data []byte) (*engine.Reader, error) {
	return engine.Open(t.Context(), bytes.NewReader(data), engine.ReaderOptions{Cache: archive.NewCache(16 << 20)})
}

// written returns the archive that indexing the rows gives.
func written(t *testing.T, spec fixture.Spec, rows []oracle.Row) []byte {
	t.Helper()
	w, err := engine.NewWriter(engine.WriterOptions{Options: spec.Options()})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		var fields []engine.Field
		for _, v := range row.Values {
			fields = append(fields, engine.Field{Name: v.Field, Text: v.Text})
		}
		err = errors.Join(err, w.AddFields(row.ID, fields...))
	}
	var out bytes.Buffer
	if _, writeErr := w.WriteTo(&out); err != nil || writeErr != nil {
		t.Fatal(err, writeErr)
	}
	return out.Bytes()
}

func TestConvertingEqualsIndexingTheRows(t *testing.T) {
	specs := []fixture.Spec{
		plain,
		{Fields: []string{"title", "body", "unused"}, Tokenizer: "whitespace"},
		{Fields: []string{"body"}, Tokenizer: "default", NoPositions: true},
		{Fields: []string{"text"}, Tokenizer: "raw"}, // has the empty term
	}
	for _, layout := range oracle.IDLayouts {
		for _, spec := range specs {
			t.Run(fmt.Sprint(layout, spec), func(t *testing.T) {
				t.Parallel()
				rows := randomRows(spec, layout, 1400)
				want := written(t, spec, rows)
				for _, segments := range [][][]oracle.Row{{rows}, {rows[1100:], rows[:1099], rows[1099:1100]}} {
					if got, err := convert(t, fixture.New(spec, segments...).Pack()); err != nil || !bytes.Equal(got, want) {
						t.Errorf("%d segments: the archives differ: %v", len(segments), err)
					}
				}
			})
		}
	}
}

func TestAnIndexOfNoRows(t *testing.T) {
	if got, err := convert(t, fixture.New(plain).Pack()); err != nil || !bytes.Equal(got, written(t, plain, nil)) {
		t.Errorf("the archives differ: %v", err)
	}
}

func TestAPhraseOfGramsIsAsFrequentAsItsRarestGram(t *testing.T) {
	rows := textRows("abcd abcd bcd", "bcd abc", "abc")
	rows[2].Values = append(rows[2].Values, oracle.Value{Field: "text", Text: "bcd"})
	r, err := open(t, fixture.New(fixture.Spec{Fields: plain.Fields, Tokenizer: "ngram"}, rows).Pack())
	if err != nil {
		t.Fatal(err)
	}
	score := func(q query.Query) map[int64]float32 {
		hits, err := r.Search(t.Context(), q, engine.SearchOptions{})
		if err != nil {
			t.Fatal(err)
		}
		scores := map[int64]float32{}
		for _, hit := range hits {
			scores[hit.RowID] = hit.Score
		}
		return scores
	}
	// Both grams are in every row, so the phrase has twice the weight of either.
	want := score(&query.Match{Text: "abc", Boost: 2})
	delete(want, 2) // its grams are in different values
	if got := score(&query.Phrase{Text: "abcd"}); len(got) != 2 || !maps.EqualFunc(got, want, oracle.Close) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	sound := fixture.New(plain, textRows("a lake", "a tarn")).Pack()
	edit := func(from, to string) []byte { return bytes.Replace(sound, []byte(from), []byte(to), 1) }
	for name, c := range map[string]struct {
		data []byte
		is   error
		says string
	}{
		"another Tantivy":     {edit("v0.26.1", "v0.27.0"), archive.ErrVersion, "v0.27.0"},
		"and its new options": {bytes.Replace(edit("v0.26.1", "v0.27.0"), []byte("stem"), []byte("stop"), 1), archive.ErrVersion, "v0.27.0"},
		"another envelope":    {edit("01\x00\x00\x00\x01", "01\x00\x00\x00\x02"), archive.ErrVersion, "format 2"},
		"an unknown option":   {edit(`"stem"`, `"stop"`), archive.ErrCorrupt, "stop"},
		"a missing row":       {edit(`"max_doc":2`, `"max_doc":1`), archive.ErrCorrupt, "counts 1 rows"},
		"deletions":           {edit(`"deletes":null`, `"deletes":{  }`), archive.ErrCorrupt, "segment"},
		"a bad checksum":      {edit("\x02qwB", "\x02qwC"), archive.ErrCorrupt, `.fast" fails its checksum`},
		"a short file":        {sound[:len(sound)-1], archive.ErrCorrupt, "ends before"},
	} {
		if _, err := open(t, c.data); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want %v with %q", name, err, c.is, c.says)
		}
	}

	twice := textRows("a", "b", "c")
	twice[2].ID = 0
	if _, err := open(t, fixture.New(plain, twice).Pack()); !errors.As(err, new(*engine.DuplicateRowError)) {
		t.Errorf("an id that is used twice: got %v", err)
	}
	swollen := fixture.New(plain, textRows("lake"))
	swollen.Segments[0][".idx"][4] = 1 // 2^32 more tokens
	if _, err := open(t, swollen.Pack()); !errors.Is(err, ftindex.ErrTooLarge) {
		t.Errorf("billions of tokens in a few bytes: got %v", err)
	}
}

// The files are changed before they get their checksums, so the decoders meet the damage.
func TestMalformedFilesGiveAnErrorOrASoundArchive(t *testing.T) {
	texts := append(slices.Repeat([]string{"aaaa", "", "aaa"}, 200), "tarn tarns by a lake", "0 1 2 3 4 5 6 7 8 9")
	for _, spec := range []fixture.Spec{plain, {Fields: plain.Fields, Tokenizer: "ngram"}, {Fields: plain.Fields, Tokenizer: "raw", NoPositions: true}} {
		t.Run(spec.Tokenizer, func(t *testing.T) {
			t.Parallel()
			random, index, refused := rand.New(rand.NewPCG(5, 6)), fixture.New(spec, textRows(texts...)), 0
			const tries = 300
			for range tries {
				data := index.Segments[0][[]string{".fast", ".fieldnorm", ".idx", ".pos", ".term", ".term"}[random.IntN(6)]]
				at := []int{random.IntN(len(data)), len(data) - 1 - random.IntN(min(len(data), 40))}[random.IntN(2)]
				saved := data[at]
				data[at] = []byte{0, 0xff, saved ^ 1<<random.IntN(8)}[random.IntN(3)]
				if r, err := open(t, index.Pack()); err != nil {
					refused++
				} else if err := r.Verify(t.Context()); err != nil {
					t.Errorf("%#x in place of %#x at byte %d of %d: %v", data[at], saved, at, len(data), err)
				}
				data[at] = saved
			}
			if refused < tries/10 {
				t.Errorf("only %d changes were refused", refused)
			}
		})
	}
}
