package paimon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/tokenize"
)

// analyzerPrefix starts the names of an analyzer's options among a table's.
const analyzerPrefix = "full-text."

// analyzerOptions returns the options, with no prefix, for more rows of a column's full-text
// index: those that its files record, in the chosen partitions if it can, or else the table's.
func (t *Table) analyzerOptions(column *tablefile.Field) (map[string]string, error) {
	return t.analyzerOptionsOf(column, t.findIndex(func(e *tablefile.IndexEntry) bool {
		return e.Type == FullText && indexesColumn(e, column) && len(e.Global.Meta) > 0
	}))
}

// analyzerOptionsOf returns the options that a file records, if it does, or else the table's.
func (t *Table) analyzerOptionsOf(column *tablefile.Field, e *tablefile.IndexEntry) (map[string]string, error) {
	options := map[string]string{}
	if e != nil && len(e.Global.Meta) > 0 {
		if err := json.Unmarshal(e.Global.Meta, &options); err != nil {
			return nil, fmt.Errorf("the options of %s: %w", e.Name, err)
		}
		return tokenize.KnownOptions(options), nil
	}
	for key, value := range t.schema.Options {
		if key, ours := strings.CutPrefix(key, analyzerPrefix); ours {
			options[key] = value
		}
	}
	name := "fields." + column.Name + ".pk-full-text.index.options"
	if declared := t.schema.Options[name]; t.schema.HasPrimaryKey() && strings.TrimSpace(declared) != "" {
		var own map[string]any // Paimon takes a number or a boolean for its text
		decoder := json.NewDecoder(strings.NewReader(declared))
		decoder.UseNumber()
		if err := decoder.Decode(&own); err != nil {
			return nil, fmt.Errorf("%s must be a JSON object: %w", name, err)
		}
		for key, value := range own {
			options[strings.TrimPrefix(key, analyzerPrefix)] = fmt.Sprint(value)
		}
	}
	return tokenize.KnownOptions(options), nil
}

// indexInMemory makes a temporary archive of some rows, under their own ids.
func (t *Table) indexInMemory(ctx context.Context, column *tablefile.Field, rows *roaring64.Bitmap, options map[string]string, cache *archive.Cache) (shard engine.Shard, err error) {
	w, err := engine.NewWriterContext(ctx, engine.WriterOptions{Options: options})
	if err != nil {
		return shard, err
	}
	defer w.Close()
	if err := t.feed(ctx, w, column, rows, 0, func() {}); err != nil {
		return shard, err
	}
	var file bytes.Buffer
	if _, err := w.WriteTo(&file); err != nil {
		return shard, err
	}
	shard.Name = "the temporary index"
	shard.Reader, err = engine.Open(ctx, bytes.NewReader(file.Bytes()), engine.ReaderOptions{Cache: cache})
	return shard, err
}

// feed adds the texts of some rows to a writer, under their ids less an offset.
func (t *Table) feed(ctx context.Context, w *engine.Writer, column *tablefile.Field, rows *roaring64.Bitmap, offset int64, countRow func()) error {
	return scanColumn(ctx, t, column, rows, (*tablefile.Cursor).Cell, func(id int64, text tablefile.Cell) error {
		if countRow(); text.Null {
			return nil
		}
		return blameRow(id, w.Add(id-offset, text.Text))
	})
}

// blameRow gives an error the table's id of a row, where a writer knows only the shard's.
func blameRow(id int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("row %d: %w", id, err)
}
