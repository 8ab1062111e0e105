package tablefile

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/twmb/avro"
)

// A record is an entry of a manifest with all its fields, those that Tarn does not know too.
type record = map[string]any

// IndexManifestSchema is for a table that has no index manifest, or one too old to hold a
// global index.
const IndexManifestSchema = `{"type": "record", "name": "IndexManifestEntry", "fields": [
	{"name": "_VERSION", "type": "int"},
	{"name": "_KIND", "type": "int"},
	{"name": "_PARTITION", "type": "bytes"},
	{"name": "_BUCKET", "type": "int"},
	{"name": "_INDEX_TYPE", "type": "string"},
	{"name": "_FILE_NAME", "type": "string"},
	{"name": "_FILE_SIZE", "type": "long"},
	{"name": "_ROW_COUNT", "type": "long"},
	{"name": "_DELETIONS_VECTORS_RANGES", "default": null, "type": ["null", {"type": "array", "items": ["null",
		{"type": "record", "name": "DeletionVectorMeta", "fields": [
			{"name": "f0", "type": "string"},
			{"name": "f1", "type": "int"},
			{"name": "f2", "type": "int"},
			{"name": "_CARDINALITY", "default": null, "type": ["null", "long"]}]}]}]},
	{"name": "_EXTERNAL_PATH", "default": null, "type": ["null", "string"]},
	{"name": "_GLOBAL_INDEX", "default": null, "type": ["null",
		{"type": "record", "name": "GlobalIndexMeta", "fields": [
			{"name": "_ROW_RANGE_START", "type": "long"},
			{"name": "_ROW_RANGE_END", "type": "long"},
			{"name": "_INDEX_FIELD_ID", "type": "int"},
			{"name": "_EXTRA_FIELD_IDS", "default": null, "type": ["null", {"type": "array", "items": "int"}]},
			{"name": "_INDEX_META", "default": null, "type": ["null", "bytes"]},
			{"name": "_SOURCE_META", "default": null, "type": ["null", "bytes"]}]}]}]}`

func (e *IndexEntry) record() record {
	r := record{
		"_VERSION": int32(indexManifestVersion), "_KIND": int32(kindAdd), "_PARTITION": e.Partition, "_BUCKET": int32(e.Bucket),
		"_INDEX_TYPE": e.Type, "_FILE_NAME": e.Name, "_FILE_SIZE": e.Size, "_ROW_COUNT": e.Rows,
		"_GLOBAL_INDEX": record{
			"_ROW_RANGE_START": e.Global.First, "_ROW_RANGE_END": e.Global.Last, "_INDEX_FIELD_ID": int32(e.Global.FieldID),
			"_INDEX_META": e.Global.Meta, "_SOURCE_META": e.Global.Source,
		},
	}
	if e.ExternalPath != "" {
		r["_EXTERNAL_PATH"] = e.ExternalPath
	}
	return r
}

// NextLists takes the manifest lists of a snapshot, and returns those of one that follows it and
// changes no data.
func NextLists(oldBase, oldDelta []byte) (base, delta []byte, err error) {
	older, baseSchema, err := decodeAvro[record](oldBase)
	if err != nil {
		return nil, nil, err
	}
	newer, deltaSchema, err := decodeAvro[record](oldDelta)
	if err != nil {
		return nil, nil, err
	}
	if base, err = encodeWhole(slices.Concat(older, newer), deltaSchema, baseSchema); err != nil {
		return nil, nil, err
	}
	delta, err = encodeAvro(nil, deltaSchema)
	return base, delta, err
}

// NextIndexManifest changes an index manifest, which is nil if the table has none.
func NextIndexManifest(file []byte, added, removed []*IndexEntry) ([]byte, error) {
	var records []record
	candidates := []*avro.Schema{avro.MustParse(IndexManifestSchema)}
	if file != nil {
		old, schema, err := decodeAvro[record](file)
		if err != nil {
			return nil, err
		}
		records, candidates = old, slices.Insert(candidates, 0, schema)
	}
	gone := map[string]bool{}
	for _, e := range removed {
		gone[e.Name] = true
	}
	records = slices.DeleteFunc(records, func(r record) bool { name, _ := r["_FILE_NAME"].(string); return gone[name] })
	for _, e := range added {
		records = append(records, e.record())
	}
	return encodeWhole(records, candidates...)
}

// encodeWhole uses the first schema with which every value of every record reads back.
func encodeWhole(records []record, candidates ...*avro.Schema) ([]byte, error) {
	cause := error(unsupportedError("a field would be lost"))
	for _, schema := range candidates {
		file, err := encodeAvro(records, schema)
		if err != nil {
			cause = err
			continue
		}
		if back, _, err := decodeAvro[record](file); err == nil && slices.EqualFunc(records, back, func(a, b record) bool { return kept(a, b) }) {
			return file, nil
		}
	}
	return nil, fmt.Errorf("the table's manifests cannot be carried over whole, so nothing was committed; use Paimon's own procedure: %w", cause)
}

// kept reports whether a copy has all of a value. A record may have gained fields.
func kept(value, copied any) bool {
	switch value := value.(type) {
	case record:
		copied, ok := copied.(record)
		for name, inner := range value {
			ok = ok && kept(inner, copied[name])
		}
		return ok
	case []any:
		copied, ok := copied.([]any)
		return ok && slices.EqualFunc(value, copied, kept)
	}
	return reflect.DeepEqual(value, copied)
}
