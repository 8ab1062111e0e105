// Package tabletest writes Paimon tables for tests, as Paimon's own writers would. It shares no
// code with what reads them, but for one Avro schema, and it panics where it cannot write.
package tabletest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/tarn/tarn/internal/tablefile"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A Record is an entry of a manifest, or a JSON object.
type Record = map[string]any

// The least of Paimon's manifests, each with a field that Tarn does not know.
var (
	listSchema = avro.MustParse(`{"type": "record", "name": "list", "fields": [
		{"name": "_VERSION", "type": "int"}, {"name": "_FILE_NAME", "type": "string"}, {"name": "_FILE_SIZE", "type": "long"},
		{"name": "_NEW", "type": "string"}]}`)
	manifestSchema = avro.MustParse(`{"type": "record", "name": "entry", "fields": [
		{"name": "_VERSION", "type": "int"}, {"name": "_KIND", "type": "int"}, {"name": "_PARTITION", "type": "bytes"},
		{"name": "_BUCKET", "type": "int"}, {"name": "_NEW", "type": "int", "default": 0},
		{"name": "_FILE", "type": {"type": "record", "name": "file", "fields": [
			{"name": "_FILE_NAME", "type": "string"}, {"name": "_FILE_SIZE", "type": "long"}, {"name": "_ROW_COUNT", "type": "long"},
			{"name": "_MAX_SEQUENCE_NUMBER", "type": "long"}, {"name": "_SCHEMA_ID", "type": "long"},
			{"name": "_LEVEL", "type": "int", "default": 0},
			{"name": "_FILE_SOURCE", "type": ["null", "int"], "default": null},
			{"name": "_EXTERNAL_PATH", "type": ["null", "string"], "default": null},
			{"name": "_FIRST_ROW_ID", "type": ["null", "long"], "default": null},
			{"name": "_WRITE_COLS", "type": ["null", {"type": "array", "items": "string"}], "default": null},
			{"name": "_WRITE_COLS_SEQUENCES", "type": ["null", {"type": "array", "items": "long"}], "default": null}]}}]}`)
	indexSchema = avro.MustParse(strings.Replace(tablefile.IndexManifestSchema, `"fields": [`, `"fields": [{"name": "_NEW", "type": ["null", "string"], "default": null},`, 1))
)

// A Table writes a table that is partitioned by the column dt. WriteSchema commits a change
// to its Fields or Options.
type Table struct {
	Dir       string
	Fields    []Record
	Options   map[string]string
	NextRowID int64
	// Uncompressed leaves the manifests and data files so. Otherwise they are in Zstandard.
	Uncompressed bool

	keys     []string // the primary key
	schemaID int64
	files    int
}

// An Article is a row of a table from New.
type Article struct {
	ID      int64   `parquet:"id"`
	Content *string `parquet:"content,optional,plain"`
	DT      string  `parquet:"dt,dict"`
}

// New makes a table of the columns id, content and dt, whose shards have 100 rows. It has data
// evolution, unless it has a primary key.
func New(dir string, options map[string]string, primaryKey ...string) *Table {
	f := &Table{Dir: dir, keys: primaryKey, schemaID: -1, Options: map[string]string{"global-index.row-count-per-shard": "100"}}
	if len(primaryKey) == 0 {
		f.Options["row-tracking.enabled"], f.Options["data-evolution.enabled"] = "true", "true"
	}
	maps.Copy(f.Options, options)
	f.Fields = []Record{{"id": 0, "name": "id", "type": "BIGINT NOT NULL"}, {"id": 1, "name": "content", "type": "STRING"}, {"id": 2, "name": "dt", "type": "STRING"}}
	f.WriteSchema()
	return f
}

// Sample makes a table that can have every type of index, with a row for each text. It has New's
// columns, then note, which is null, and emb. Row i has the id i, the dt "a" and the emb [i, 1].
func Sample(dir string, texts ...string) *Table {
	f := New(dir, nil)
	f.Fields = append(f.Fields, Record{"id": 3, "name": "note", "type": "STRING"}, Record{"id": 4, "name": "emb", "type": Record{"type": "ARRAY", "element": "FLOAT"}})
	f.WriteSchema()
	f.AppendSamples(texts...)
	return f
}

