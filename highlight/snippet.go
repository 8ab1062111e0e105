// Package highlight shows where a text matched a search. It picks the part of the
// text worth showing, and renders it so that the text stays text: it cannot add
// markup to a page or drive a terminal.
package highlight

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Snippet is a part of a text, with its matches.
type Snippet struct {
	Text string
	// Spans are the matches, as offsets in Text. They ascend and do not touch.
	Spans []Span
	// Offset is where Text starts in the whole text.
	Offset int
	// CutBefore and CutAfter say on which sides text was left out.
	CutBefore, CutAfter bool
}

// Whole returns all of text as a snippet. The spans may come in any order, overlap,
// split a character or reach outside the text.
func Whole(text string, spans []Span) Snippet {
	sorted := slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := sorted[:0]
	for _, span := range sorted {
		start, end := max(span.Start, 0), min(span.End, len(text))
		if start >= end {
			continue
		}
		start, end = characterAt(text, start).Start, characterAt(text, end-1).End
		if last := len(merged) - 1; last >= 0 && start <= merged[last].End {
			merged[last].End = max(merged[last].End, end)
		} else {
			merged = append(merged, Span{start, end})
		}
	}
	return Snippet{Text: text, Spans: merged}
}

// Best returns the part of text, of at most width characters, that shows the most
// different matches, then the most matches, then comes first. With no matches that is
// the start of the text. It cuts between words where the text has spaces.
func Best(text string, spans []Span, width int) Snippet {
	whole := Whole(text, spans)
	width = max(width, 0)
	if forward(text, 0, width) == len(text) {
		return whole
	}
	core := whole.richest(width)
	core.End = min(core.End, forward(text, core.Start, width))

	// A third of the room goes before the matches, and more if the text ends early.
	room := width - utf8.RuneCountInString(text[core.Start:core.End])
	end := forward(text, backward(text, core.Start, room/3), width)
	start := backward(text, end, width)
	return whole.slice(wordStart(text, start, core.Start), wordEnd(text, core.End, end))
}

// richest returns the extent of the best run of spans that fits in width characters.
// A single span may exceed that.
func (s Snippet) richest(width int) Span {
	columns := s.inCharacters()
	word := func(i int) string { return strings.ToLower(s.Text[s.Spans[i].Start:s.Spans[i].End]) }
	var best Span
	var bestWords, bestSpans, first int
	words := map[string]int{}
	for last := range s.Spans {
		words[word(last)]++
		for ; first < last && columns[last].End-columns[first].Start > width; first++ {
			leaving := word(first)
			if words[leaving]--; words[leaving] == 0 {
				delete(words, leaving)
			}
		}
		if n := last - first + 1; cmp.Or(len(words)-bestWords, n-bestSpans) > 0 {
			best, bestWords, bestSpans = Span{s.Spans[first].Start, s.Spans[last].End}, len(words), n
		}
	}
	return best
}

// inCharacters returns the spans with offsets that count characters.
func (s Snippet) inCharacters() []Span {
	columns := make([]Span, len(s.Spans))
	var at, column int
	for i, span := range s.Spans {
		start := column + utf8.RuneCountInString(s.Text[at:span.Start])
		at, column = span.End, start+utf8.RuneCountInString(s.Text[span.Start:span.End])
		columns[i] = Span{start, column}
	}
	return columns
}

func (s Snippet) slice(start, end int) Snippet {
	part := Snippet{Text: s.Text[start:end], Offset: start, CutBefore: start > 0, CutAfter: end < len(s.Text)}
	for _, span := range s.Spans {
		if from, to := max(span.Start, start), min(span.End, end); from < to {
			part.Spans = append(part.Spans, Span{from - start, to - start})
		}
	}
	return part
}

// longestWord is how many bytes a cut gives up to fall between words. A longer run
// without a space is likely to be in a script that has none.
const longestWord = 40

// wordStart moves a cut at start forward to the start of a word, if one begins by limit.
func wordStart(text string, start, limit int) int {
	if start == 0 {
		return 0
	}
	before := backward(text, start, 1)
	if i := strings.IndexFunc(text[before:limit], unicode.IsSpace); i >= 0 && i <= longestWord {
		return limit - len(strings.TrimLeftFunc(text[before+i:limit], unicode.IsSpace))
	}
	return start
}

// wordEnd moves a cut at end back to the end of a word, if one ends at or after limit.
func wordEnd(text string, limit, end int) int {
	if end == len(text) {
		return end
	}
	i := strings.LastIndexFunc(text[limit:forward(text, end, 1)], unicode.IsSpace)
	if i >= 0 && end-(limit+i) <= longestWord {
		return limit + len(strings.TrimRightFunc(text[limit:limit+i], unicode.IsSpace))
	}
	return end
}

// forward returns the offset n characters after at, or the end of text.
func forward(text string, at, n int) int {
	for ; n > 0 && at < len(text); n-- {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

// backward returns the offset n characters before at, or 0.
func backward(text string, at, n int) int {
	for ; n > 0 && at > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return at
}

// characterAt returns the character that holds byte i. An invalid byte is a character.
func characterAt(text string, i int) Span {
	for start := max(i-utf8.UTFMax+1, 0); start < i; start++ {
		if end := forward(text, start, 1); end > i {
			return Span{start, end}
		}
	}
	return Span{i, forward(text, i, 1)}
}
