package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/tokenize"
)

// A MergeInput is an archive to merge.
type MergeInput struct {
	Reader  *Reader
	Deleted *roaring64.Bitmap // the archive's own ids of rows to leave out
	Offset  int64             // added to the ids of the rest
}

// Merge writes one archive of the rows of several, which must have the same options and
// stored columns. It is the archive that indexing those rows would give. Only if a text field
// is not stored do deleted rows leave two traces: the average length is off by the rounding
// of theirs, and a word that only they wrote still finds its stem if other rows have that.
func Merge(ctx context.Context, out io.Writer, inputs []MergeInput, opts BuildOptions) (int64, error) {
	if err := checkMerge(inputs); err != nil {
		return 0, err
	}
	first := inputs[0].Reader.segment
	builder, err := segment.NewBuilder(ctx, segment.Config{
		Options: first.Options, Stored: first.Stored, Threads: opts.Threads, Memory: opts.Memory, TempDir: opts.TempDir,
	})
	if err != nil {
		return 0, err
	}
	defer builder.Close()
	for i, input := range inputs {
		name := fmt.Sprint("archive ", i+1)
		whole, err := input.Reader.forScan(ctx, 4<<20)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		err = builder.Import(segment.Input{Segment: whole.segment, Name: name, Deleted: input.Deleted, Offset: input.Offset})
		if err != nil {
			return 0, err
		}
	}
	return builder.WriteTo(out)
}

// checkMerge refuses what can be refused without reading the archives.
func checkMerge(inputs []MergeInput) error {
	if len(inputs) == 0 {
		return errors.New("there are no archives to merge")
	}
	first, rows := inputs[0].Reader.segment, int64(0)
	for i, input := range inputs {
		s := input.Reader.segment
		if err := sameOptions(s.Options, first.Options); err != nil {
			return fmt.Errorf("archive %d cannot be merged with the first: %w", i+1, err)
		}
		if !slices.Equal(s.Stored, first.Stored) {
			return fmt.Errorf("archive %d cannot be merged with the first: it stores the columns %q, not %q", i+1, s.Stored, first.Stored)
		}
		if s.Rows > 0 && (input.Offset < -s.First || input.Offset > math.MaxInt64-s.Last) {
			return fmt.Errorf("archive %d: an offset of %d takes the row ids %d to %d out of range", i+1, input.Offset, s.First, s.Last)
		}
		rows += int64(s.Rows - s.MostAmong(input.Deleted))
	}
	return segment.CheckRows(rows)
}

// sameOptions names an option in which got differs from want.
func sameOptions(got, want *tokenize.Options) error {
	a, b := got.Map(), want.Map()
	if maps.Equal(a, b) {
		return nil
	}
	describe := func(options map[string]string, key string) string {
		if value, ok := options[key]; ok {
			return fmt.Sprintf("%q", value)
		}
		return "the default"
	}
	keys := slices.Sorted(maps.Keys(a))
	keys = append(keys, slices.Sorted(maps.Keys(b))...)
	key := keys[slices.IndexFunc(keys, func(key string) bool { return describe(a, key) != describe(b, key) })]
	return fmt.Errorf("its option %s is %s, not %s", key, describe(a, key), describe(b, key))
}
