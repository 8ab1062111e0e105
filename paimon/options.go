package paimon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/tarn/tarn/tokenize"
)

const (
	optionPrefix       = "full-text."
	optionRowsPerShard = "global-index.row-count-per-shard"
)

// analyzerOptions returns the options for more rows of a full-text index: those that its
// files record or, if it has none, the table's. They have no prefix.
func (t *Table) analyzerOptions(entries []*indexEntry) (map[string]string, error) {
	options := map[string]string{}
	if len(entries) > 0 && len(entries[0].Global.Meta) > 0 {
		if err := json.Unmarshal(entries[0].Global.Meta, &options); err != nil {
			return nil, fmt.Errorf("the options of %s: %w", entries[0].Name, err)
		}
		return tokenize.KnownOptions(options), nil
	}
	for key, value := range t.schema.Options {
		if key, ours := strings.CutPrefix(key, optionPrefix); ours {
			options[key] = value
		}
	}
	return tokenize.KnownOptions(options), nil
}

// newFileOptions puts the user's options over analyzerOptions. They may not set the new files
// of an index apart from its old ones, since a query would then mean two things.
func (t *Table) newFileOptions(entries []*indexEntry, given map[string]string) (map[string]string, error) {
	standing, err := t.analyzerOptions(entries)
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