// AppendSamples commits a file of rows like Sample's, whose ids start again at 0.
func (f *Table) AppendSamples(texts ...string) Record {
	type sample struct {
		Article
		Note *string   `parquet:"note,optional"`
		Emb  []float32 `parquet:"emb,list"`
	}
	var rows []sample
	for i, a := range Articles(0, "a", texts) {
		rows = append(rows, sample{a, nil, []float32{float32(i), 1}})
	}
	entry := AddFile(f, "a", rows, nil)
	f.Commit([]Record{entry})
	return entry
}

// Files lists the table's files.
func (f *Table) Files() (names []string) {
	check(fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// Remove deletes a file or a folder of the table.
func (f *Table) Remove(name string) { check(os.RemoveAll(filepath.Join(f.Dir, name))) }

// Expire removes every snapshot but the last.
func (f *Table) Expire() {
	for _, id := f.Latest(); id > 1; id-- {
		f.Remove(fmt.Sprint("snapshot/snapshot-", id-1))
	}
}

// Write replaces a file of the table.
func (f *Table) Write(name string, data []byte) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(f.Dir, name)), 0o755))
	check(os.WriteFile(filepath.Join(f.Dir, name), data, 0o644))
}

// Read returns a file of the table.
func (f *Table) Read(name string) []byte { return must(os.ReadFile(filepath.Join(f.Dir, name))) }

// NewName returns a name that no other file has.
func (f *Table) NewName(prefix string) string {
	f.files++
	return fmt.Sprintf("%s-%03d", prefix, f.files)
}

// WriteSchema adds a schema, and no snapshot.
func (f *Table) WriteSchema() {
	f.schemaID++
	f.Write(fmt.Sprint("schema/schema-", f.schemaID), must(json.Marshal(Record{
		"version": 3, "id": f.schemaID, "fields": f.Fields, "partitionKeys": []string{"dt"}, "primaryKeys": f.keys, "options": f.Options,
	})))
}

// zstandard is shared since it is slow to make.
var zstandard = ocf.NopCloser(ocf.MustZstdCodec([]zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)}, nil))

// writeManifest writes a file in the manifest folder, and returns its name and size.
func (f *Table) writeManifest(records []Record, schema *avro.Schema) (name string, size int) {
	var file bytes.Buffer
	var options []ocf.WriterOpt
	if !f.Uncompressed {
		options = append(options, ocf.WithCodec(zstandard))
	}
	w := must(ocf.NewWriter(&file, schema, options...))
	for _, r := range records {
		check(w.Encode(r))
	}
	check(w.Close())
	name = f.NewName("manifest")
	f.Write("manifest/"+name, file.Bytes())
	return name, file.Len()
}

// ReadManifest reads a file in the manifest folder, or none if the name is nil.
func (f *Table) ReadManifest(name any) (records []Record) {
	if name == nil {
		return nil
	}
	r := must(ocf.NewReader(bytes.NewReader(f.Read(fmt.Sprint("manifest/", name))), ocf.WithCodec(zstandard)))
	defer r.Close()
	for {
		var next Record
		err := r.Decode(&next)
		if errors.Is(err, io.EOF) {
			return records
		}
		records = append(records, must(next, err))
	}
}

// Latest returns the last snapshot and its id, whoever wrote it.
func (f *Table) Latest() (s Record, id int64) {
	for _, path := range must(filepath.Glob(filepath.Join(f.Dir, "snapshot", "snapshot-*"))) {
		id = max(id, must(strconv.ParseInt(path[strings.LastIndex(path, "-")+1:], 10, 64)))
	}
	if id > 0 {
		check(json.Unmarshal(f.Read(fmt.Sprint("snapshot/snapshot-", id)), &s))
	}
	return s, id
}

