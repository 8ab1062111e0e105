package highlight

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis   = "…"
	boldYellow = "\x1b[1;33m"
	resetColor = "\x1b[0m"
)

// HTML renders the snippet as the content of an element, with the text escaped, each
// match in a mark element, and an ellipsis where text was left out.
func (s Snippet) HTML() string {
	return s.render("<mark>", "</mark>", func(text string) string {
		return html.EscapeString(strings.ToValidUTF8(text, string(utf8.RuneError)))
	})
}

// Terminal renders the snippet as one line of [Printable] text, with each run of white
// space as one space and an ellipsis where text was left out. With color, matches are
// bold and yellow.
func (s Snippet) Terminal(color bool) string {
	var before, after string
	if color {
		before, after = boldYellow, resetColor
	}
	return strings.Join(strings.Fields(s.render(before, after, Printable)), " ")
}

// Printable returns text that a terminal shows and does not obey. White space becomes
// spaces. Control characters, which start every escape sequence, invalid bytes, and the
// characters that reorder a line become U+FFFD.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), reorders(r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// reorders reports whether r opens or closes a bidirectional embedding, override or isolate.
func reorders(r rune) bool {
	return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

func (s Snippet) render(before, after string, escape func(string) string) string {
	var out strings.Builder
	if s.CutBefore {
		out.WriteString(ellipsis)
	}
	at := 0
	for _, span := range Whole(s.Text, s.Spans).Spans {
		out.WriteString(escape(s.Text[at:span.Start]))
		out.WriteString(before)
		out.WriteString(escape(s.Text[span.Start:span.End]))
		out.WriteString(after)
		at = span.End
	}
	out.WriteString(escape(s.Text[at:]))
	if s.CutAfter {
		out.WriteString(ellipsis)
	}
	return out.String()
}
