package input

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/storage"
)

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
	if strings.EqualFold(path.Ext(f.name), ".roaring") && f.pipe == nil {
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
	lines := newLineReader(text, head, s.maxRow)
	s.atLines(f, func() int { return lines.number })
	ids := roaring64.New()
	for {
		line, err := lines.next()
		if err != nil {
			return ids, s.endOfLines(err)
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		id, err := ParseRowID(line)
		if err != nil {
			return nil, err
		}
		ids.Add(uint64(id))
	}
}

func readBitmap(r io.Reader) (*roaring64.Bitmap, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	const notBitmap = "this is not a portable 64-bit Roaring bitmap"
	// The library allocates for the leading count of buckets before it reads any.
	const smallestBucket = 12
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)/smallestBucket) {
		return nil, errors.New(notBitmap)
	}
	ids, rest := roaring64.New(), bytes.NewReader(data)
	if _, err = ids.ReadFrom(rest); err == nil {
		err = ids.Validate()
	}
	if err == nil && rest.Len() > 0 {
		err = errors.New("bytes follow its end")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", notBitmap, err)
	}
	return ids, nil
}
