package paimon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/storage"
	"github.com/tarn/tarn/vector"
)

// ErrOtherReaders refuses a table's first Tarn archive without CreateOptions.ReadersUseTarn.
var ErrOtherReaders = errors.New("only Tarn reads the archives that Tarn writes, so the table's other readers will need its library or plug-in")

// CreateOptions say which index to build, and with what means.
type CreateOptions struct {
	CommitOptions
	// ReadersUseTarn states that whatever else reads the table has Tarn's library or plug-in.
	// The first archive that Tarn adds to a table needs it.
	ReadersUseTarn bool
	// Options go over the table's own: those of an analyzer, with or without the prefix
	// "full-text.", and global-index.row-count-per-shard; or those of the other type of index.
	Options map[string]string
	// Threads, Memory and TempDir are as in engine.WriterOptions, for all shards together.
	Threads int
	Memory  int64
	TempDir string
	// Progress, if not nil, has its counters kept up to date.
	Progress *Progress
}

// Progress counts rows. Any goroutine may read it.
type Progress struct{ Done, Total atomic.Int64 }

// CreateIndex indexes the rows of a column that its index does not cover yet, and commits the
// new files in one snapshot. A file whose rows were rewritten is built again. If there is
// nothing to do, it commits nothing.
func CreateIndex(ctx context.Context, location string, opts CreateOptions) (Commit, error) {
	t, err := Open(ctx, location, OpenOptions{Partitions: opts.Partitions})
	if err != nil {
		return Commit{}, err
	}
	b := &build{Table: t, opts: opts}
	if err := b.plan(ctx); err != nil || len(b.shards)+len(b.change.removed) == 0 {
		return Commit{}, t.blame(err)
	}
	if err := b.checkAllowed(ctx); err != nil {
		return Commit{}, t.blame(err)
	}
	defer b.change.cleanUp(ctx)
	if err := b.writeShards(ctx); err != nil {
		return Commit{}, t.blame(err)
	}
	commit, err := b.change.commit(ctx)
	return commit, t.blame(err)
}

// A build is one run of CreateIndex.
type build struct {
	*Table
	opts    CreateOptions
	change  *change
	options map[string]string // of a full-text index
	scalar  scalar.WriterOptions
	vector  vector.WriterOptions
	live    *roaring64.Bitmap
	shards  []shard
}

// A shard is the rows of one new file.
type shard struct {
	span
	bucket bucket
}

func (b *build) plan(ctx context.Context) (err error) {
	if b.change, err = newChange(b.Table, b.opts.CommitOptions); err != nil {
		return err
	}
	if b.opts.Threads < 0 || b.opts.Memory < 0 {
		return errors.New("the threads and the memory cannot be negative")
	}
	column, entries := b.change.column, b.indexFiles(b.change.column, b.change.indexType)
	var size int64
	switch {
	case b.change.indexType == FullText:
		size, err = b.planText(entries)
	case vector.Type(b.change.indexType).Check() == nil:
		size, err = b.planVector(ctx)
	default:
		size, err = b.planScalar()
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e *indexEntry) bool { return len(e.Global.ExtraFields) > 0 }) {
		return unsupportedf("the column %q starts a %s index of several columns, which Tarn does not add to; use Paimon's create_global_index", column.Name, b.change.indexType)
	}
	covered, err := b.coverageOf(ctx, column, entries)
	if err != nil {
		return err
	}
	b.change.removed = covered.stale
	b.cutShards(slices.DeleteFunc(entries, func(e *indexEntry) bool { return slices.Contains(covered.stale, e) }), size)
	for _, s := range b.shards {
		for _, g := range b.groupsIn(s.span) {
			if f := g.source(column, g.first); f != nil && f.checkFormat() != nil {
				return f.checkFormat()
			}
		}
	}
	b.live, err = b.liveRows(ctx)
	return err
}

// planText reads the options of a full-text index, and returns how many rows a shard has.
func (b *build) planText(entries []*indexEntry) (rows int64, err error) {
	if _, err := b.schema.textColumn(b.opts.Column); err != nil {
		return 0, err
	}
	if b.options, err = b.newFileOptions(entries, b.opts.Options); err != nil {
		return 0, err
	}
	return b.rowsPerShard(b.opts.Options)
}

