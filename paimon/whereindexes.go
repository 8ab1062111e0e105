package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/storage"
)

// askIndexes evaluates a condition by the global indexes, between the first and last of some rows.
func (s *selection) askIndexes(ctx context.Context, c *predicate.Condition, rows *roaring64.Bitmap) (answer, error) {
	a := answer{roaring64.New(), roaring64.New()}
	index := s.indexFor(c)
	if index == nil {
		return a, nil
	}
	for _, covered := range index.Covered {
		s.addRows(a.known, span{covered[0], covered[1]})
	}
	found := make([]*roaring64.Bitmap, len(index.Files))
	bounds := span{int64(rows.Minimum()), int64(rows.Maximum())}
	err := parallel.Each(ctx, len(found), 2*runtime.GOMAXPROCS(0), func(ctx context.Context, i int) (err error) {
		e := &index.Files[i]
		switch own := spanOf(e).shared(bounds); {
		case own.rows() < 1 || !keysMayMeet(e, c):
			found[i] = roaring64.New()
		case c.Query != nil:
			found[i], err = s.match(ctx, c, s.shardOf(e), own.of(rows))
		default:
			found[i], err = s.askIndexFile(ctx, c, e, own)
		}
		return err
	})
	if err != nil {
		return a, err
	}
	a.meeting = roaring64.FastOr(found...)
	if a.meeting.And(a.known); c.Query != nil && c.Negated {
		a.meeting.Xor(a.known)
	}
	return a, nil
}

// keysMayMeet is false if a file's first and last keys rule a condition out.
func keysMayMeet(e *tablefile.IndexEntry, c *predicate.Condition) bool {
	if kind := scalarindex.Kind(e.Type); kind != scalarindex.BTree && kind != scalarindex.Bitmap {
		return true
	}
	bounds, err := scalarindex.ParseMeta(e.Global.Meta, c.Type)
	return err != nil || c.MayHold(bounds)
}

func (s *selection) askIndexFile(ctx context.Context, c *predicate.Condition, e *tablefile.IndexEntry, own span) (*roaring64.Bitmap, error) {
	location := s.indexLocation(e)
	buffer, err := memoryOption(s.schema.Options, "btree-index.read-buffer-size")
	if err != nil {
		return nil, err
	}
	file, err := storage.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var found *roaring64.Bitmap
	r, err := scalarindex.Open(ctx, scalarindex.Kind(e.Type), c.Type, file, e.Size, scalarindex.ReaderOptions{Cache: s.cache, Name: location, ReadBufferSize: buffer})
	if err == nil {
		found, err = r.Select(ctx, c, scalarindex.Window{First: own.first - e.Global.First, Last: own.last - e.Global.First, Offset: e.Global.First})
	}
	return found, blameFile(location, err)
}

// askFileIndexes adds what the range bitmaps of the data files say of the rows still unknown.
func (s *selection) askFileIndexes(ctx context.Context, c *predicate.Condition, rows *roaring64.Bitmap, a answer) error {
	if c.Query != nil {
		return nil
	}
	column := s.columnOf(c)
	for _, g := range s.groups {
		f := g.soleSource(column)
		if f == nil || s.partitions.keyOf(g, column) != nil || len(f.FileIndex)+len(f.ExtraFiles) == 0 || roaring64.AndNot(g.of(rows), a.known).IsEmpty() {
			continue
		}
		switch found, err := s.askFileIndex(ctx, c, f, f.written(column).Name); {
		case err == nil:
			a.meeting.Or(found)
			f.addTo(a.known)
		case !errors.Is(err, scalarindex.ErrNoIndex) && !errors.Is(err, errors.ErrUnsupported):
			return fmt.Errorf("the indexes of %s: %w", storage.Redact(s.dataLocation(f)), err)
		}
	}
	return nil
}

// askFileIndex tries the indexes in a file's manifest entry, and then those beside it.
func (s *selection) askFileIndex(ctx context.Context, c *predicate.Condition, f *dataFile, column string) (found *roaring64.Bitmap, err error) {
	ask := func(location string, src io.ReaderAt, size int64) (*roaring64.Bitmap, error) {
		r, err := scalarindex.OpenFileIndex(ctx, column, c.Type, src, size, scalarindex.ReaderOptions{Cache: s.cache, Name: location})
		if err != nil {
			return nil, err
		}
		return r.Select(ctx, c, scalarindex.Window{Last: f.Rows - 1, Offset: f.first})
	}
	data := s.dataLocation(f)
	if err = scalarindex.ErrNoIndex; len(f.FileIndex) > 0 {
		found, err = ask(data, bytes.NewReader(f.FileIndex), int64(len(f.FileIndex)))
	}
	for _, name := range f.ExtraFiles {
		if strings.HasSuffix(name, ".index") && errors.Is(err, scalarindex.ErrNoIndex) {
			found, err = askBeside(ctx, storage.Join(data[:strings.LastIndexAny(data, `/\`)+1], name), ask)
		}
	}
	return found, err
}

func askBeside(ctx context.Context, location string, ask func(string, io.ReaderAt, int64) (*roaring64.Bitmap, error)) (*roaring64.Bitmap, error) {
	file, err := storage.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	return ask(location, file, size)
}

// matchData evaluates a MATCH by a temporary index.
func (s *selection) matchData(ctx context.Context, c *predicate.Condition, rows, meeting *roaring64.Bitmap) error {
	shard, err := s.indexInMemory(ctx, s.columnOf(c), rows, s.Analyzers[c.Column], s.cache)
	if err != nil {
		return err
	}
	found, err := s.match(ctx, c, shard, rows)
	if err != nil {
		return err
	}
	if c.Negated {
		found.Xor(rows)
	}
	meeting.Or(found)
	return nil
}

// match returns those of some rows that the query of a MATCH finds in one archive.
func (s *selection) match(ctx context.Context, c *predicate.Condition, shard engine.Shard, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	shards, err := engine.NewShards([]engine.Shard{shard}, engine.ShardOptions{Cache: s.cache})
	if err != nil {
		return nil, err
	}
	r, release, err := shards.Reader(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer release()
	var q query.Query
	if strings.HasPrefix(strings.TrimSpace(*c.Query), "{") {
		q, err = query.ParseJSON([]byte(*c.Query))
	} else {
		q, err = query.Parse(*c.Query, columnSchema{r, c.Column})
	}
	if err != nil {
		return nil, fmt.Errorf("the MATCH of the column %q: %w", c.Column, err)
	}
	return shards.Matches(ctx, q, engine.SearchOptions{PreFilter: rows})
}

// A columnSchema gives a column's name to the one field of its archive, which has none of its own.
type columnSchema struct {
	*engine.Reader
	column string
}

func (s columnSchema) Fields() []string {
	if s.Options().Unnamed {
		return []string{s.column}
	}
	return s.Reader.Fields()
}
