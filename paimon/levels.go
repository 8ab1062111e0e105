package paimon

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/tarn/tarn/engine"
)

const (
	sourceCompaction  = 1 // a file's source; the other is a plain write
	sourceListVersion = 1
)

// A level is the files of one level of one bucket of a primary-key table that compaction
// wrote, in the order of their names. One archive indexes them all.
type level struct {
	bucket  bucket
	number  int
	files   []*dataFile
	archive *indexEntry
}

// sourceList is the source metadata of an archive of exactly this level.
func (l *level) sourceList() []byte {
	var list []byte
	for _, n := range []int{sourceListVersion, l.number, len(l.files)} {
		list = binary.BigEndian.AppendUint32(list, uint32(n))
	}
	for _, f := range l.files {
		list = append(binary.BigEndian.AppendUint16(list, uint16(len(f.Name))), f.Name...)
		list = binary.BigEndian.AppendUint64(list, uint64(f.Rows))
	}
	return list
}

// indexedLevels returns the levels for which exactly one of some archives lists their files.
// Any other archive is left over from before a compaction.
func (t *Table) indexedLevels(entries []*indexEntry) ([]*level, error) {
	archives := map[bucket][]*indexEntry{}
	for _, e := range entries {
		if source := e.Global.Source; len(source) >= 4 && binary.BigEndian.Uint32(source) != sourceListVersion {
			return nil, unsupportedf("%s lists its data files in version %d, and Tarn reads version %d; use a newer Tarn", e.Name, binary.BigEndian.Uint32(source), sourceListVersion)
		}
		b := bucket{e.partition, e.Bucket}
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
		if f.Level == 0 || f.Source != sourceCompaction {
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
		fitting := slices.DeleteFunc(slices.Clone(archives[l.bucket]), func(e *indexEntry) bool { return !bytes.Equal(e.Global.Source, list) })
		if len(fitting) == 1 {
			l.archive = fitting[0]
		}
	}
	return slices.DeleteFunc(levels, func(l *level) bool { return l.archive == nil }), nil
}

// addLevels makes a layer of each level number. The levels of a bucket cannot share one,
// since ties go by file name, and the names of two levels can alternate.
func (x *TextIndex) addLevels(ctx context.Context, entries []*indexEntry) error {
	t := x.table
	levels, err := t.indexedLevels(entries)
	if err != nil {
		return err
	}
	deleted, err := t.readDeletions(ctx)
	if err != nil {
		return err
	}
	liveIn := func(f *dataFile) int64 {
		if deleted[f] == nil {
			return f.Rows
		}
		return f.Rows - int64(deleted[f].GetCardinality())
	}
	for _, g := range t.groups {
		x.unsearched += liveIn(g.files[0])
	}

	byNumber := map[int][]*level{}
	for _, l := range levels {
		byNumber[l.number] = append(byNumber[l.number], l)
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		var archives []engine.Level
		var ids idMap
		for _, l := range byNumber[number] {
			shard := t.shardOf(l.archive)
			archive := engine.Level{Name: shard.Name, Open: shard.Open}
			for _, f := range l.files {
				archive.Files = append(archive.Files, engine.SourceFile{Name: f.Name, Rows: f.Rows, Deleted: deleted[f]})
				ids, x.unsearched = ids.add(f.span), x.unsearched-liveIn(f)
			}
			archives = append(archives, archive)
		}
		shards, err := engine.LevelShards(archives)
		if err != nil {
			return err
		}
		if err := x.addLayer(shards, layer{ids: ids}); err != nil {
			return err
		}
	}
	return nil
}
