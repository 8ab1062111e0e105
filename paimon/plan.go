package paimon

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/storage"
)

// PlanOptions describe a query.
type PlanOptions struct {
	Where   scalar.Predicate
	Columns []string // as in Rows
	// Mode, if empty, is the table's scalar-index.search-mode, or else its
	// global-index.search-mode, or else Full, in which every row that passes is found.
	Mode Mode
	// SplitSize is how many bytes of data files fill a split. If zero, it is the table's
	// source.split.target-size, or else 128 MiB. No file is divided.
	SplitSize int64
}

// Plan divides a query into splits, and drops those that partitions, statistics or the keys of
// index files rule out. It opens no data file and no index file.
func (t *Table) Plan(ctx context.Context, opts PlanOptions) ([]*Split, error) {
	splits, err := t.planSplits(ctx, opts)
	return splits, t.blame(err)
}

func (t *Table) planSplits(ctx context.Context, opts PlanOptions) (splits []*Split, err error) {
	mode, err := t.searchMode(opts.Mode, "scalar-index", Full)
	if err != nil {
		return nil, err
	}
	size, sizeErr := memoryOption(t.schema.Options, "source.split.target-size")
	columns, projectionErr := t.Projection(opts.Columns...)
	p, err := t.newPlanner(ctx, opts.Where, mode == Fast)
	if err := cmp.Or(sizeErr, projectionErr, err, t.checkMerged()); err != nil {
		return nil, err
	}
	if opts.SplitSize < 0 {
		return nil, errors.New("the size of a split cannot be negative")
	}
	common := splitLine{Version: splitVersion, Table: t.location, Snapshot: t.snapshot.ID, Schema: t.schema.ID, Where: opts.Where.String(), Columns: columns}
	if path, local := storage.LocalPath(t.location); local {
		if common.Table, err = absolute(path); err != nil {
			return nil, err
		}
	}
	vectors := t.vectorsByFile()
	for _, some := range packGroups(p.possibleGroups(), cmp.Or(opts.SplitSize, size, 128<<20)) {
		line := common
		line.Rows, line.indexUse = [2]int64{some[0].first, some[len(some)-1].last}, p.indexUse(some)
		for _, g := range some {
			for _, f := range g.files {
				line.addFile(f, vectors[f.Name])
			}
		}
		splits = append(splits, &Split{line, opts.Where})
	}
	return splits, nil
}

// packGroups joins adjoining groups of one bucket, up to a size.
func packGroups(groups []*rowGroup, size int64) (packs [][]*rowGroup) {
	var start int
	var bytes int64
	for i, g := range groups {
		for _, f := range g.files {
			bytes += f.Size
		}
		if i+1 == len(groups) || bytes >= size || groups[i+1].first != g.last+1 || groups[i+1].bucket != g.bucket {
			packs, start, bytes = append(packs, groups[start:i+1]), i+1, 0
		}
	}
	return packs
}

// vectorsByFile returns an entry for each deletion vector, under the name of its data file.
func (t *Table) vectorsByFile() map[string][]tablefile.IndexEntry {
	vectors := map[string][]tablefile.IndexEntry{}
	for _, e := range t.indexes {
		for _, v := range e.Vectors {
			own := *e
			own.Vectors = []tablefile.DeletionVector{v}
			vectors[v.DataFile] = append(vectors[v.DataFile], own)
		}
	}
	return vectors
}

func (l *splitLine) addFile(f *dataFile, vectors []tablefile.IndexEntry) {
	l.Files = append(l.Files, &tablefile.DataEntry{Partition: []byte(f.bucket.partition), Bucket: f.bucket.number, File: *f.FileMeta})
	for _, v := range vectors {
		if at := slices.IndexFunc(l.Deletions, func(other tablefile.IndexEntry) bool { return other.Name == v.Name }); at >= 0 {
			l.Deletions[at].Vectors = slices.Concat(l.Deletions[at].Vectors, v.Vectors)
		} else {
			l.Deletions = append(l.Deletions, v)
		}
	}
}

// absolute is filepath.Abs, but leaves a ".." to the system, since the name before it may be a link.
func absolute(path string) (string, error) {
	if !strings.Contains(path, "..") {
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	return here + string(filepath.Separator) + path, err
}
