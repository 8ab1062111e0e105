package input

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/tarn/tarn/internal/console"
)

// How much a survey reads before it asks whether it has seen enough. A pipe
// gets one longer look, since it cannot be read again for a column that comes
// later; what the look takes is held in memory.
const (
	surveyBytes     = 1 << 20
	pipeSurveyBytes = 16 << 20
	surveyFileCost  = 32 << 10 // so that a survey does not open thousands of small files
)

// maxRowValues bounds the elements of a row's lists, each of which takes far
// more memory than it does room in a file.
const maxRowValues = 1 << 20

var errSurveyed = errors.New("the survey has seen enough")

// A scan is one pass over the files. Each format's reader tells it the
// columns and values that it meets, and it puts the rows together.
type scan struct {
	*Input
	yield func(*Row) error

	surveying bool // only learn the columns: none is wanted
	whole     bool // survey to the end
	surveyed  int

	row     Row
	hasID   bool
	rows    int64
	loaded  []document // of the files to come
	skipped []string   // binary files in folders

	sawBadText, sawColors bool
}

func (s *scan) run(ctx context.Context) error {
	for i, f := range s.files {
		s.place = func() string { return f.name }
		var err error
		if s.isDocument(f) {
			err = s.readDocument(ctx, s.files[i:])
		} else {
			err = s.readFile(ctx, f)
		}
		if err == nil {
			err = s.spend(surveyFileCost)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.place(), err)
		}
	}
	s.remarkOnSkipped()
	return nil
}

// atLines makes messages point at whatever line the function gives.
func (s *scan) atLines(f *file, line func() int) {
	s.place = func() string { return fmt.Sprintf("%s:%d", f.name, line()) }
}

// declare takes a file's whole list of columns, where its format has one.
func (s *scan) declare(names ...string) ([]*column, error) {
	columns := make([]*column, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = s.catalog.lookup([]byte(name)); err != nil {
			return nil, err
		}
	}
	s.catalog.row++
	return columns, s.catalog.checkNamed(columns)
}

// declareText is declare for columns that always hold text.
func (s *scan) declareText(names ...string) ([]*column, error) {
	columns, err := s.declare(names...)
	for _, c := range columns {
		if err == nil {
			err = s.sawText(c)
		}
	}
	return columns, err
}

// sawText notes that a column holds text, which must not go unindexed when
// all such columns are wanted.
func (s *scan) sawText(c *column) error {
	c.holdsText = true
	switch {
	case s.surveying || c.indexed || c.id || len(s.opts.Text) > 0:
		return nil
	case s.Rereadable() && len(s.catalog.columns) < maxColumns:
		s.remark("%s: the column %q first holds text here; starting again to include it", s.place(), c.name.text)
		return ErrNewColumns
	}
	return fmt.Errorf("the column %q first holds text here, too late to be chosen; name the columns to index with --column (so far: %s)",
		c.name.text, console.List(append(texts(s.catalog.text), c.name.text)))
}

// add puts a value of a wanted column in the row.
func (s *scan) add(c *column, text string, literal bool) error {
	if c.id {
		if s.hasID {
			return fmt.Errorf("the column %q has more than one row id", c.name.text)
		}
		id, err := ParseRowID(text)
		if err != nil {
			return fmt.Errorf("column %q: %w", c.name.text, err)
		}
		s.row.ID, s.hasID = id, true
	}
	if c.indexed || c.stored {
		if len(s.row.Values) == maxRowValues {
			return fmt.Errorf("the row has more than the limit of %s values", humanize.Comma(maxRowValues))
		}
		s.row.Values = append(s.row.Values, Value{Column: c.field, Text: text, Literal: literal})
		s.row.HasText = s.row.HasText || c.indexed
		s.remarkOnText(text)
	}
	return nil
}

// remarkOnText points out, once each, what would make words hard to find.
func (s *scan) remarkOnText(text string) {
	if !s.sawBadText && !utf8.ValidString(text) {
		s.sawBadText = true
		s.remark("%s: bytes that are not UTF-8 are read as U+FFFD, here and below; iconv converts other encodings", s.place())
	}
	if !s.sawColors && strings.Contains(text, "\x1b[") {
		s.sawColors = true
		s.remark("%s: terminal colour codes are indexed as part of the words that they touch; remove them to find those words", s.place())
	}
}

// endRow delivers the row, which took up size bytes.
func (s *scan) endRow(size int) error {
	s.rows++
	s.catalog.row++
	switch {
	case size > s.maxRow:
		return errRowTooLong(s.maxRow)
	case s.surveying:
		return s.spend(size)
	case s.opts.ID != "" && !s.hasID:
		return fmt.Errorf("the row has no id in the column %q", s.opts.ID)
	}
	err := s.yield(&s.row)
	clear(s.row.Values)
	s.row, s.hasID = Row{Values: s.row.Values[:0]}, false
	return err
}

// spend counts the bytes that a survey has read, and ends it when they suffice.
func (s *scan) spend(size int) error {
	if !s.surveying || s.whole {
		return nil
	}
	before := s.surveyed
	s.surveyed += size
	if s.surveyed/surveyBytes == before/surveyBytes {
		return nil
	}
	enough := s.surveyed >= pipeSurveyBytes
	if s.Rereadable() {
		enough = s.catalog.checkNamed(s.catalog.columns) == nil && s.catalog.checkText() == nil
	}
	if enough {
		return errSurveyed
	}
	return nil
}

func errRowTooLong(limit int) error {
	return fmt.Errorf("the row is longer than the limit of %s", humanize.IBytes(uint64(limit)))
}
