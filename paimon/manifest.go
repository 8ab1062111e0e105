package paimon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/tarn/tarn/storage"
)

const (
	manifestVersion      = 2 // of manifests and their lists
	indexManifestVersion = 1

	kindAdd = 0 // the other kind of entry deletes a file
)

// A listEntry is a record of a manifest list.
type listEntry struct {
	Version int    `avro:"_VERSION"`
	Name    string `avro:"_FILE_NAME"`
}

// A dataEntry is a record of a manifest.
type dataEntry struct {
	Version   int      `avro:"_VERSION"`
	Kind      int      `avro:"_KIND"`
	Partition []byte   `avro:"_PARTITION"`
	Bucket    int      `avro:"_BUCKET"`
	File      fileMeta `avro:"_FILE"`
}

type fileMeta struct {
	Name         string   `avro:"_FILE_NAME"`
	Size         int64    `avro:"_FILE_SIZE"`
	Rows         int64    `avro:"_ROW_COUNT"`
	Sequence     int64    `avro:"_MAX_SEQUENCE_NUMBER"` // with data evolution, the snapshot that wrote it
	SchemaID     int64    `avro:"_SCHEMA_ID"`
	Level        int      `avro:"_LEVEL"`
	Retractions  int64    `avro:"_DELETE_ROW_COUNT"`
	Source       int      `avro:"_FILE_SOURCE"`
	ExternalPath string   `avro:"_EXTERNAL_PATH"`
	FirstRowID   *int64   `avro:"_FIRST_ROW_ID"`
	Columns      []string `avro:"_WRITE_COLS"`           // nil: all of its schema's
	Sequences    []int64  `avro:"_WRITE_COLS_SEQUENCES"` // each column's own, after a compaction

	Stats        valueStats `avro:"_VALUE_STATS"`
	StatsColumns []string   `avro:"_VALUE_STATS_COLS"`
	ExtraFiles   []string   `avro:"_EXTRA_FILES"`
	FileIndex    []byte     `avro:"_EMBEDDED_FILE_INDEX"`
}

type valueStats struct {
	Min   []byte   `avro:"_MIN_VALUES"`
	Max   []byte   `avro:"_MAX_VALUES"`
	Nulls []*int64 `avro:"_NULL_COUNTS"`
}

// An indexEntry is a record of the index manifest.
type indexEntry struct {
	Version      int              `avro:"_VERSION"`
	Kind         int              `avro:"_KIND"`
	Partition    []byte           `avro:"_PARTITION"`
	Bucket       int              `avro:"_BUCKET"`
	Type         string           `avro:"_INDEX_TYPE"`
	Name         string           `avro:"_FILE_NAME"`
	Size         int64            `avro:"_FILE_SIZE"`
	Rows         int64            `avro:"_ROW_COUNT"`
	Vectors      []deletionVector `avro:"_DELETIONS_VECTORS_RANGES"`
	ExternalPath string           `avro:"_EXTERNAL_PATH"`
	Global       *globalIndex     `avro:"_GLOBAL_INDEX"`

	partition *partition
}

type globalIndex struct {
	First       int64  `avro:"_ROW_RANGE_START"`
	Last        int64  `avro:"_ROW_RANGE_END"`
	FieldID     int    `avro:"_INDEX_FIELD_ID"`
	ExtraFields []int  `avro:"_EXTRA_FIELD_IDS"`
	Meta        []byte `avro:"_INDEX_META"`
	Source      []byte `avro:"_SOURCE_META"`
}

// zstandard is shared, since a decoder costs more to make than a manifest does to decode.
var zstandard = sync.OnceValue(func() ocf.Codec {
	return ocf.NopCloser(ocf.MustZstdCodec(nil, []zstd.DOption{zstd.WithDecoderConcurrency(0)}))
})

// readAvro reads a file of the manifest folder by its own schema, which it also returns.
// Paimon's writers differ in theirs.
func readAvro[T any](ctx context.Context, t *Table, name string) ([]T, *avro.Schema, error) {
	location := t.path("manifest", name)
	file, err := storage.ReadFile(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	if format := cmp.Or(t.schema.Options["manifest.format"], "avro"); format != "avro" && !bytes.HasPrefix(file, []byte("Obj")) {
		return nil, nil, unsupportedf("Tarn reads manifests in Avro, and the table sets manifest.format = %s; read it with Paimon", format)
	}
	records, schema, err := decodeAvro[T](file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", storage.Redact(location), err)
	}
	return records, schema, nil
}

func decodeAvro[T any](file []byte) (records []T, schema *avro.Schema, err error) {
	r, err := ocf.NewReader(bytes.NewReader(file), ocf.WithCodec(zstandard()), ocf.WithDecodeOpts(avro.SkipUnknown()))
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	for {
		var record T
		switch err := r.Decode(&record); {
		case errors.Is(err, io.EOF):
			return records, r.Schema(), nil
		case err != nil:
			return nil, nil, err
		}
		records = append(records, record)
	}
}

// readVersioned reads some files of the manifest folder, and returns their records in order.
func readVersioned[T any](ctx context.Context, t *Table, names []string, want int, version func(T) int) ([]T, error) {
	records := make([][]T, len(names))
	err := inParallel(ctx, readsAtOnce, names, func(ctx context.Context, i int, name string) (err error) {
		records[i], _, err = readAvro[T](ctx, t, name)
		for _, record := range records[i] {
			if version(record) != want {
				return unsupportedf("%s has version %d, and Tarn reads version %d; use a newer Tarn, or rewrite the table with Paimon 2", name, version(record), want)
			}
		}
		return err
	})
	return slices.Concat(records...), err
}

// readDataManifests returns the files that were added and not deleted since.
func (t *Table) readDataManifests(ctx context.Context) ([]dataEntry, error) {
	if t.snapshot.ID == 0 {
		return nil, nil
	}
	lists := []string{t.snapshot.BaseManifestList, t.snapshot.DeltaManifestList}
	manifests, err := readVersioned(ctx, t, lists, manifestVersion, func(e listEntry) int { return e.Version })
	if err != nil {
		return nil, err
	}
	names := make([]string, len(manifests))
	for i, manifest := range manifests {
		names[i] = manifest.Name
	}
	entries, err := readVersioned(ctx, t, names, manifestVersion, func(e dataEntry) int { return e.Version })
	if err != nil {
		return nil, err
	}

	// A file that moves to another level, or gains a file index, is deleted and added in
	// one commit, in either order. So each name counts its additions less its deletions.
	type identity struct {
		partition, name string
		bucket, level   int
	}
	count, newest := map[identity]int{}, map[identity]dataEntry{}
	for _, e := range entries {
		id := identity{string(e.Partition), e.File.Name, e.Bucket, e.File.Level}
		if e.Kind == kindAdd {
			count[id]++
			newest[id] = e
		} else {
			count[id]--
		}
	}
	entries = entries[:0]
	for id, e := range newest {
		if count[id] > 0 {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (t *Table) readIndexManifest(ctx context.Context) ([]indexEntry, error) {
	if t.snapshot.IndexManifest == "" {
		return nil, nil
	}
	entries, err := readVersioned(ctx, t, []string{t.snapshot.IndexManifest}, indexManifestVersion, func(e indexEntry) int { return e.Version })
	for _, e := range entries {
		if g := e.Global; g != nil && (g.First < 0 || g.Last < g.First || g.Last >= maxRowID) {
			return nil, fmt.Errorf("the index file %s cannot cover the rows %d to %d", e.Name, g.First, g.Last)
		}
	}
	return slices.DeleteFunc(entries, func(e indexEntry) bool { return e.Kind != kindAdd }), err
}
