package tokenize

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/internal/analysis"
)

// The keys that apply to a whole index. Those of an analyzer are analysis.Keys.
const (
	keyTextFields = "text-fields"
	keyTextField  = "text-field"
	keyRowIDField = "row-id-field"
	keyK1         = "bm25.k1"
	keyB          = "bm25.b"

	fieldPrefix     = "fields."
	fieldSeparators = ",;"
)

var (
	indexKeys   = []string{keyTextFields, keyTextField, keyRowIDField, keyK1, keyB}
	keyPrefixes = []string{"full-text.", "fulltext.", "tantivy."}
)

// values holds trimmed option values by canonical key.
type values map[string]string

// KnownOptions returns the options whose keys ParseOptions knows.
func KnownOptions(options map[string]string) map[string]string {
	known := maps.Clone(options)
	maps.DeleteFunc(known, func(written, _ string) bool {
		_, _, ok := parseKey(written)
		return !ok
	})
	return known
}

// groupOptions sorts options into those of the index and those of single fields.
func groupOptions(options map[string]string) (index values, byField map[string]values, err error) {
	index, byField = values{}, map[string]values{}
	for _, written := range slices.Sorted(maps.Keys(options)) {
		field, key, ok := parseKey(written)
		if !ok {
			return nil, nil, fmt.Errorf("unknown option %q: the nearest is %q", written, nearestKey(key))
		}
		group := index
		if field != "" {
			if byField[field] == nil {
				byField[field] = values{}
			}
			group = byField[field]
		}
		value := strings.TrimSpace(options[written])
		if !utf8.ValidString(value) {
			return nil, nil, fmt.Errorf("option %s: the value is not UTF-8", key)
		}
		if earlier, ok := group[key]; ok && earlier != value {
			return nil, nil, fmt.Errorf("option %s is given twice: as %q and as %q", key, earlier, value)
		}
		group[key] = value
	}
	return index, byField, nil
}

// parseKey returns the canonical form of a key, and the field if the key is for one field only.
// An unknown key is returned without its prefix.
func parseKey(written string) (field, key string, ok bool) {
	written = strings.TrimSpace(written)
	for _, prefix := range keyPrefixes {
		written, _ = cutPrefixFold(written, prefix)
	}
	rest, forField := cutPrefixFold(written, fieldPrefix)
	if !forField {
		key = canonicalKey(written)
		return "", key, slices.Contains(analysis.Keys, key) || slices.Contains(indexKeys, key)
	}
	// Names and keys may both hold dots, but a key holds one at most.
	for dot, tries := len(rest), 0; tries < 2; tries++ {
		if dot = strings.LastIndexByte(rest[:dot], '.'); dot <= 0 {
			break
		}
		if key = canonicalKey(rest[dot+1:]); slices.Contains(analysis.Keys, key) {
			return rest[:dot], key, true
		}
	}
	return "", written, false
}

func cutPrefixFold(s, prefix string) (rest string, found bool) {
	if len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
		return s[len(prefix):], true
	}
	return s, false
}

func canonicalKey(key string) string {
	switch key = strings.ToLower(key); key {
	case "columns", "text_fields":
		return keyTextFields
	case "text_field":
		return keyTextField
	case "row_id_field":
		return keyRowIDField
	case "jieba.ordinal-position-mode":
		return analysis.KeyOrdinalPosition
	}
	return key
}

// nearestKey returns the known key that takes the fewest edits to reach from an unknown one.
func nearestKey(unknown string) string {
	prefix, known := "", slices.Clone(indexKeys)
	if rest, forField := cutPrefixFold(unknown, fieldPrefix); forField {
		name, key, _ := strings.Cut(rest, ".")
		prefix, unknown, known = fieldPrefix+name+".", strings.ToLower(key), nil
	}
	known = append(known, analysis.Keys...)
	distance := func(key string) int { // leaving out "ngram." or the like is one slip
		return min(editDistance(unknown, key), 1+editDistance(unknown, key[strings.IndexByte(key, '.')+1:]))
	}
	return prefix + slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
