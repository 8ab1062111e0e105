package paimon

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/storage"
)

// FullText is the type of the indexes that Tarn searches and writes.
const FullText = "full-text"

// otherTextIndexes are the text indexes of other engines.
var otherTextIndexes = []string{"lucene-fts", "tantivy-fulltext"}

// A Mode says what a search does about the rows that no index covers.
type Mode string

const (
	// Fast leaves them out.
	Fast Mode = "fast"
	// Full reads them, and puts them in a temporary index with its own statistics.
	Full Mode = "full"
	// Detail finds the same rows as Full. In Paimon the two only plan differently.
	Detail Mode = "detail"
)

// searchMode returns the mode that was asked for, or else the table's for a kind of index,
// or else its mode for all kinds, or else the fallback.
func (t *Table) searchMode(asked Mode, kind string, fallback Mode) (Mode, error) {
	options := t.schema.Options
	mode := Mode(strings.ToLower(cmp.Or(string(asked), options[kind+".search-mode"], options["global-index.search-mode"], string(fallback))))
	if mode != Fast && mode != Full && mode != Detail {
		return "", fmt.Errorf("unknown search mode %q; the modes are fast, full and detail", mode)
	}
	return mode, nil
}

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
	table      *Table
	column     *field
	cache      *archive.Cache
	layers     []layer
	archives   int
	unsearched int64
}

// Text prepares the search of a column. It reads the deletion vectors and, unless the mode
// is Fast, the rows that no index covers, whose temporary index stays in memory.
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
	case !t.schema.hasPrimaryKey():
		err = t.schema.checkDataEvolution()
	case mode != Fast:
		err = unsupportedf("a primary-key table is searched only in the mode fast, not %s", mode)
	}
	if err != nil {
		return err
	}
	if x.column, err = t.searchedColumn(opts.Column); err != nil {
		return err
	}
	entries := t.indexFiles(x.column, FullText)
	for _, other := range otherTextIndexes {
		if len(entries) == 0 && len(t.indexFiles(x.column, other)) > 0 {
			return unsupportedf("the column %q has a %s index, which Tarn does not read; give it a full-text one with 'tarn table create-index'", x.column.Name, other)
		}
	}
	if !t.schema.hasPrimaryKey() {
		return x.addShards(ctx, entries, mode)
	}
	if !slices.Contains(t.TextColumns(), x.column.Name) {
		return unsupportedf("the column %q is not in the table's pk-full-text.index.columns; 'tarn index TABLE -o FOLDER' builds an index outside the table", x.column.Name)
	}
	return x.addLevels(ctx, entries)
}

// TextColumns returns the columns that have a text index.
func (t *Table) TextColumns() (names []string) {
	declared := strings.Split(t.schema.Options["pk-full-text.index.columns"], ",")
	for _, f := range t.schema.Fields {
		indexed := slices.ContainsFunc(t.everyIndex, func(e indexEntry) bool {
			return e.Global != nil && e.Global.FieldID == f.ID && (e.Type == FullText || slices.Contains(otherTextIndexes, e.Type))
		})
		if t.schema.hasPrimaryKey() {
			indexed = slices.ContainsFunc(declared, func(name string) bool { return strings.TrimSpace(name) == f.Name })
		}
		if indexed {
			names = append(names, f.Name)
		}
	}
	return names
}

func (t *Table) searchedColumn(name string) (*field, error) {
	switch indexed := t.TextColumns(); {
	case name != "":
	case len(indexed) == 1:
		name = indexed[0]
	case len(indexed) == 0:
		return nil, fmt.Errorf("no column has a full-text index; make one, or name a column and search it in the mode %s", Full)
	default:
		return nil, fmt.Errorf("name the column to search: %s", strings.Join(indexed, " or "))
	}
	return t.schema.textColumn(name)
}

func (t *Table) shardOf(e *indexEntry) engine.Shard {
	location := t.indexLocation(e)
	return engine.Shard{
		Name: storage.Redact(location), Offset: e.Global.First, First: e.Global.First, Last: e.Global.Last,
		Open: func(ctx context.Context) (io.ReaderAt, error) { return storage.Open(ctx, location) },
	}
}

func (x *TextIndex) addLayer(shards []engine.Shard, l layer) (err error) {
	if len(shards) > 0 {
		l.Shards, err = engine.NewShards(shards, engine.ShardOptions{Cache: x.cache})
		x.layers, x.archives = append(x.layers, l), x.archives+len(shards)
	}
	return err
}

// addShards makes a layer of a data-evolution table's archives, and one of the other rows.
func (x *TextIndex) addShards(ctx context.Context, entries []*indexEntry, mode Mode) error {
	t := x.table
	live, err := t.liveRows(ctx)
	if err != nil {
		return err
	}
	covered, err := t.coverageOf(ctx, x.column, entries)
	if err != nil {
		return err
	}
	var shards []engine.Shard
	hidden := roaring64.New()
	for _, e := range entries {
		shards = append(shards, t.shardOf(e))
		e.Global.span().addTo(hidden)
	}
	hidden.AndNot(roaring64.And(covered.current, live))
	if err := x.addLayer(shards, layer{hidden: hidden}); err != nil {
		return err
	}

	rest := roaring64.AndNot(live, covered.current)
	if mode == Fast || rest.IsEmpty() {
		x.unsearched = int64(rest.GetCardinality())
		return nil
	}
	options, err := t.analyzerOptions(x.column)
	if err != nil {
		return err
	}
	shard, err := x.indexInMemory(ctx, rest, options)
	if err != nil {
		return err
	}
	return x.addLayer([]engine.Shard{shard}, layer{})
}

func (x *TextIndex) indexInMemory(ctx context.Context, rows *roaring64.Bitmap, options map[string]string) (shard engine.Shard, err error) {
	w, err := engine.NewWriterContext(ctx, engine.WriterOptions{Options: options})
	if err != nil {
		return shard, err
	}
	defer w.Close()
	if err := x.table.feed(ctx, w, x.column, rows, 0, func() {}); err != nil {
		return shard, err
	}
	var file bytes.Buffer
	if _, err := w.WriteTo(&file); err != nil {
		return shard, err
	}
	shard.Name = "the unindexed rows"
	shard.Reader, err = engine.Open(ctx, bytes.NewReader(file.Bytes()), engine.ReaderOptions{Cache: x.cache})
	return shard, err
}

// feed adds the texts of some rows to a writer, under their ids less an offset.
func (t *Table) feed(ctx context.Context, w *engine.Writer, column *field, rows *roaring64.Bitmap, offset int64, afterRow func()) error {
	return t.scan(ctx, []*field{column}, rows, func(id int64, cells []cell) error {
		afterRow()
		if cells[0].null {
			return nil
		}
		if err := w.Add(id-offset, cells[0].text); err != nil {
			return fmt.Errorf("row %d: %w", id, err)
		}
		return nil
	})
}
