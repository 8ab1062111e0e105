package engine

import (
	"context"
	"fmt"
	"io"
	"math"
	"sort"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/query"
)

// A Level is one archive over several source files, as a level of a primary-key table
// has. Its row ids run from 0 through the positions of each file in turn.
type Level struct {
	Name  string                                         // as in Shard
	Open  func(ctx context.Context) (io.ReaderAt, error) // likewise
	Files []SourceFile
}

// A SourceFile is a file whose rows a Level indexes.
type SourceFile struct {
	Name    string
	Rows    int64
	Deleted *roaring64.Bitmap // positions in the file
}

// A FileHit is a hit of SearchLevels.
type FileHit struct {
	Level    int // an index in the levels searched
	File     string
	Position int64
	Score    float32
}

// LevelShards returns a shard for each level. Their ids number the positions of all files
// in the order given.
func LevelShards(levels []Level) ([]Shard, error) {
	var shards []Shard
	var next int64
	for _, level := range levels {
		shard := Shard{Name: level.Name, Open: level.Open, Offset: next, First: next, Deleted: roaring64.New()}
		for _, file := range level.Files {
			if file.Rows < 0 || file.Rows > math.MaxInt64-next {
				return nil, fmt.Errorf("%s: %s cannot have %d rows", level.Name, file.Name, file.Rows)
			}
			if file.Deleted != nil && !file.Deleted.IsEmpty() {
				if last := file.Deleted.Maximum(); last >= uint64(file.Rows) {
					return nil, fmt.Errorf("%s: %s has %d rows, but position %d is deleted", level.Name, file.Name, file.Rows, last)
				}
				shard.Deleted.Or(idset.Shift(file.Deleted, next-shard.Offset))
			}
			next += file.Rows
		}
		shard.Last = next - 1
		shards = append(shards, shard)
	}
	return shards, nil
}

// SearchLevels returns the best rows of some levels. The ids that opts names are those of
// LevelShards, and ties go to the lowest.
func SearchLevels(ctx context.Context, levels []Level, q query.Query, opts SearchOptions, shardOpts ShardOptions) ([]FileHit, error) {
	shards, err := LevelShards(levels)
	if err != nil {
		return nil, err
	}
	all, err := NewShards(shards, shardOpts)
	if err != nil {
		return nil, err
	}
	hits, err := all.Search(ctx, q, opts)
	if err != nil {
		return nil, err
	}
	found := make([]FileHit, len(hits))
	for i, hit := range hits {
		level := sort.Search(len(shards), func(i int) bool { return shards[i].Last >= hit.RowID })
		files, position := levels[level].Files, hit.RowID-shards[level].First
		for ; position >= files[0].Rows; files = files[1:] {
			position -= files[0].Rows
		}
		found[i] = FileHit{level, files[0].Name, position, hit.Score}
	}
	return found, nil
}