// Commit adds entries to the manifests and to the index manifest.
func (f *Table) Commit(entries []Record, indexes ...Record) {
	before, id := f.Latest()
	name, size := f.writeManifest(entries, manifestSchema)
	s := Record{"version": 3, "id": id + 1, "schemaId": f.schemaID, "nextRowId": f.NextRowID, "new": "kept", "changelogManifestList": "of this commit"}
	s["baseManifestList"], s["baseManifestListSize"] = f.writeManifest(slices.Concat(f.ReadManifest(before["baseManifestList"]), f.ReadManifest(before["deltaManifestList"])), listSchema)
	s["deltaManifestList"], s["deltaManifestListSize"] = f.writeManifest([]Record{{"_VERSION": 2, "_FILE_NAME": name, "_FILE_SIZE": size, "_NEW": "kept"}}, listSchema)
	if s["indexManifest"] = before["indexManifest"]; len(indexes) > 0 {
		s["indexManifest"], _ = f.writeManifest(slices.Concat(f.ReadManifest(before["indexManifest"]), indexes), indexSchema)
	}
	f.Write(fmt.Sprint("snapshot/snapshot-", id+1), must(json.Marshal(s)))
	f.Write("snapshot/LATEST", fmt.Append(nil, id+1))
}

// PartitionKey is the BinaryRow of one string.
func PartitionKey(dt string) []byte {
	key := append([]byte{0, 0, 0, 1}, make([]byte, 16)...)
	if len(dt) < 8 {
		copy(key[12:], dt)
		key[19] = 0x80 | byte(len(dt))
		return key
	}
	binary.LittleEndian.PutUint64(key[12:], 16<<32|uint64(len(dt)))
	return append(append(key, dt...), make([]byte, -len(dt)&7)...)
}

// AddFile writes a data file, and returns the entry that adds it. The fields go over its own.
func AddFile[T any](f *Table, dt string, rows []T, fields Record) Record {
	var data bytes.Buffer
	codec := map[bool]compress.Codec{false: &parquet.Zstd, true: &parquet.Uncompressed}[f.Uncompressed]
	options := []parquet.WriterOption{parquet.Compression(codec), parquet.PageBufferSize(2000), parquet.MaxRowsPerRowGroup(2000)}
	if len(rows) > 0 { // T may be any
		options = append(options, parquet.SchemaOf(rows[0]))
	}
	w := parquet.NewGenericWriter[T](&data, options...)
	for some := range slices.Chunk(rows, 10) {
		must(w.Write(some))
	}
	check(w.Close())
	_, id := f.Latest()
	file := Record{
		"_FILE_NAME": f.NewName("data") + ".parquet", "_FILE_SIZE": data.Len(), "_ROW_COUNT": len(rows),
		"_MAX_SEQUENCE_NUMBER": id + 1, "_SCHEMA_ID": f.schemaID, "_FIRST_ROW_ID": f.NextRowID,
	}
	maps.Copy(file, fields)
	if fields["_FIRST_ROW_ID"] == nil {
		f.NextRowID += int64(len(rows))
	}
	f.Write(fmt.Sprintf("dt=%s/bucket-0/%s", strings.NewReplacer("/", "%2F", ":", "%3A").Replace(dt), file["_FILE_NAME"]), data.Bytes())
	return Record{"_VERSION": 2, "_KIND": 0, "_PARTITION": PartitionKey(dt), "_BUCKET": 0, "_FILE": file}
}

// FileOf returns the part of an entry that describes its file.
func FileOf(entry Record) Record { return entry["_FILE"].(Record) }

// Removal returns the entry that deletes a file.
func Removal(entry Record) Record {
	entry = maps.Clone(entry)
	entry["_KIND"] = 1
	return entry
}

// AppendTexts commits rows whose id is their row id. An empty text is a null.
func (f *Table) AppendTexts(dt string, texts ...string) Record {
	entry := AddFile(f, dt, Articles(f.NextRowID, dt, texts), nil)
	f.Commit([]Record{entry})
	return entry
}

