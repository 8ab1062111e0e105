package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/storage"
)

func rowError(id int64, column *field, err error) error {
	return fmt.Errorf("row %d, column %q: %w", id, column.Name, err)
}

// askIndexes evaluates a condition by the global indexes, between the first and last of some rows.
func (s *selection) askIndexes(ctx context.Context, c *scalar.Condition, rows *roaring64.Bitmap) (answer, error) {
	a := answer{roaring64.New(), roaring64.New()}
	index := s.indexFor(c)
	if index == nil {
		return a, nil
	}
	for _, covered := range index.Covered {
		span{covered[0], covered[1]}.addTo(a.known)
	}
	found := make([]*roaring64.Bitmap, len(index.Files))
	err := inParallel(ctx, 2*runtime.GOMAXPROCS(0), index.Files, func(ctx context.Context, i int, e indexEntry) (err error) {
		own := span{max(e.Global.First, int64(rows.Minimum())), min(e.Global.Last, int64(rows.Maximum()))}
		if found[i] = roaring64.New(); own.rows() > 0 && keysMayMeet(&e, c) {
			found[i], err = s.askIndexFile(ctx, c, &e, own)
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
func keysMayMeet(e *indexEntry, c *scalar.Condition) bool {
	if kind := scalar.Kind(e.Type); kind != scalar.BTree && kind != scalar.Bitmap {
		return true
	}
	bounds, err := scalar.ParseMeta(e.Global.Meta, c.Type)
	return err != nil || c.MayHold(bounds)
}

func (s *selection) askIndexFile(ctx context.Context, c *scalar.Condition, e *indexEntry, own span) (*roaring64.Bitmap, error) {
	if c.Query != nil {
		return s.match(ctx, c, s.shardOf(e), own.bitmap())
	}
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
	r, err := scalar.Open(ctx, scalar.Kind(e.Type), c.Type, file, e.Size, scalar.ReaderOptions{Cache: s.cache, Name: location, ReadBufferSize: buffer})
	if err == nil {
		found, err = r.Select(ctx, c, scalar.Window{First: own.first - e.Global.First, Last: own.last - e.Global.First, Offset: e.Global.First})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", storage.Redact(location), err)
	}
	return found, nil
}

// askFileIndexes adds what the range bitmaps of the data files say of the rows still unknown.
func (s *selection) askFileIndexes(ctx context.Context, c *scalar.Condition, rows *roaring64.Bitmap, a answer) error {
	if c.Query != nil {
		return nil
	}
	column := s.columnOf(c)
	for _, g := range s.groups {
		f, written := g.soleSource(column)
		if f == nil || len(f.FileIndex)+len(f.ExtraFiles) == 0 || roaring64.AndNot(roaring64.And(g.bitmap(), rows), a.known).IsEmpty() {
			continue
		}
		switch found, err := s.askFileIndex(ctx, c, f, written.Name); {
		case err == nil:
			a.meeting.Or(found)
			f.addTo(a.known)
		case !errors.Is(err, scalar.ErrNoIndex) && !errors.Is(err, errors.ErrUnsupported):
			return fmt.Errorf("the indexes of %s: %w", storage.Redact(f.location), err)
		}
	}
	return nil
}

// soleSource returns the file that has a column for all of a group, if that is in its present type.
func (g *rowGroup) soleSource(column *field) (*dataFile, *field) {
	for _, f := range g.files {
		if written := fieldWithID(f.fields, column.ID); written != nil {
			if f.span != g.span || written.Type.name != column.Type.name {
				break
			}
			return f, written
		}
	}
	return nil, nil
}

func (s *selection) askFileIndex(ctx context.Context, c *scalar.Condition, f *dataFile, column string) (*roaring64.Bitmap, error) {
	r, err := (*scalar.Reader)(nil), scalar.ErrNoIndex
	opts := scalar.ReaderOptions{Cache: s.cache, Name: f.location}
	if len(f.FileIndex) > 0 {
		r, err = scalar.OpenFileIndex(ctx, column, c.Type, bytes.NewReader(f.FileIndex), int64(len(f.FileIndex)), opts)
	}
	for _, name := range f.ExtraFiles {
		if !strings.HasSuffix(name, ".index") || !errors.Is(err, scalar.ErrNoIndex) {
			continue
		}
		opts.Name = storage.Join(f.location[:strings.LastIndexAny(f.location, `/\`)+1], name)
		entry, statErr := storage.Stat(ctx, opts.Name)
		if statErr != nil {
			return nil, statErr
		}
		file, openErr := storage.Open(ctx, opts.Name)
		if openErr != nil {
			return nil, openErr
		}
		defer file.Close()
		r, err = scalar.OpenFileIndex(ctx, column, c.Type, file, entry.Size, opts)
	}
	if err != nil {
		return nil, err
	}
	return r.Select(ctx, c, scalar.Window{Last: f.Rows - 1, Offset: f.first})
}

// matchData evaluates a MATCH by a temporary index.
func (s *selection) matchData(ctx context.Context, c *scalar.Condition, rows, meeting *roaring64.Bitmap) error {
	x := &TextIndex{table: s.Table, column: s.columnOf(c), cache: s.cache}
	shard, err := x.indexInMemory(ctx, rows, s.Analyzers[c.Column])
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
func (s *selection) match(ctx context.Context, c *scalar.Condition, shard engine.Shard, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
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
		q, err = query.Parse(*c.Query, r)
	}
	if err != nil {
		return nil, fmt.Errorf("the MATCH of the column %q: %w", c.Column, err)
	}
	return shards.Matches(ctx, q, engine.SearchOptions{PreFilter: rows})
}
