package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A recordReader splits CSV or TSV into fields, as RFC 4180 says. Unlike
// encoding/csv, it can take the quotes that people type (5" disk; "Hi," he
// said) as text without also letting an unclosed one swallow the rows below.
// Spaces around a field are dropped, unless they are inside its quotes.
type recordReader struct {
	lines     *lineReader
	separator byte
	noQuotes  bool // a quote is text wherever it stands

	fields []string
	line   int // on which the record starts
	size   int
	stray  bool // a field starts with a quote that does not enclose it, and was taken as text
}

func newRecordReader(text *bufio.Reader, head []byte, separator byte, noQuotes bool, limit int) recordReader {
	lines := newLineReader(text, firstRecordEndsInCR(head, noQuotes), limit)
	return recordReader{lines: lines, separator: separator, noQuotes: noQuotes, line: 1}
}

// firstRecordEndsInCR looks outside quotes, since a cell's lines may end otherwise than the file's.
// A CR before a separator says nothing: awk and paste leave one when they add columns to lines in CRLF.
func firstRecordEndsInCR(head []byte, noQuotes bool) bool {
	quoted := false
	for i, b := range head {
		quoted = quoted != (b == '"' && !noQuotes)
		beforeSeparator := i+1 < len(head) && strings.IndexByte(usualSeparators, head[i+1]) >= 0
		if !quoted && (b == '\n' || b == '\r' && !beforeSeparator) {
			return firstLineEndsInCR(head[i:])
		}
	}
	return bytes.ContainsRune(head, '\r') && !bytes.ContainsRune(head, '\n')
}

const quoteAdvice = `write a quote inside a field as "", or pass --no-quotes if no field is quoted`

// next reads a record into r.fields, or returns io.EOF.
func (r *recordReader) next() error {
	rest, err := r.lines.next()
	r.fields, r.line, r.size, r.stray = r.fields[:0], r.lines.number, len(rest), false
	for err == nil {
		var field string
		if field, rest, err = r.field(strings.TrimLeft(rest, " ")); err == nil {
			r.fields = append(r.fields, field)
		}
		if rest == "" {
			break
		}
		if rest = rest[1:]; len(r.fields) == maxColumns {
			return fmt.Errorf("the row has more than %d fields", maxColumns)
		}
	}
	return err
}

// joinsWholeRows reports whether the record would be other rows, of least to most fields,
// if its quotes were text. Many programs write TSV so. Some of those rows may be short.
func (r *recordReader) joinsWholeRows(least, most int) bool {
	if least < 2 || r.lines.number == r.line && len(r.fields) >= least {
		return false
	}
	separator, rows := string(rune(r.separator)), 0
	for line := range strings.SplitSeq(strings.Join(r.fields, separator), "\n") {
		switch n := strings.Count(line, separator) + 1; {
		case n > most, n == 1 && line != "":
			return false
		case n >= least:
			rows++
		}
	}
	return rows > 1 || rows == 1 && len(r.fields) < least
}

// field takes a field from the start of text. The rest is empty, or starts
// with the separator.
func (r *recordReader) field(text string) (field, rest string, err error) {
	if strings.HasPrefix(text, `"`) && !r.noQuotes {
		first := r.lines.number
		field, rest, err = r.quoted(text[1:])
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " "), "\r")
		switch {
		case err != nil || rest == "" || rest[0] == r.separator:
			return field, rest, err
		case r.lines.number > first:
			return "", "", fmt.Errorf("a quote opens a field, but the next one, on line %d, does not end it; %s", r.lines.number, quoteAdvice)
		}
		r.stray = true
	}
	end := strings.IndexByte(text, r.separator)
	if end < 0 {
		end = len(text)
	}
	return strings.TrimRight(strings.TrimSuffix(text[:end], "\r"), " "), text[end:], nil
}

// quoted reads up to the closing quote, over as many lines as it takes.
func (r *recordReader) quoted(text string) (field, rest string, err error) {
	var earlier strings.Builder
	for {
		quote := strings.IndexByte(text, '"')
		switch {
		case quote < 0:
			earlier.WriteString(text)
			earlier.WriteByte('\n')
			text, err = r.lines.next()
			r.size += len(text) + 1
			switch {
			case errors.Is(err, io.EOF):
				return "", "", errors.New("a quote opens a field that is never closed; " + quoteAdvice)
			case err != nil:
				return "", "", err
			case r.size > r.lines.limit:
				return "", "", fmt.Errorf("%w, and a quote in it is still open", errRowTooLong(r.lines.limit))
			}
		case strings.HasPrefix(text[quote:], `""`):
			earlier.Grow(min(len(text), 1<<10))
			earlier.WriteString(text[:quote+1])
			text = text[quote+2:]
		case earlier.Len() == 0:
			return text[:quote], text[quote+1:], nil
		default:
			earlier.WriteString(text[:quote])
			return earlier.String(), text[quote+1:], nil
		}
	}
}

// filled counts the fields that are not blank.
func filled(fields []string) int {
	n := 0
	for _, field := range fields {
		if strings.TrimSpace(field) != "" {
			n++
		}
	}
	return n
}
