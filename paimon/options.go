package paimon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/tokenize"
)

const (
	optionPrefix       = "full-text."
	optionRowsPerShard = "global-index.row-count-per-shard"
)

// analyzerOptions returns the options, with no prefix, for more rows of a column's full-text
// index: those that its files record, in the chosen partitions if it can, or else the table's.
func (t *Table) analyzerOptions(column *field) (map[string]string, error) {
	options := map[string]string{}
	for _, e := range slices.Concat(t.indexes, t.everyIndex) {
		if e.Type == FullText && e.Global != nil && e.Global.FieldID == column.ID && len(e.Global.Meta) > 0 {
			if err := json.Unmarshal(e.Global.Meta, &options); err != nil {
				return nil, fmt.Errorf("the options of %s: %w", e.Name, err)
			}
			return tokenize.KnownOptions(options), nil
		}
	}
	for key, value := range t.schema.Options {
		if key, ours := strings.CutPrefix(key, optionPrefix); ours {
			options[key] = value
		}
	}
	return tokenize.KnownOptions(options), nil
}

// newFileOptions puts the user's options over analyzerOptions. They may not set the new files
// apart from the old ones of their partitions, since a query would then mean two things.
func (b *build) newFileOptions(entries []*indexEntry, given map[string]string) (map[string]string, error) {
	standing, err := b.analyzerOptions(b.change.column)
	if err != nil {
		return nil, err
	}
	options := map[string]string{}
	maps.Copy(options, standing)
	for key, value := range given {
		if key != optionRowsPerShard {
			options[strings.TrimPrefix(key, optionPrefix)] = value
		}
	}
	parsed, err := tokenize.ParseOptions(options)
	switch {
	case err != nil:
		return nil, err
	case len(parsed.Fields) > 1:
		return nil, fmt.Errorf("the index of a column has one field, and the options name %d", len(parsed.Fields))
	case len(entries) == 0:
		return options, nil
	}
	if old, err := tokenize.ParseOptions(standing); err != nil || !maps.Equal(old.Map(), parsed.Map()) {
		return nil, fmt.Errorf("the index was built with other options, %s; drop it first to change them", entries[0].Global.Meta)
	}
	return options, nil
}

// RowsPerShard returns how many row ids a file of a global index covers at most.
func (t *Table) RowsPerShard() (int64, error) { return t.rowsPerShard(nil) }

func (t *Table) rowsPerShard(given map[string]string) (int64, error) {
	text := cmp.Or(given[optionRowsPerShard], t.schema.Options[optionRowsPerShard], "100000")
	rows, err := strconv.ParseInt(text, 10, 64)
	if err != nil || rows < 1 {
		return 0, fmt.Errorf("%s must be a whole number above 0, not %q", optionRowsPerShard, text)
	}
	return min(rows, maxRowID), nil
}
