package paimon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
	"github.com/tarn/tarn/vector"
)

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
// new files in one snapshot. A file whose rows were rewritten, or may have been, is built
// again. If there is nothing to do, it commits nothing.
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
	opts   CreateOptions
	change *change
	recipe recipe
	shards []shard
}

// A recipe makes the files of one type of index.
type recipe struct {
	rows  int64 // of a file, at most
	write func(context.Context, *job) error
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
	column, standing := b.change.column, b.indexFiles(b.change.column, b.change.indexType)
	switch {
	case b.change.indexType == FullText:
		b.recipe, err = b.textRecipe(standing)
	case vector.Type(b.change.indexType).Check() == nil:
		b.recipe, err = b.vectorRecipe(ctx)
	default:
		b.recipe, err = b.scalarRecipe()
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(standing, func(e *tablefile.IndexEntry) bool { return len(e.Global.ExtraFields) > 0 }) {
		return tablefile.Unsupportedf("the column %q starts a %s index of several columns, which Tarn does not add to; use Paimon's create_global_index", column.Name, b.change.indexType)
	}
	covered, err := b.history().validity(ctx, column, standing)
	if err != nil {
		return err
	}
	b.change.removed = slices.Collect(maps.Keys(covered.outdated))
	b.cutShards(slices.DeleteFunc(standing, func(e *tablefile.IndexEntry) bool { return covered.outdated[e] }), b.recipe.rows)
	return b.checkFormats()
}

func (b *build) checkFormats() error {
	for _, s := range b.shards {
		for _, g := range b.groupsIn(s.span) {
			if f, _ := g.source(b.change.column, max(g.first, s.first)); f != nil && f.checkFormat() != nil {
				return f.checkFormat()
			}
		}
	}
	return nil
}

// cutShards divides the rows outside some index files as Paimon does: at the multiples of a
// size, at gaps, and between partitions.
func (b *build) cutShards(kept []*tablefile.IndexEntry, size int64) {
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

const (
	defaultMemory    = 400 << 20 // as for one writer
	leastShardMemory = 32 << 20  // below it, a shard of the usual size spills often
)

// A job is the writing of one file.
type job struct {
	entry   *tablefile.IndexEntry
	live    *roaring64.Bitmap // its rows that are not deleted
	threads int
	memory  int64

	done           *atomic.Int64
	read, reported int64
	total          int64
}

func (j *job) countRow() {
	const step = 1024 // so that the jobs seldom meet at the counter
	if j.read++; j.read%step == 0 {
		j.report()
	}
}

// report holds to the total, which leaves out the deleted rows that a scalar index reads too.
func (j *job) report() {
	done := min(j.read, j.total)
	j.done.Add(done - j.reported)
	j.reported = done
}

func (b *build) writeShards(ctx context.Context) error {
	live, err := b.liveRows(ctx)
	if err != nil {
		return err
	}
	folder, external := storage.Join(b.location, "index"), b.schema.Options["global-index.external-path"]
	if external != "" {
		folder = externalLocation(external)
	}
	if err := storage.MakeFolder(ctx, folder); err != nil {
		return err
	}

	// A thread for each shard wastes less than many threads on one, which wait for its rows.
	threads := cmp.Or(b.opts.Threads, runtime.GOMAXPROCS(0))
	memory := cmp.Or(b.opts.Memory, defaultMemory)
	atOnce := max(1, min(threads, len(b.shards), int(memory/leastShardMemory)))
	progress := cmp.Or(b.opts.Progress, new(Progress))
	jobs := make([]*job, len(b.shards))
	for i, s := range b.shards {
		j := &job{entry: b.newEntry(s, external), live: s.of(live), threads: threads / atOnce, memory: memory / int64(atOnce), done: &progress.Done}
		jobs[i], j.total = j, int64(j.live.GetCardinality())
		b.change.added, b.change.rows = append(b.change.added, j.entry), b.change.rows+j.total
	}
	progress.Done.Store(0)
	progress.Total.Store(b.change.rows)
	return parallel.Each(ctx, len(jobs), atOnce, func(ctx context.Context, i int) error {
		defer jobs[i].report()
		return b.recipe.write(ctx, jobs[i])
	})
}

func (b *build) newEntry(s shard, externalFolder string) *tablefile.IndexEntry {
	e := &tablefile.IndexEntry{
		Partition: []byte(s.bucket.partition), Bucket: s.bucket.number, Type: b.change.indexType, Rows: s.rows(),
		Name:   fmt.Sprintf("%s-global-index-%s.index", b.change.indexType, uuid.New()),
		Global: &tablefile.GlobalIndex{First: s.first, Last: s.last, FieldID: b.change.column.ID, Source: tablefile.ScanRecord(b.snapshot.ID)},
	}
	if externalFolder != "" {
		e.ExternalPath = strings.TrimSuffix(externalFolder, "/") + "/" + e.Name
	}
	return e
}
