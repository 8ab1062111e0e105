package highlight_test

import (
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tarn/tarn/highlight"
)

// marked reads a text whose matches stand in square brackets.
func marked(source string) (text string, spans []highlight.Span) {
	for part := range strings.SplitSeq(source, "]") {
		plain, match, found := strings.Cut(part, "[")
		text += plain + match
		if found {
			spans = append(spans, highlight.Span{Start: len(text) - len(match), End: len(text)})
		}
	}
	return text, spans
}

func TestBestSnippet(t *testing.T) {
	brackets := strings.NewReplacer("<mark>", "[", "</mark>", "]")
	for _, c := range []struct {
		name, text string
		width      int
		want       string
	}{
		{"short text is whole", "a [lake] here", 11, "a [lake] here"},
		{"no match shows the start", "one two three four", 10, "one two…"},
		{"a cut at the end of a word keeps it", "one two three four", 13, "one two three…"},
		{"different words beat repeats", "[a] [A] [a] one two three four [a] [b] five six", 10, "…[a] [b] five…"},
		{"more matches beat fewer", "[a] one two three four [a] [a] five six", 10, "…[a] [a] five…"},
		{"the first of equals", "[a] one two three four [a]", 8, "[a] one…"},
		{"room at the end goes to the start", "one two three four five [six]", 14, "…four five [six]"},
		{"a match wider than the snippet", "one [abcdefghij] two", 4, "…[abcd]…"},
		{"text without spaces", "一二三四五六[七八]九十百千万亿", 8, "…五六[七八]九十百千…"},
		{"no room", "one [two]", 0, "……"},
	} {
		text, spans := marked(c.text)
		if got := brackets.Replace(highlight.Best(text, spans, c.width).HTML()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSpansAreSortedJoinedAndKeptInsideTheText(t *testing.T) {
	spans := []highlight.Span{{8, 99}, {1, 2}, {-5, 1}, {5, 6}, {3, 3}, {7, 2}}
	got := highlight.Whole("abc é xyz", spans).HTML()
	if want := "<mark>ab</mark>c <mark>é</mark> x<mark>yz</mark>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if spans[0].Start != 8 {
		t.Error("the caller's spans were changed")
	}
}

func TestTerminalColorsMatchesAndDisarmsEscapes(t *testing.T) {
	text, spans := marked("a\r\n\t[la\x1bke] \x1bc\u009b2J\x9b\a\u202e")
	got := highlight.Whole(text, spans).Terminal(true)
	if want := "a \x1b[1;33mla�ke\x1b[0m �c�2J���"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyTextAndSpansRenderSafely(t *testing.T) {
	pieces := []string{"lake", " ", "  ", "\n", "<b>", "&", `"`, "'", "湖", "é", "😀", "\x1b[2J", "\x00", "\u0085", "\xff", "\xe6\xb9", "\x9b"}
	unmark := strings.NewReplacer("<mark>", "", "</mark>", "", "…", "")
	uncolor := strings.NewReplacer("\x1b[1;33m", "", "\x1b[0m", "")
	random := rand.New(rand.NewPCG(1, 0))
	for range 20000 {
		var text string
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		spans := make([]highlight.Span, random.IntN(5))
		for i := range spans {
			start := random.IntN(len(text)+4) - 2
			spans[i] = highlight.Span{Start: start, End: start + random.IntN(9) - 1}
		}
		width := random.IntN(40)
		s := highlight.Best(text, spans, width)
		page, line := unmark.Replace(s.HTML()), uncolor.Replace(s.Terminal(true))
		for fault, found := range map[string]bool{
			"is not at its offset":     !strings.HasPrefix(text[s.Offset:], s.Text),
			"is too wide":              utf8.RuneCountInString(s.Text) > width,
			"splits a character":       utf8.ValidString(text) && !utf8.ValidString(s.Text),
			"shows no match":           width > 0 && len(s.Spans) == 0 && len(highlight.Whole(text, spans).Spans) > 0,
			"adds markup":              strings.ContainsAny(page, `<>"'`),
			"changes the text":         utf8.ValidString(text) && html.UnescapeString(page) != s.Text,
			"renders invalid UTF-8":    !utf8.ValidString(page) || !utf8.ValidString(line),
			"keeps control characters": strings.ContainsFunc(line, unicode.IsControl),
		} {
			if found {
				t.Fatalf("Best(%q, %v, %d) = %+v, which %s", text, spans, width, s, fault)
			}
		}
	}
}
