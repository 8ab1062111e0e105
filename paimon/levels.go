package paimon

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/internal/tablefile"
)

// A level is the files of one level of one bucket of a primary-key table that compaction
// wrote, in the order of their names. One archive indexes them all.
type level struct {
	bucket  bucket
	number  int
	files   []*dataFile
	archive *tablefile.IndexEntry
}

func (l *level) sourceList() []byte {
	files := make([]*tablefile.FileMeta, len(l.files))
	for i, f := range l.files {
		files[i] = f.FileMeta
	}
	return tablefile.SourceList(l.number, files)
}

// indexedLevels returns the levels for which exactly one of some archives lists their files.
// Any other archive is left over from before a compaction.
func (t *Table) indexedLevels(entries []*tablefile.IndexEntry) ([]*level, error) {
	archives := map[bucket][]*tablefile.IndexEntry{}
	for _, e := range entries {
		if err := e.Global.CheckSourceList(); err != nil {
			return nil, fmt.Errorf("the list of the data files of %s: %w", e.Name, err)
		}
		b := bucketOf(e)
		archives[b] = append(archives[b], e)
	}

	type place struct {
		bucket bucket
		number int
	}
	byPlace := map[place]*level{}
	var levels []*level
	for _, g := range t.groups {
		f := g.files[0]
		if f.Level == 0 || !f.Compacted() {
			continue
		}
		at := place{f.bucket, f.Level}
		if byPlace[at] == nil {
			byPlace[at] = &level{bucket: f.bucket, number: f.Level}
			levels = append(levels, byPlace[at])
		}
		byPlace[at].files = append(byPlace[at].files, f)
	}
	for _, l := range levels {
		list := l.sourceList()
		fitting := slices.DeleteFunc(slices.Clone(archives[l.bucket]), func(e *tablefile.IndexEntry) bool { return !bytes.Equal(e.Global.Source, list) })
		if len(fitting) == 1 {
			l.archive = fitting[0]
		}
	}
	return slices.DeleteFunc(levels, func(l *level) bool { return l.archive == nil }), nil
}

// addLevels makes a layer of each level number. The levels of a bucket cannot share one,
// since ties go by file name, and the names of two levels can alternate.
func (x *TextIndex) addLevels(ctx context.Context, entries []*tablefile.IndexEntry) error {
	t := x.table
	levels, err := t.indexedLevels(entries)
	if err != nil {
		return err
	}
	deleted, err := t.readDeletions(ctx)
	if err != nil {
		return err
	}
	for _, g := range t.groups {
		x.coverage.Unsearched += deleted.liveIn(g.files[0])
	}
	byNumber := map[int][]*level{}
	for _, l := range levels {
		byNumber[l.number] = append(byNumber[l.number], l)
		for _, f := range l.files {
			x.coverage.Unsearched -= deleted.liveIn(f)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		shards, ids := t.levelShards(byNumber[number], deleted)
		if err := x.addLayer(shards, layer{ids: ids}); err != nil {
			return err
		}
	}
	return nil
}

// levelShards numbers the rows of some levels one after another, as each archive does its own.
func (t *Table) levelShards(levels []*level, deleted deletions) (shards []engine.Shard, ids idMap) {
	var next int64
	for _, l := range levels {
		shard := t.shardOf(l.archive)
		shard.Offset, shard.First, shard.Deleted = next, next, roaring64.New()
		for _, f := range l.files {
			if positions := deleted[f]; positions != nil {
				shard.Deleted.Or(idset.Shift(positions, next-shard.Offset))
			}
			ids, next = ids.add(f.span), next+f.Rows
		}
		shard.Last = next - 1
		shards = append(shards, shard)
	}
	return shards, ids
}
