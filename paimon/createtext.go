package paimon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
	"github.com/tarn/tarn/tokenize"
)

// ErrOtherReaders refuses a table's first Tarn archive without CreateOptions.ReadersUseTarn.
var ErrOtherReaders = errors.New("only Tarn reads the archives that Tarn writes, so the table's other readers will need its library or plug-in")

func (b *build) textRecipe(standing []*tablefile.IndexEntry) (r recipe, err error) {
	if _, err := b.textColumn(b.opts.Column); err != nil {
		return r, err
	}
	options, err := b.newAnalyzerOptions(standing)
	if err != nil {
		return r, err
	}
	meta, err := json.Marshal(options)
	if err != nil {
		return r, err
	}
	r.write = func(ctx context.Context, j *job) error {
		w, err := engine.NewWriterContext(ctx, engine.WriterOptions{Options: options, Threads: j.threads, Memory: j.memory, TempDir: b.opts.TempDir})
		if err != nil {
			return err
		}
		defer w.Close()
		if err := b.feed(ctx, w, b.change.column, j.live, j.entry.Global.First, j.countRow); err != nil {
			return err
		}
		j.entry.Global.Meta = meta
		return b.change.writeIndex(ctx, j.entry, w)
	}
	r.rows, err = b.rowsPerShard(b.opts.Options)
	return r, err
}

// newAnalyzerOptions puts the user's options over analyzerOptions. They may not set the new files
// apart from the old ones of their partitions, since a query would then mean two things.
func (b *build) newAnalyzerOptions(standing []*tablefile.IndexEntry) (map[string]string, error) {
	before, err := b.analyzerOptions(b.change.column)
	if err != nil {
		return nil, err
	}
	options := map[string]string{}
	maps.Copy(options, before)
	for key, value := range b.opts.Options {
		if key != optionRowsPerShard {
			options[strings.TrimPrefix(key, analyzerPrefix)] = value
		}
	}
	parsed, err := tokenize.ParseOptions(options)
	switch {
	case err != nil:
		return nil, err
	case len(parsed.Fields) > 1:
		return nil, fmt.Errorf("the index of a column has one field, and the options name %d", len(parsed.Fields))
	case len(standing) == 0:
		return options, nil
	}
	if old, err := tokenize.ParseOptions(before); err != nil || !maps.Equal(old.Map(), parsed.Map()) {
		return nil, fmt.Errorf("the index was built with other options, %s; drop it first to change them", standing[0].Global.Meta)
	}
	return options, nil
}

// hasTarnArchive reports whether the table's readers are known to need Tarn already.
func (t *Table) hasTarnArchive(ctx context.Context) bool {
	return slices.ContainsFunc(t.indexes, func(e *tablefile.IndexEntry) bool {
		if e.Type != FullText {
			return false
		}
		file, err := storage.Open(ctx, t.indexLocation(e))
		if err != nil {
			return false
		}
		defer file.Close()
		_, err = blockio.Open(ctx, file, blockio.Options{})
		return err == nil
	})
}