// cutShards divides the rows outside some index files as Paimon does: at the multiples of a
// size, at gaps, and between partitions.
func (b *build) cutShards(kept []*indexEntry, size int64) {
	for _, g := range b.groups {
		for first := g.first; first <= g.last; {
			for len(kept) > 0 && kept[0].Global.Last < first {
				kept = kept[1:]
			}
			last := min(g.last, first-first%size+size-1)
			if len(kept) > 0 {
				if kept[0].Global.First <= first {
					first = kept[0].Global.Last + 1
					continue
				}
				last = min(last, kept[0].Global.First-1)
			}
			if n := len(b.shards) - 1; n >= 0 && b.shards[n].last+1 == first && b.shards[n].bucket == g.bucket && first%size != 0 {
				b.shards[n].last = last
			} else {
				b.shards = append(b.shards, shard{span{first, last}, g.bucket})
			}
			first = last + 1
		}
	}
}

// checkAllowed reports all that the user has yet to state, not only the first thing.
func (b *build) checkAllowed(ctx context.Context) error {
	err := b.change.checkAllowed(ctx)
	if err != nil && !errors.Is(err, ErrOtherWriters) {
		return err
	}
	if b.change.indexType == FullText && !b.opts.ReadersUseTarn && !b.hasTarnArchive(ctx) {
		err = errors.Join(err, ErrOtherReaders)
	}
	return err
}

// hasTarnArchive reports whether the table's readers are known to need Tarn already.
func (t *Table) hasTarnArchive(ctx context.Context) bool {
	return slices.ContainsFunc(t.indexes, func(e indexEntry) bool {
		if e.Type != FullText {
			return false
		}
		file, err := storage.Open(ctx, t.indexLocation(&e))
		if err != nil {
			return false
		}
		defer file.Close()
		_, err = blockio.Open(ctx, file, blockio.Options{})
		return err == nil
	})
}

func (b *build) writeShards(ctx context.Context) error {
	meta, err := json.Marshal(b.options)
	if err != nil {
		return err
	}
	folder, external := b.path("index"), b.schema.Options["global-index.external-path"]
	if external != "" {
		folder = externalLocation(external)
	}
	if err := storage.MakeFolder(ctx, folder); err != nil {
		return err
	}

	progress := cmp.Or(b.opts.Progress, new(Progress))
	rows := make([]*roaring64.Bitmap, len(b.shards))
	for i, s := range b.shards {
		e := &indexEntry{
			Partition: []byte(s.bucket.partition.key), Bucket: s.bucket.number, Type: b.change.indexType, Rows: s.rows(),
			Name:   fmt.Sprintf("%s-global-index-%s.index", b.change.indexType, uuid.New()),
			Global: &globalIndex{First: s.first, Last: s.last, FieldID: b.change.column.ID, Meta: meta, Source: scanRecord(b.snapshot.ID)},
		}
		if external != "" {
			e.ExternalPath = strings.TrimSuffix(external, "/") + "/" + e.Name
		}
		b.change.added, rows[i] = append(b.change.added, e), roaring64.And(s.bitmap(), b.live)
		b.change.rows += int64(rows[i].GetCardinality())
	}
	progress.Total.Store(b.change.rows)

	// A thread for each shard wastes less than many threads on one, which wait for its rows.
	threads := cmp.Or(b.opts.Threads, runtime.GOMAXPROCS(0))
	memory := cmp.Or(b.opts.Memory, defaultMemory)
	atOnce := max(1, min(threads, len(b.shards), int(memory/leastShardMemory)))
	options := engine.WriterOptions{Options: b.options, Threads: threads / atOnce, Memory: memory / int64(atOnce), TempDir: b.opts.TempDir}
	return inParallel(ctx, atOnce, b.change.added, func(ctx context.Context, i int, e *indexEntry) error {
		if b.vector.Type != "" {
			return b.writeVector(ctx, e, rows[i], options.Threads, func() { progress.Done.Add(1) })
		}
		if e.Type != FullText {
			return b.writeScalar(ctx, e, options.Memory, func(id int64) {
				if rows[i].Contains(uint64(id)) {
					progress.Done.Add(1)
				}
			})
		}
		w, err := engine.NewWriterContext(ctx, options)
		if err != nil {
			return err
		}
		defer w.Close()
		if err := b.feed(ctx, w, b.change.column, rows[i], e.Global.First, func() { progress.Done.Add(1) }); err != nil {
			return err
		}
		e.Size, err = b.change.writeNew(ctx, b.indexLocation(e), w)
		return err
	})
}

const (
	defaultMemory    = 400 << 20 // as for one writer
	leastShardMemory = 32 << 20  // below it, a shard of the usual size spills often
)
