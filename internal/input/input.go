// Package input turns files into rows: JSON Lines, CSV, TSV, Parquet, plain
// lines, a Paimon table, or a folder with a row for each text file.
//
// An index must know its fields before its first row, so Open surveys the
// start of the input to settle the columns, and Read then goes through all of
// it. Errors name the file and the line.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/tarn/tarn/paimon"
)

// maxRowBytes is the most that one row may take up in its file.
const maxRowBytes = 256 << 20

// ErrNewColumns is Read's answer when it is choosing the columns and meets
// text in one that the start of the input did not have. Columns has been
// brought up to date: discard the rows and call Read again.
var ErrNewColumns = errors.New("input: more columns hold text")

// Options say how to read the files, and which columns are wanted. A column's
// name may differ from the file's in letter case, spaces, "_" and "-".
type Options struct {
	Text  []string // the columns to index; none means all that hold text
	Store []string // other columns to deliver
	ID    string   // the column of row ids, if any

	Format     Format // zero: by each file's name, or else its first bytes
	Separator  byte   // of CSV and TSV; zero: whichever fits
	HeaderLine int    // of CSV and TSV; zero: the first below any title
	NoHeader   bool   // the columns of CSV and TSV are column1, column2, …
	NoQuotes   bool   // in CSV and TSV, a quote is text wherever it stands

	Table paimon.OpenOptions // the part of a Paimon table to read

	Skip    string       // a folder of shards: to pass over where it lies inside another, and else its manifest
	Stdin   io.Reader    // what the path "-" means
	TempDir string       // for Parquet that can only be read front to back
	Remark  func(string) // hears, once each, of what was skipped or assumed
}

// A Row holds the values of the wanted columns. Nulls are left out, and a
// list gives a value for each element.
type Row struct {
	ID      int64 // if Options.ID is set, or the row is a Paimon table's
	Values  []Value
	HasText bool // some value is in a column to index
}

// A Value is one cell, or one element of a list.
type Value struct {
	Column  string // spelled as in Columns
	Text    string
	Literal bool // Text is a JSON number, boolean, array or object
}

// An Input is a list of files, read as one sequence of rows.
type Input struct {
	opts     Options
	files    []*file
	catalog  catalog
	remarked map[string]bool
	maxRow   int
	consumed atomic.Int64
	place    func() string
}

// Open finds the files that the paths or URLs name, and settles the columns.
// The Input reads until ctx ends, and must be closed.
func Open(ctx context.Context, paths []string, opts Options) (*Input, error) {
	return open(ctx, paths, opts, maxRowBytes)
}

func open(ctx context.Context, paths []string, opts Options, maxRow int) (*Input, error) {
	in := &Input{opts: opts, catalog: newCatalog(opts), remarked: map[string]bool{}, maxRow: maxRow}
	err := in.find(ctx, paths)
	if err == nil {
		err = in.survey(ctx, false)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// Columns returns the names of the columns to index, and of those that
// Options.Store asked for. Where both have a column, they spell it alike.
func (in *Input) Columns() (text, stored []string) {
	return texts(in.catalog.text), texts(in.catalog.stored)
}

// Unused returns the columns met so far that are in no Row.
func (in *Input) Unused() []string { return in.catalog.unused() }

// Read calls yield for each row, which is only lent. An error from yield is
// returned with the row's place in front.
func (in *Input) Read(ctx context.Context, yield func(*Row) error) error {
	if in.Rereadable() {
		in.consumed.Store(0)
	}
	s := &scan{Input: in, yield: yield}
	err := s.run(ctx)
	switch {
	case errors.Is(err, ErrNewColumns):
		if err := in.survey(ctx, true); err != nil {
			return err
		}
		return ErrNewColumns
	case err != nil:
		return err
	}
	return in.checkColumns(s.rows == 0)
}

// Place names the file and line of the row that yield has been given.
func (in *Input) Place() string { return in.place() }

// Rereadable reports whether Read can be called again: no file is a pipe.
func (in *Input) Rereadable() bool {
	return !slices.ContainsFunc(in.files, func(f *file) bool { return f.pipe != nil })
}

// Progress returns how many of the files' bytes Read has taken, and their
// total, which is 0 if unknown. A table counts its rows. Any goroutine may call it.
func (in *Input) Progress() (done, total int64) {
	if in.Rereadable() {
		for _, f := range in.files {
			total += f.size
		}
	}
	return in.consumed.Load(), total
}

// Close releases the pipes and temporary files.
func (in *Input) Close() {
	for _, f := range in.files {
		if f.pipe != nil {
			f.pipe.close()
		}
		f.removeSpool()
	}
}

// survey learns the columns from as little of the input as will do, or from
// all of it.
func (in *Input) survey(ctx context.Context, whole bool) error {
	s := &scan{Input: in, surveying: true, whole: whole}
	in.catalog.unbind()
	err := s.run(ctx)
	switch {
	case errors.Is(err, errSurveyed) && len(in.opts.Text) > 0:
		// In a pipe, a column that was named may be still to come.
		err = nil
	case errors.Is(err, errSurveyed):
		err = in.catalog.checkText()
	case err == nil:
		err = in.checkColumns(s.rows == 0 && !in.catalog.hasText())
	}
	if err != nil {
		return err
	}
	return in.catalog.choose()
}

// checkColumns is for when the whole input has been seen.
func (in *Input) checkColumns(empty bool) error {
	err := in.catalog.checkNamed(in.catalog.columns)
	if err == nil {
		err = in.catalog.checkText()
	}
	if empty {
		err = errNoRows
	}
	if err != nil && len(in.files) == 1 {
		return fmt.Errorf("%s: %w", in.files[0].name, err)
	}
	return err
}

var errNoRows = errors.New("there are no rows to index")

func (in *Input) remark(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if in.opts.Remark != nil && !in.remarked[text] {
		in.remarked[text] = true
		in.opts.Remark(text)
	}
}
