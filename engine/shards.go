package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
)

// A Shard is one of several archives that are searched as one.
type Shard struct {
	// Name starts the shard's errors. Empty means "shard" and its index.
	Name string
	// Open is called when a search needs the shard. What it returns is closed afterwards,
	// if it is an io.Closer. The context lasts until then.
	Open func(ctx context.Context) (io.ReaderAt, error)
	// Reader, if not nil, is used in place of Open.
	Reader *Reader
	// Offset is added to the archive's ids to make global ones.
	Offset int64
	// First and Last are the range of global ids that the shard covers, both included. With
	// Open they are required. With a Reader, two zeros mean the range of its rows. A shard
	// whose Last is below its First has no rows, and is not searched.
	First, Last int64
	// PreFilter and Deleted are in the archive's own ids, and apply beside the global ones.
	// They are not copied, and must not change during a search.
	PreFilter, Deleted *roaring64.Bitmap
}

// ShardOptions say how shards are read and scored.
type ShardOptions struct {
	Cache      *archive.Cache // as in ReaderOptions
	ExactReads bool           // likewise
	// SharedStatistics makes the scores those of one archive of all the rows. Every shard's
	// dictionary is then read first, and their options must agree. Without it each shard
	// scores by itself, as in Paimon, and one that the filter excludes is never opened.
	SharedStatistics bool
	// Parallel is how many shards one search has open at a time. Zero means 16, or the number
	// of cores if that is more.
	Parallel int
}

// Shards searches several archives as one, in global row ids. If one fails, so does the
// search. It is safe for concurrent use, and holds nothing that needs closing.
//
// Of the archives of Paimon's native engine that convert to more than half the cache, it keeps
// up to [ShardOptions.Parallel] in memory, so that each search need not convert them again.
type Shards struct {
	shards []Shard
	byID   []int // the shards that have rows, in the order of their ids
	opts   ShardOptions

	mu          sync.Mutex
	stats       []archive.Stats             // by shard, of the readers that were closed
	conversions map[int]*blockio.Conversion // by shard, of foreign archives too large for the cache
}

// NewShards checks that no two shards cover the same id. It opens none of them.
func NewShards(shards []Shard, opts ShardOptions) (*Shards, error) {
	if opts.Parallel < 0 {
		return nil, errors.New("the number of shards to open at a time cannot be negative")
	}
	opts.Parallel = cmp.Or(opts.Parallel, max(16, runtime.GOMAXPROCS(0)))
	s := &Shards{
		shards: slices.Clone(shards), opts: opts,
		stats: make([]archive.Stats, len(shards)), conversions: make(map[int]*blockio.Conversion),
	}
	for i := range s.shards {
		shard := &s.shards[i]
		shard.Name = cmp.Or(shard.Name, fmt.Sprintf("shard %d", i))
		if shard.Reader == nil && shard.Open == nil {
			return nil, fmt.Errorf("%s has neither a Reader nor a function to open it", shard.Name)
		}
		if r := shard.Reader; r != nil && shard.First == 0 && shard.Last == 0 {
			shard.First, shard.Last = r.segment.First+shard.Offset, r.segment.Last+shard.Offset
		}
		if shard.First < 0 || shard.Offset < 0 {
			return nil, fmt.Errorf("%s has a negative offset or first row id", shard.Name)
		}
		if shard.Reader != nil {
			if err := shard.checkIDs(shard.Reader); err != nil {
				return nil, fmt.Errorf("%s: %w", shard.Name, err)
			}
		}
		if shard.First <= shard.Last {
			s.byID = append(s.byID, i)
		}
	}
	slices.SortStableFunc(s.byID, func(a, b int) int { return cmp.Compare(s.shards[a].First, s.shards[b].First) })
	for i := 1; i < len(s.byID); i++ {
		if a, b := &s.shards[s.byID[i-1]], &s.shards[s.byID[i]]; b.First <= a.Last {
			return nil, fmt.Errorf("the row ids of %s (%d to %d) and %s (%d to %d) overlap", a.Name, a.First, a.Last, b.Name, b.First, b.Last)
		}
	}
	return s, nil
}

// checkIDs makes sure that a shard covers the rows of its archive.
func (shard *Shard) checkIDs(r *Reader) error {
	seg := r.segment
	if seg.Rows > 0 && (seg.Last > math.MaxInt64-shard.Offset || seg.First+shard.Offset < shard.First || seg.Last+shard.Offset > shard.Last) {
		return fmt.Errorf("it holds the row ids %d to %d, which with its offset of %d are not within %d to %d",
			seg.First, seg.Last, shard.Offset, shard.First, shard.Last)
	}
	return nil
}

// Reader opens the shard that was number i of those given to NewShards. Call release when
// done with the reader.
func (s *Shards) Reader(ctx context.Context, i int) (r *Reader, release func(), err error) {
	if i < 0 || i >= len(s.shards) {
		return nil, nil, fmt.Errorf("there is no shard %d among %d", i, len(s.shards))
	}
	v, err := s.visit(ctx, i)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.shards[i].Name, err)
	}
	return v.Reader, sync.OnceFunc(v.end), nil
}

// Stats sums the counters of all shards. Rounds is the most that any one has made.
func (s *Shards) Stats() (total archive.Stats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var rounds int64
	for i, stats := range s.stats {
		if r := s.shards[i].Reader; r != nil {
			stats = r.Stats()
		}
		total.Add(stats)
		rounds = max(rounds, stats.Rounds)
	}
	total.Rounds = rounds
	return total
}

// covering returns the shard whose range has an id.
func (s *Shards) covering(id int64) (shard int, ok bool) {
	at, _ := slices.BinarySearchFunc(s.byID, id, func(i int, id int64) int { return cmp.Compare(s.shards[i].Last, id) })
	if at == len(s.byID) || s.shards[s.byID[at]].First > id {
		return 0, false
	}
	return s.byID[at], true
}
