package input

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const usualSeparators = ",\t;|"

// A layout is how a CSV or TSV file is set out.
type layout struct {
	separator  byte
	headerLine int
	width      int // how many fields a row usually has
}

// A sampled record is one from the head of a file.
type sampled struct {
	fields []string
	filled int
	line   int
	stray  bool
}

// findLayout works out from a file's head whatever the options leave open.
func (s *scan) findLayout(head []byte, format Format) (layout, error) {
	separators := []byte(usualSeparators)
	if format == TSV {
		separators = []byte("\t,;|")
	}
	// Excel reads, and some programs write, a first line that gives the separator.
	firstLine := 1
	if hint := bytes.TrimPrefix(head, []byte(`"`)); len(hint) > 5 && bytes.EqualFold(hint[:4], []byte("sep=")) {
		separators, firstLine = bytes.ReplaceAll(hint[4:6], []byte(`\t`), []byte("\t"))[:1], 2
	}
	if s.opts.Separator != 0 {
		separators = []byte{s.opts.Separator}
	}
	firstLine = max(firstLine, s.opts.HeaderLine)

	var best layout
	var bestFit []int
	var rival byte // fits as well as the best
	for i, separator := range separators {
		records := s.sample(head, separator, firstLine)
		if len(records) == 0 {
			records = []sampled{{line: firstLine}}
		}
		width, agree := usualWidth(records)
		header := records[0]
		if s.opts.HeaderLine == 0 && !s.opts.NoHeader {
			header = findHeader(records, width, s.catalog.asked.all)
		}
		// A separator that leaves the header whole is believed only if it cuts
		// all the rest alike. Reading then stops, and asks where the header is.
		cutsHeader := len(header.fields) > 1 && (width > 1 || !s.opts.NoHeader)
		var fit []int
		switch {
		case cutsHeader && format == TSV && separator == '\t':
			return layout{separator, header.line, width}, nil
		case cutsHeader:
			misfits := count(records, func(r sampled) bool {
				return r.line > header.line && r.filled > 0 && (len(r.fields) == 1 || r.filled > len(header.fields))
			})
			fit = []int{2, -misfits, agree, -count(records, func(r sampled) bool { return r.stray })}
		case width > 1 && agree > 1 && agree >= count(records, func(r sampled) bool { return r.filled > 0 })-1:
			fit = []int{1, agree, width}
		}
		switch order := slices.Compare(fit, bestFit); {
		case i == 0 || order > 0:
			best, bestFit, rival = layout{separator, header.line, width}, fit, 0
		case order == 0 && cutsHeader:
			rival = separator
		}
	}
	if rival != 0 {
		return best, fmt.Errorf("both %q and %q may be the separator; choose with --separator", string(rune(best.separator)), string(rune(rival)))
	}
	return best, nil
}

// sample returns the first records from firstLine on, starting with one that is not blank.
func (s *scan) sample(head []byte, separator byte, firstLine int) []sampled {
	const enough = 100
	r := newRecordReader(bufio.NewReader(bytes.NewReader(head)), head, separator, s.opts.NoQuotes, len(head))
	var records []sampled
	for err := r.lines.skipTo(firstLine); err == nil && len(records) < enough; {
		if err = r.next(); err == nil && (len(records) > 0 || filled(r.fields) > 0) {
			records = append(records, sampled{slices.Clone(r.fields), filled(r.fields), r.line, r.stray})
		}
	}
	return records
}

// usualWidth returns the commonest number of fields, and how many records have it.
func usualWidth(records []sampled) (width, agree int) {
	counts := map[int]int{}
	for _, r := range records {
		if n := len(r.fields); r.filled > 0 && !isComment(r) {
			if counts[n]++; counts[n] > agree || counts[n] == agree && n > width {
				width, agree = n, counts[n]
			}
		}
	}
	return width, agree
}

func count(records []sampled, counts func(sampled) bool) (n int) {
	for _, r := range records {
		if counts(r) {
			n++
		}
	}
	return n
}

func isComment(r sampled) bool {
	return len(r.fields) > 0 && strings.HasPrefix(r.fields[0], "# ")
}

// findHeader returns the first record, unless that is plainly a title or a
// note: it has less in it than a record below, and either is set apart from
// that one or lacks a column that was asked for and that one has.
func findHeader(records []sampled, width int, named []name) sampled {
	namesColumn := func(r sampled) bool {
		return len(named) > 0 && slices.ContainsFunc(r.fields, func(field string) bool {
			key := Fold(field)
			return slices.ContainsFunc(named, func(n name) bool { return n.key == key })
		})
	}
	// A data frame of one column has no name for its index. A title in a sheet's second column has an empty row below.
	if first := records[0].fields; len(records) > 1 && width == 2 && len(first) == 2 && first[0] == "" && !slices.Equal(records[1].fields, []string{"", ""}) {
		return records[0]
	}
	widestAbove := 0
	for i, r := range records {
		fuller := len(r.fields) == width && r.filled > widestAbove
		switch {
		case namesColumn(r) && fuller:
			return r
		case namesColumn(r):
			return records[0]
		case i > 0 && fuller && r.filled > 1 && !isComment(r) && setsApart(records[i-1], width):
			return r
		case !isComment(r) || len(r.fields) == width && r.filled > 1:
			widestAbove = max(widestAbove, r.filled)
		}
		// Past a record that could be the header, a blank row is only a blank row.
		if len(named) == 0 && len(r.fields) == width && r.filled > 1 {
			break
		}
	}
	return records[0]
}

// setsApart reports whether a record is blank, a comment, or a spreadsheet's
// title: one cell, with empty ones beside it.
func setsApart(r sampled, width int) bool {
	return r.filled == 0 || isComment(r) || r.filled == 1 && len(r.fields) == width && r.fields[0] != ""
}
