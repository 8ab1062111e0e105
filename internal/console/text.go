package console

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"
)

// Columns returns how wide a terminal shows text that is clean but for styles.
func Columns(text string) int {
	columns, inStyle := 0, false
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case inStyle || r == '\x1b':
			inStyle = r != 'm'
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case !unicode.In(r, unicode.Mn, unicode.Cf):
			columns++
		}
	}
	return columns
}

// Pad adds spaces to text until it is so many columns wide.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-Columns(text), 0))
}

// Wrap breaks, at its spaces, a text that starts indent columns in, and keeps
// it that far in. What is not a terminal gets one line.
func (s Stream) Wrap(text string, indent int) string {
	if s.Width < indent+20 {
		return text
	}
	var wrapped strings.Builder
	column := indent
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
		case column+1+Columns(word) > s.Width:
			wrapped.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += Columns(word)
	}
	return wrapped.String()
}

// Table writes rows as results, in columns under a header. Each byte of align
// is 'l' or 'r', for its column. Cells must be clean but for styles.
func (c *Console) Table(align string, header []string, rows [][]string) {
	if header != nil {
		painted := make([]string, len(header))
		for i, name := range header {
			painted[i] = c.Stdout.Paint(Bold, name)
		}
		rows = append([][]string{painted}, rows...)
	}
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Columns(cell))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = Pad(cell, widths[i]); align[i] == 'r' {
				cells[i] = Pad("", widths[i]-Columns(cell)) + cell
			}
		}
		fmt.Fprintln(c.Out, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

// Count returns "1 row" or "1,024 rows".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// Size returns "812 B" or "1.5 MB".
func Size(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }

// Duration returns "0.42 ms", "35 ms" or "2.1 s".
func Duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.2f ms", 1000*d.Seconds())
}

// List quotes names for a message, and cuts short what is very long.
func List(names []string) string {
	const most = 40
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}
