package jieba

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func cut(d *Dictionary, mode Mode, text string) []string {
	cutter := Cutter{Dictionary: d, Mode: mode}
	var bounds []int
	for at := 0; at < len(text); {
		bounds, at = cutter.Append(bounds, text, at)
	}
	var words []string
	for token := range slices.Chunk(bounds, 2) {
		words = append(words, text[token[0]:token[1]])
	}
	return words
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		name string
		mode Mode
		want string
	}{
		{"dictionary words", Exact, "南京市/长江大桥"},
		{"an unknown word", Exact, "他/来到/了/网易/杭研/大厦"},
		{"Latin in dictionary words", Exact, "买/T恤/和/C++/的/书"},
		{"numbers", Exact, "增长/3.5%/到/v2"},
		{"lone characters", Exact, "好/，/ /é/\r\n/😀"},
	} {
		if got := strings.Join(cut(NewDictionary(nil), c.mode, strings.ReplaceAll(c.want, "/", "")), "/"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSearchModesAddInnerWords(t *testing.T) {
	for mode, want := range map[Mode]string{
		Search:        "中国/科学/学院/科学院/中国科学院",
		SearchByStart: "中国科学院/中国/科学/科学院/学院",
	} {
		if got := strings.Join(cut(NewDictionary(nil), mode, "中国科学院"), "/"); got != want {
			t.Errorf("mode %d: got %s, want %s", mode, got, want)
		}
	}
}

func TestExactCutLosesNothing(t *testing.T) {
	characters := []rune("中国人民大学的了杭研円鿕鿖㐀𠀀豈aZ09.%+#&_- ，é\r\n")
	r, d := rand.New(rand.NewPCG(1, 1)), NewDictionary(nil)
	for range 5000 {
		text := make([]rune, r.IntN(20))
		for i := range text {
			text[i] = characters[r.IntN(len(characters))]
		}
		words := cut(d, Exact, string(text))
		broken := slices.ContainsFunc(words, func(word string) bool { return word == "" || !utf8.ValidString(word) })
		if broken || strings.Join(words, "") != string(text) {
			t.Fatalf("%q is cut into %q", string(text), words)
		}
	}
}

func TestEveryBuiltInWordIsFound(t *testing.T) {
	d, words := NewDictionary(nil), 0
	var word []rune
	for text := unpack(packedWords); len(text) > 0; words++ {
		shared, ending, frequency, rest := cutLine(text)
		word, text = append(word[:shared], []rune(string(ending))...), rest
		if got, want := d.weight(string(word)), uint32(d.builtIn.weightOf[frequency]); got != want || got == 0 {
			t.Fatalf("%s has weight %d, want %d", string(word), got, want)
		}
	}
	if words != 349_045 || len(d.builtIn.groups) != 1+firstCharacters {
		t.Errorf("%d words in %d groups", words, len(d.builtIn.groups))
	}
}

func TestUserWords(t *testing.T) {
	for entries, want := range map[string]string{
		"":                  "南京市/长江大桥",
		"江大桥 1":             "南京市/长江大桥",
		"江大桥 9000000 nr":    "南京市/长/江大桥",
		"南京市长江;南京市长江大桥":     "南京市长江大桥",
		"长江大桥 1":            "南京市/长江/大桥",
		"江大桥 9000000;江大桥 1": "南京市/长江大桥",
	} {
		words, err := ParseWords(strings.FieldsFunc(entries, func(r rune) bool { return r == ';' }))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(cut(NewDictionary(words), Exact, "南京市长江大桥"), "/"); got != want {
			t.Errorf("%q: got %s, want %s", entries, got, want)
		}
	}
}

func TestBadUserWordsAreRefused(t *testing.T) {
	for entry, want := range map[string]string{
		"湖仓 0":                  "the frequency",
		"湖仓 1 2":                "not 3 parts",
		"湖、仓":                   "always cuts at '、'",
		strings.Repeat("湖", 64): "at most 63 characters",
	} {
		if _, err := ParseWords([]string{entry}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", entry, err, want)
		}
	}
	if _, err := ParseWords(make([]string, maxWords+1)); err == nil || !strings.Contains(err.Error(), "above the limit") {
		t.Errorf("too many: got %v", err)
	}
}
