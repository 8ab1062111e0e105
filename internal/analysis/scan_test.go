package analysis

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// fragments are chosen to reach every path: key sizes, case, composition, bad bytes, each tokenizer's separators.
var fragments = strings.Split("the|The|being|willing|lakes|Lake|lake|running|abcdefgh|ABCDEFGHIJKL|abcdefghijklm|"+
	"internationalization|x|Y|I|J|7|3.5%|é|É|e\u0301|\u0301|\u0307|\u030c|\u0338|\u0345|İ|ß|ss|ｘ|K|ΟΔΟΣ|οδος|für|Москва|"+
	"中华人民共和国|北京|杭研|T恤|湖仓|한|\u1112\u1161|𠀀|😀|’|—|，|\u00a0|\xff|\xe4\xb8|\x00|@|[|`|{|/|:|=|'|\r\n|\v", "|")

func randomText(r *rand.Rand) string {
	var text strings.Builder
	spaces := r.Float64()
	for range r.IntN(1 << r.IntN(11)) {
		switch r.IntN(20) {
		case 0:
			text.WriteString(strings.Repeat(fragments[r.IntN(len(fragments))], r.IntN(40)))
		case 1, 2, 3:
			text.WriteByte(byte(r.IntN(128)))
		default:
			text.WriteString(fragments[r.IntN(len(fragments))])
		}
		if r.Float64() < spaces {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

// A scanned is what an index takes from one value.
type scanned struct {
	Terms     []string
	Positions []int
	Length    int
}

func (s *scanned) add(term string, position int) {
	s.Terms, s.Positions = append(s.Terms, term), append(s.Positions, position)
}

// scanValue scans text into a stream that already holds something, which must stay as it is.
func scanValue(t *testing.T, v *Vocabulary, text string) (got scanned) {
	t.Helper()
	s := Stream{Terms: []uint32{0}, Positions: []uint32{9}}
	got.Length = v.Scan(&s, text)
	if s.Terms[0] != 0 || s.Positions[0] != 9 || len(s.Terms) > 1 && s.Terms[len(s.Terms)-1] == 0 {
		t.Fatalf("%q: the stream is %v", text, s)
	}
	for i, term := range s.Terms[1:] {
		if !v.analyzer.Ordinal() {
			got.add(string(v.Term(term)), int(s.Positions[1+i]))
		} else if term != 0 {
			got.add(string(v.Term(term)), i)
		}
	}
	return got
}

func checkScanEqualsTokens(t *testing.T, a *Analyzer, texts []string) {
	t.Helper()
	v := a.NewVocabulary(NewScratch())
	wantTerms, wantWritten, gotWritten := map[string]bool{}, map[[2]string]bool{}, map[[2]string]bool{}
	for _, text := range texts {
		var want scanned
		tokens := tokensOf(a, text)
		for _, token := range tokens {
			if token.Counted {
				want.Length++
			}
			if token.Dropped == Kept {
				want.add(token.Term, token.Position)
				wantTerms[token.Term] = true
				if a.Stems() {
					wantWritten[[2]string{token.Written, token.Term}] = true
				}
			}
		}
		if got := scanValue(t, v, text); !reflect.DeepEqual(got, want) {
			t.Fatalf("%.500q:\n got %.500v\nwant %.500v", text, got, want)
		}
		limit := a.MaxTokens(len(text))
		if n := len(tokens); n > limit || n > 0 && tokens[n-1].Position >= limit || !slices.IsSorted(want.Positions) {
			t.Fatalf("%.500q: %d tokens at %v, with a limit of %d", text, n, want.Positions, limit)
		}
		v.TakeWritten(func(written []byte, term uint32) { gotWritten[[2]string{string(written), string(v.Term(term))}] = true })
	}
	if v.Len() != len(wantTerms) {
		t.Errorf("%d term numbers for %d terms", v.Len(), len(wantTerms))
	}
	if !maps.Equal(gotWritten, wantWritten) {
		t.Errorf("got %d words as written, want %d", len(gotWritten), len(wantWritten))
	}
}

func TestScanEqualsTokens(t *testing.T) {
	tokenizers := []string{
		"default", "whitespace", "raw", "ngram", "ngram ngram.min-gram=1 ngram.max-gram=5",
		"ngram ngram.max-gram=20 ngram.prefix-only=true", "jieba", "jieba jieba.search-mode=false",
		"jieba jieba.ordinal-position=false jieba.user-words=湖仓;x杭研",
	}
	filters := []string{
		"", plain, "lower-case=false", "max-token-length=5", "max-token-length=1000 ascii-folding=false",
		"stem=true remove-stop-words=true language=german stop-words=lake", "stem=true language=greek",
	}
	for i, tokenizer := range tokenizers {
		for j, filter := range filters {
			spec := "tokenizer=" + tokenizer + " " + filter
			t.Run(spec, func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(uint64(i), uint64(j)))
				texts := make([]string, 30)
				for i := range texts {
					texts[i] = randomText(r)
				}
				checkScanEqualsTokens(t, analyzerFor(t, spec), texts)
			})
		}
	}
}

func TestScanOfLargeTexts(t *testing.T) {
	texts := []string{
		strings.Repeat("a b ", 2*wordsAtOnce) + strings.Repeat("x", MaxTermBytes) + " " + strings.Repeat("w", MaxTermBytes+1),
		strings.Repeat("ｘ", MaxTermBytes) + " " + strings.Repeat("z", largeText) + " lakes",
		"after the scratch memory has gone",
	}
	for _, tokenizer := range []string{"default", "whitespace", "raw", "jieba"} {
		checkScanEqualsTokens(t, analyzerFor(t, "max-token-length=9999999 tokenizer="+tokenizer), texts)
	}
}

func TestBatchesOfGramsDoNotGrowWithTheText(t *testing.T) {
	v := analyzerFor(t, "tokenizer=ngram ngram.min-gram=1 ngram.max-gram=7").NewVocabulary(NewScratch())
	if v.Scan(new(Stream), strings.Repeat("x", 10_000)); cap(v.batch.bounds) > 8*wordsAtOnce {
		t.Errorf("a batch has room for %d bounds", cap(v.batch.bounds))
	}
}

func TestScanCountsOverLongBytes(t *testing.T) {
	var s Stream
	v := analyzerFor(t, "max-token-length=6").NewVocabulary(NewScratch())
	v.Scan(&s, "short longer 数据湖，longer")
	if want := int64(len("longer数据湖longer")); s.TooLong != want {
		t.Errorf("got %d, want %d", s.TooLong, want)
	}
}

func TestMarkRunsEqualsItsGoTwin(t *testing.T) {
	r := rand.NewChaCha8([32]byte{})
	for _, caseLanes := range []uint64{0, highBits} {
		for _, blocks := range []int{0, 1, 2, 100} {
			keys := make([]byte, blocks*blockBytes+1)
			_, _ = r.Read(keys)
			wantKeys, runs, wantRuns := slices.Clone(keys), make([]uint64, blocks), make([]uint64, blocks)
			markRuns(runs, keys, caseLanes)
			markRunsGo(wantRuns, wantKeys, caseLanes)
			if !slices.Equal(keys, wantKeys) || !slices.Equal(runs, wantRuns) {
				t.Errorf("%d blocks, lanes %x: got %x and %q, want %x and %q", blocks, caseLanes, runs, keys, wantRuns, wantKeys)
			}
		}
	}
}
