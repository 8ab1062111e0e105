package input

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A csvReader is a CSV or TSV file being read.
type csvReader struct {
	*scan
	layout
	name    string
	records recordReader
	header  []string  // nil if there is none
	columns []*column // nil where the header is blank

	sawShort, sawLong, sawHeader bool
}

// readCSV makes a row of each record that is not blank. An empty cell is a null.
func (s *scan) readCSV(f *file, text *bufio.Reader, head []byte, format Format) error {
	layout, err := s.findLayout(head, format)
	if err != nil {
		return err
	}
	t := csvReader{scan: s, layout: layout, name: f.name}
	t.records = newRecordReader(text, head, t.separator, s.opts.NoQuotes, s.maxRow)
	s.atLines(f, func() int { return t.records.line })
	if err := t.records.lines.skipTo(t.headerLine); err != nil {
		return ignoreEOF(err)
	}
	for {
		err := t.records.next()
		switch fields := t.records.fields; {
		case err != nil:
			return ignoreEOF(err)
		case filled(fields) == 0:
			err = s.spend(t.records.size + 1)
		case format == TSV && t.records.joinsWholeRows(len(t.columns), t.width):
			return errors.New("the quotes here may be text, or may enclose a field with a tab in it; " +
				"pass --no-quotes if they are text, or --format csv if they enclose")
		case t.repeatsHeader(fields):
			t.remarkOnce(&t.sawHeader, "this line repeats the header, and is skipped, here and below")
		case t.columns != nil:
			err = t.readRecord(fields)
		default:
			if err = t.readHeader(fields); err == nil && s.opts.NoHeader {
				err = t.readRecord(fields)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (t *csvReader) readHeader(fields []string) error {
	guessed := t.opts.HeaderLine == 0 && !t.opts.NoHeader
	t.headerLine = t.records.line
	if _, err := ParseRowID(fields[0]); guessed && err == nil {
		return fmt.Errorf("this line starts with a number, so it may not be the header; pass --no-header, or --header-line %d if it is", t.headerLine)
	}
	if guessed && t.headerLine > 1 {
		t.remark("%s: the header is taken to be line %d, and what is above it is skipped", t.name, t.headerLine)
	}
	if t.opts.NoHeader {
		fields = make([]string, max(len(fields), t.width))
	} else {
		t.header = slices.Clone(fields)
	}
	t.width = max(t.width, len(fields))
	var names []string
	var places []int
	for i, name := range fields {
		blank := strings.TrimSpace(name) == ""
		// Data frames write their index first, under no name. Any other gap in
		// a header with values below it suggests that this is not the header.
		if blank && guessed && i > 0 {
			continue
		}
		if blank {
			name = "column" + strconv.Itoa(i+1)
		}
		names, places = append(names, name), append(places, i)
	}
	columns, err := t.declare(names...)
	t.columns = make([]*column, places[len(places)-1]+1)
	for i, c := range columns {
		t.columns[places[i]] = c
	}
	return err
}

// repeatsHeader finds where files were joined. Each may have begun with a
// byte-order mark, behind which a quote is text. In one column, it may be a value.
func (t *csvReader) repeatsHeader(fields []string) bool {
	return t.header != nil && len(t.columns) > 1 && slices.Equal(fields[1:], t.header[1:]) && strings.Trim(fields[0], "\ufeff\"") == t.header[0]
}

func (t *csvReader) remarkOnce(said *bool, format string, args ...any) {
	if !*said {
		*said = true
		t.remark("%s: %s", t.place(), fmt.Sprintf(format, args...))
	}
}

func (t *csvReader) readRecord(fields []string) error {
	switch {
	case len(fields) < len(t.columns):
		t.remarkOnce(&t.sawShort, "the row has %d of the %d fields; those missing, here and below, are read as empty", len(fields), len(t.columns))
	case len(fields) > t.width && t.records.stray:
		return errors.New("a field in quotes has another quote in it, and the row has too many fields; " + quoteAdvice)
	case len(fields) > t.width && filled(fields[t.width:]) == 0:
		t.remarkOnce(&t.sawLong, "the row has %d fields, not %d; those past the end, here and below, are empty, but a %q outside quotes may have shifted the others",
			len(fields), t.width, string(rune(t.separator)))
	}
	for i, field := range fields {
		if strings.TrimSpace(field) == "" {
			continue
		}
		if i >= len(t.columns) || t.columns[i] == nil {
			return fmt.Errorf("field %d (%.40q) is under no column of line %d; quote text that holds %q, or pass --header-line or --separator",
				i+1, field, t.headerLine, string(rune(t.separator)))
		}
		c := t.columns[i]
		if !c.holdsText && isText(field) {
			if err := t.sawText(c); err != nil {
				return err
			}
		}
		if c.wanted() {
			if err := t.add(c, field, false); err != nil {
				return err
			}
		}
	}
	return t.endRow(t.records.size)
}

// isText tells words from numbers, dates and amounts, however they are punctuated.
func isText(cell string) bool {
	if !strings.ContainsFunc(cell, unicode.IsLetter) {
		return false
	}
	// "Infinity" and "Nan" parse too, but may be a title and a name.
	_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return err != nil || cell != "NaN" && !strings.ContainsFunc(cell, unicode.IsDigit)
}