// Articles makes a row of each text. An empty one is a null.
func Articles(first int64, dt string, texts []string) (rows []Article) {
	for i, text := range texts {
		rows = append(rows, Article{ID: first + int64(i), DT: dt})
		if text != "" {
			rows[i].Content = &text
		}
	}
	return rows
}

// Rewrite commits new contents for the rows of a file.
func (f *Table) Rewrite(dt string, entry Record, texts ...string) Record {
	type content struct {
		Text string `parquet:"content"`
	}
	var rows []content
	for _, text := range texts {
		rows = append(rows, content{text})
	}
	added := AddFile(f, dt, rows, Record{"_FIRST_ROW_ID": FileOf(entry)["_FIRST_ROW_ID"], "_WRITE_COLS": []string{"content"}})
	f.Commit([]Record{added})
	return added
}

// DeleteRows commits a deletion vector, and returns the name of its file.
func (f *Table) DeleteRows(entry Record, wide bool, positions ...uint32) string {
	vector := append(binary.BigEndian.AppendUint32(nil, 1581511376), must(roaring.BitmapOf(positions...).ToBytes())...)
	if wide {
		vector = append(binary.LittleEndian.AppendUint32(nil, 1681511377), must(roaring64.Roaring32AsRoaring64(roaring.BitmapOf(positions...)).ToBytes())...)
	}
	data := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(vector))), vector...)
	name := f.NewName("index")
	f.Write("index/"+name, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(vector)))
	f.Commit(nil, Record{
		"_VERSION": 1, "_KIND": 0, "_PARTITION": entry["_PARTITION"], "_BUCKET": 0, "_INDEX_TYPE": "DELETION_VECTORS", "_FILE_NAME": name,
		"_FILE_SIZE": len(data) + 4, "_ROW_COUNT": 1, "_NEW": "kept",
		"_DELETIONS_VECTORS_RANGES": []any{Record{"f0": FileOf(entry)["_FILE_NAME"], "f1": 1, "f2": len(vector)}},
	})
	return "index/" + name
}

// AddIndex commits a file of a global index of the column content.
func (f *Table) AddIndex(dt, indexType string, first, last int64, source, data []byte) {
	entry := f.IndexEntry(dt, indexType, first, last, []byte("{}"), source)
	entry["_FILE_SIZE"] = len(data)
	f.Write(fmt.Sprint("index/", entry["_FILE_NAME"]), data)
	f.Commit(nil, entry)
}

// IndexEntry describes a file of a global index of the column content.
func (f *Table) IndexEntry(dt, indexType string, first, last int64, meta, source []byte) Record {
	return Record{
		"_VERSION": 1, "_KIND": 0, "_PARTITION": PartitionKey(dt), "_BUCKET": 0, "_INDEX_TYPE": indexType,
		"_FILE_NAME": f.NewName("index"), "_FILE_SIZE": 1, "_ROW_COUNT": last - first + 1,
		"_GLOBAL_INDEX": Record{"_ROW_RANGE_START": first, "_ROW_RANGE_END": last, "_INDEX_FIELD_ID": 1, "_INDEX_META": meta, "_SOURCE_META": source},
	}
}

// Compact commits one file in the place of some, with the highest of their sequence numbers.
func Compact[T any](f *Table, dt string, rows []T, inputs ...Record) Record {
	var entries []Record
	var sequence int64
	for _, input := range inputs {
		entries, sequence = append(entries, Removal(input)), max(sequence, FileOf(input)["_MAX_SEQUENCE_NUMBER"].(int64))
	}
	merged := AddFile(f, dt, rows, Record{"_FIRST_ROW_ID": FileOf(inputs[0])["_FIRST_ROW_ID"], "_MAX_SEQUENCE_NUMBER": sequence, "_FILE_SOURCE": 1})
	f.Commit(append(entries, merged))
	return merged
}
