package paimon

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

// FullText is the type of the indexes that Tarn searches and writes.
const FullText = "full-text"

// otherTextIndexes are the text indexes of other engines.
var otherTextIndexes = []string{"lucene-fts", "tantivy-fulltext"}

// TextOptions say which column to search, and how.
type TextOptions struct {
	// Column may be empty if only one column has a full-text index.
	Column string
	// Mode, if empty, is the table's full-text-index.search-mode, or else its
	// global-index.search-mode, or else Fast.
	Mode Mode
	// Cache is as in engine.ReaderOptions.
	Cache *archive.Cache
}

// A TextIndex searches one column of a Table. Each archive scores by its own statistics, as
// in Paimon. A query needs to name no column, and any that it names means this one.
type TextIndex struct {
	table    *Table
	column   *tablefile.Field
	cache    *archive.Cache
	layers   []layer
	coverage Coverage
}

// Text prepares the search of a column. It reads the deletion vectors and, unless the mode
// is Fast, the rows that no index covers, whose temporary index stays in memory. So do the
// archives that it builds again: see Coverage.Reindexed.
func (t *Table) Text(ctx context.Context, opts TextOptions) (*TextIndex, error) {
	x := &TextIndex{table: t, cache: opts.Cache}
	if err := x.load(ctx, opts); err != nil {
		return nil, t.blame(err)
	}
	return x, nil
}

func (x *TextIndex) load(ctx context.Context, opts TextOptions) (err error) {
	t := x.table
	mode, err := t.searchMode(opts.Mode, "full-text-index", Fast)
	switch {
	case err != nil:
	case !t.schema.HasPrimaryKey():
		err = t.checkDataEvolution()
	case mode != Fast:
		err = tablefile.Unsupportedf("a primary-key table is searched only in the mode fast, not %s", mode)
	}
	if err != nil {
		return err
	}
	if x.column, err = t.searchedColumn(opts.Column); err != nil {
		return err
	}
	x.coverage.Column = x.column.Name
	entries := t.indexFiles(x.column, FullText)
	for _, other := range otherTextIndexes {
		if len(entries) == 0 && len(t.indexFiles(x.column, other)) > 0 {
			return tablefile.Unsupportedf("the column %q has a %s index, which Tarn does not read; give it a full-text one with 'tarn table create-index'", x.column.Name, other)
		}
	}
	if !t.schema.HasPrimaryKey() {
		return x.addShards(ctx, entries, mode)
	}
	if !slices.Contains(t.textColumns(), x.column.Name) {
		return tablefile.Unsupportedf("the column %q is not in the table's pk-full-text.index.columns; 'tarn index TABLE -o FOLDER' builds an index outside the table", x.column.Name)
	}
	return x.addLevels(ctx, entries)
}

// textColumns returns the columns that have a text index.
func (t *Table) textColumns() (names []string) {
	declared := strings.Split(t.schema.Options["pk-full-text.index.columns"], ",")
	for _, f := range t.schema.Fields {
		indexed := slices.ContainsFunc(t.everyIndex, func(e tablefile.IndexEntry) bool {
			return indexesColumn(&e, &f) && (e.Type == FullText || slices.Contains(otherTextIndexes, e.Type))
		})
		if t.schema.HasPrimaryKey() {
			indexed = slices.ContainsFunc(declared, func(name string) bool { return strings.TrimSpace(name) == f.Name })
		}
		if indexed {
			names = append(names, f.Name)
		}
	}
	return names
}

func (t *Table) searchedColumn(name string) (*tablefile.Field, error) {
	switch indexed := t.textColumns(); {
	case name != "":
	case len(indexed) == 1:
		name = indexed[0]
	case len(indexed) == 0:
		return nil, fmt.Errorf("no column has a full-text index; make one, or name a column and search it in the mode %s", Full)
	default:
		return nil, fmt.Errorf("name the column to search: %s", strings.Join(indexed, " or "))
	}
	return t.textColumn(name)
}

func (t *Table) textColumn(name string) (*tablefile.Field, error) {
	f, err := t.schema.Column(name)
	if err == nil && !f.Type.IsText() {
		return nil, fmt.Errorf("the column %q has the type %s, and full-text search needs STRING, VARCHAR or CHAR", name, f.Type.Name)
	}
	return f, err
}

func (t *Table) shardOf(e *tablefile.IndexEntry) engine.Shard {
	location := t.indexLocation(e)
	return engine.Shard{
		Name: storage.Redact(location), Offset: e.Global.First, First: e.Global.First, Last: e.Global.Last,
		Open: func(ctx context.Context) (io.ReaderAt, error) { return storage.Open(ctx, location) },
	}
}

func (x *TextIndex) addLayer(shards []engine.Shard, l layer) (err error) {
	if len(shards) > 0 {
		l.Shards, err = engine.NewShards(shards, engine.ShardOptions{Cache: x.cache})
		x.layers, x.coverage.Files = append(x.layers, l), x.coverage.Files+len(shards)
	}
	return err
}

// addShards makes a layer of a data-evolution table's archives, and one of the other rows.
func (x *TextIndex) addShards(ctx context.Context, entries []*tablefile.IndexEntry, mode Mode) error {
	t := x.table
	rows, err := t.divide(ctx, x.column, entries)
	if err != nil {
		return err
	}
	shards, hidden := make([]engine.Shard, len(entries)), roaring64.New()
	for i, e := range entries {
		if spanOf(e).rows() > tablefile.MaxFileRows {
			return fmt.Errorf("the archive %s cannot cover %d rows", e.Name, spanOf(e).rows())
		}
		if shards[i] = t.shardOf(e); rows.outdated[e] && slices.Contains(rows.unproven, e) {
			shards[i], err = x.rebuild(ctx, e, spanOf(e).of(rows.doubtful))
		} else {
			spanOf(e).addTo(hidden)
		}
		if err != nil {
			return err
		}
	}
	hidden.AndNot(rows.indexed)
	x.coverage.Reindexed = int64(rows.doubtful.GetCardinality())
	if err := x.addLayer(shards, layer{hidden: hidden}); err != nil {
		return err
	}

	if mode == Fast || rows.unindexed.IsEmpty() {
		x.coverage.Unsearched = int64(rows.unindexed.GetCardinality())
		return nil
	}
	options, err := t.analyzerOptions(x.column)
	if err != nil {
		return err
	}
	shard, err := t.indexInMemory(ctx, x.column, rows.unindexed, options, x.cache)
	if err != nil {
		return err
	}
	return x.addLayer([]engine.Shard{shard}, layer{})
}

// rebuild makes in memory the archive that CreateIndex would put in the place of another.
func (x *TextIndex) rebuild(ctx context.Context, e *tablefile.IndexEntry, rows *roaring64.Bitmap) (engine.Shard, error) {
	options, err := x.table.analyzerOptionsOf(x.column, e)
	if err != nil {
		return engine.Shard{}, err
	}
	shard, err := x.table.indexInMemory(ctx, x.column, rows, options, x.cache)
	shard.First, shard.Last = e.Global.First, e.Global.Last
	return shard, err
}
