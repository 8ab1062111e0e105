package input

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A csvReader is a CSV or TSV file being read.
type csvReader struct {
	*scan
	layout
	name     string
	records  recordReader
	columns  []*column // nil where the header is blank
	sawShort bool
}

// readCSV makes a row of each record that is not blank. An empty cell is a null.
func (s *scan) readCSV(f *file, text *bufio.Reader, head []byte, format Format) error {
	t := csvReader{scan: s, layout: s.findLayout(head, format), name: f.name}
	t.records = recordReader{lines: newLineReader(text, head, s.maxRow), separator: t.separator, noQuotes: s.opts.NoQuotes, line: 1}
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
		case format == TSV && t.columns != nil && t.records.spansWholeRows(len(t.columns)):
			return errors.New("this line and the next may each be a row, or be one row with a line break in quotes; " +
				"pass --no-quotes for the first reading, or --format csv for the second")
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
	var names []string
	var places []int
	for i, name := range fields {
		blank := strings.TrimSpace(name) == ""
		// Data frames write their index first, under no name. Any other gap in
		// a header with values below it suggests that this is not the header.
		if blank && guessed && i > 0 {
			continue
		}
		if blank || t.opts.NoHeader {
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

func (t *csvReader) readRecord(fields []string) error {
	if len(fields) < len(t.columns) && !t.sawShort {
		t.sawShort = true
		t.remark("%s: the row has %d of the %d fields; those missing, here and below, are read as empty", t.place(), len(fields), len(t.columns))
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
