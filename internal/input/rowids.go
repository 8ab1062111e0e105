package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/storage"
)

// ParseRowID reads a row id without going through a float, which would change
// those above 2^53. It allows "7.0", as data frames write whole numbers, but not
// "7.000", which may be seven thousand, nor the forms of a float that has lost digits.
func ParseRowID(text string) (int64, error) {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	id, err := strconv.ParseInt(whole, 10, 64)
	doubtful := fraction == "000" && 0 < id && id < 1000 || fraction != "" && id >= 1<<53
	if err != nil || id < 0 || doubtful || strings.Trim(fraction, "0") != "" {
		return 0, fmt.Errorf("%.40q is not a row id: a whole number from 0 to %d, written in digits alone", text, int64(math.MaxInt64))
	}
	return id, nil
}

// ReadRowIDs reads a filter or a list of deletions: a file with one row id a
// line or, if its name ends in ".roaring", a portable 64-bit Roaring bitmap.
func ReadRowIDs(ctx context.Context, location string, stdin io.Reader) (*roaring64.Bitmap, error) {
	f, err := findFile(ctx, location, stdin)
	if err != nil {
		return nil, err
	}
	s := &scan{Input: &Input{files: []*file{f}, maxRow: chunkBytes}}
	defer s.Close()
	s.place = func() string { return f.name }
	ids, err := s.readRowIDs(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.place(), err)
	}
	return ids, nil
}

func (s *scan) readRowIDs(ctx context.Context, f *file) (*roaring64.Bitmap, error) {
	if strings.EqualFold(path.Ext(f.name), ".roaring") {
		if f.pipe != nil {
			return readBitmap(f.pipe.raw)
		}
		raw, err := storage.Stream(ctx, f.location)
		if err != nil {
			return nil, err
		}
		defer raw.Close()
		return readBitmap(raw)
	}
	text, done, err := s.openText(ctx, f)
	if err != nil {
		return nil, err
	}
	defer done()
	return s.readIDLines(f, text)
}

func (s *scan) readIDLines(f *file, text *bufio.Reader) (*roaring64.Bitmap, error) {
	head, err := peek(text)
	if err != nil {
		return nil, err
	}
	if isBinary(head) {
		return nil, errors.New("this is a binary file; the name of a Roaring bitmap must end in .roaring")
	}
	lines := newLineReader(text, firstLineEndsInCR(head), s.maxRow)
	s.atLines(f, func() int { return lines.number })
	ids, batch := roaring64.New(), make([]uint64, 0, 4096)
	for {
		line, err := lines.next()
		if err != nil || len(batch) == cap(batch) {
			ids.AddMany(batch)
			batch = batch[:0]
		}
		if err != nil {
			return ids, ignoreEOF(err)
		}
		// A database or spreadsheet exports the column with a header, and perhaps in quotes.
		line = strings.Trim(strings.TrimSpace(line), `"`)
		if line == "" || lines.number == 1 && slices.Contains([]string{"id", "rowid"}, Fold(line)) {
			continue
		}
		id, err := ParseRowID(line)
		if err != nil {
			return nil, err
		}
		batch = append(batch, uint64(id))
	}
}

func readBitmap(r io.Reader) (*roaring64.Bitmap, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	ids, rest := roaring64.New(), bytes.NewReader(data)
	if _, err = ids.ReadPortableFrom(rest); err == nil {
		err = ids.Validate()
	}
	if err == nil && rest.Len() > 0 {
		err = errors.New("bytes follow its end")
	}
	if err != nil {
		return nil, fmt.Errorf("this is not a portable 64-bit Roaring bitmap: %w", err)
	}
	return ids, nil
}
