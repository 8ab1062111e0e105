package paimon

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
)

const (
	optionDataEvolution   = "data-evolution.enabled"
	optionRowTracking     = "row-tracking.enabled"
	optionDeletionVectors = "deletion-vectors.enabled"
	optionRowsPerShard    = "global-index.row-count-per-shard"
)

// optionsOfTheFiles start the options that name columns, or say how files were written.
var optionsOfTheFiles = []string{"fields.", "pk-", "partition.", optionDeletionVectors, optionDataEvolution, optionRowTracking}

// withLatestOptions returns the schema by which an earlier snapshot is read. As in Paimon, it has
// the table's latest options, but those that must fit the snapshot stay as they were.
func withLatestOptions(then, latest *tablefile.Schema) *tablefile.Schema {
	stays := func(key, _ string) bool {
		return slices.ContainsFunc(optionsOfTheFiles, func(start string) bool { return strings.HasPrefix(key, start) })
	}
	s := *then
	s.Options = map[string]string{}
	maps.Copy(s.Options, latest.Options)
	maps.DeleteFunc(s.Options, stays)
	for key, value := range then.Options {
		if stays(key, value) {
			s.Options[key] = value
		}
	}
	return &s
}

// A Mode says what a search does about the rows that no index covers.
type Mode string

const (
	// Fast leaves them out.
	Fast Mode = "fast"
	// Full reads them. A full-text search puts them in a temporary index with its own statistics.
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

// checkReadable refuses the tables whose rows are not simply those of their snapshots' files.
func (t *Table) checkReadable() error {
	const otherwise = "read it with Paimon, or copy it to a plain table"
	options := t.schema.Options
	if kind := strings.ToLower(cmp.Or(options["type"], "table")); kind != "table" && kind != "materialized-table" {
		return tablefile.Unsupportedf("Tarn does not read a table of the type %s; %s", kind, otherwise)
	}
	for _, option := range []string{"branch", "scan.fallback-branch", "scan.primary-branch", "scan.fallback-snapshot-branch", "scan.fallback-delta-branch"} {
		if branch := options[option]; branch != "" && branch != "main" {
			return tablefile.Unsupportedf("Tarn reads only the main branch, and the table sets %s = %s; %s", option, branch, otherwise)
		}
	}
	if t.schema.Enabled("query-auth.enabled") {
		return tablefile.Unsupportedf("the table sets query-auth.enabled, so its catalog has to authorise each read; read it with Paimon")
	}
	return nil
}

// checkDataEvolution names the settings that a global index needs and the table lacks.
func (t *Table) checkDataEvolution() error {
	if t.schema.HasPrimaryKey() {
		return tablefile.Unsupportedf("a primary-key table is indexed by Paimon's compaction: set pk-full-text.index.columns and deletion-vectors.enabled, and compact it")
	}
	var missing []string
	if cmp.Or(t.schema.Options["bucket"], "-1") != "-1" {
		missing = append(missing, "bucket = -1")
	}
	for _, option := range []string{optionRowTracking, optionDataEvolution} {
		if !t.schema.Enabled(option) {
			missing = append(missing, option+" = true")
		}
	}
	if len(missing) > 0 {
		return tablefile.Unsupportedf("an index needs a table that was created with %s; 'tarn index TABLE -o FOLDER' builds a full-text one outside the table", strings.Join(missing, ", "))
	}
	return nil
}

// RowsPerShard returns how many row ids a file of a full-text or vector index covers at most.
func (t *Table) RowsPerShard() (int64, error) { return t.rowsPerShard(nil) }

func (t *Table) rowsPerShard(given map[string]string) (int64, error) {
	return countOption(optionRowsPerShard, cmp.Or(given[optionRowsPerShard], t.schema.Options[optionRowsPerShard], "100000"))
}

// countOption reads a number of rows, or of parts of an index.
func countOption(key, text string) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s must be a whole number above 0, not %q", key, text)
	}
	return min(n, math.MaxInt32), nil
}

// memoryOption reads a size such as "64 kb", whose units Paimon takes as powers of 1024.
// It returns 0 if the option is not set.
func memoryOption(options map[string]string, key string) (int64, error) {
	text, set := options[key]
	if !set {
		return 0, nil
	}
	if parts := regexp.MustCompile(`^\s*(\d{1,15})\s*([kmgt]?)(b|bytes|[ie]bibytes)?\s*$`).FindStringSubmatch(strings.ToLower(text)); parts != nil {
		n, _ := strconv.ParseInt(parts[1], 10, 64)
		if shift := 10 * strings.Index("bkmgt", parts[2]); n < 1<<(62-shift) {
			return n << shift, nil
		}
	}
	return 0, fmt.Errorf("%s must be a size such as 64 kb, not %q", key, text)
}
