package paimon

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"
	"github.com/twmb/avro"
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

// The least of Paimon's manifests, each with a field that Tarn does not know.
var (
	listSchema = avro.MustParse(`{"type": "record", "name": "list", "fields": [
		{"name": "_VERSION", "type": "int"}, {"name": "_FILE_NAME", "type": "string"}, {"name": "_NEW", "type": "string"}]}`)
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
	indexSchema = avro.MustParse(strings.Replace(indexManifestSchema, `"fields": [`, `"fields": [{"name": "_NEW", "type": ["null", "string"], "default": null},`, 1))
)

// A fixture writes a table as Paimon would. It is partitioned by dt.
type fixture struct {
	dir     string
	fields  []record
	options map[string]string
	keys    []string // the primary key

	schemaID, nextRowID int64
	files               int
}

type article struct {
	ID      int64   `parquet:"id"`
	Content *string `parquet:"content,optional,plain"`
	DT      string  `parquet:"dt,dict"`
}

func newFixture(dir string, options map[string]string, primaryKey ...string) *fixture {
	f := &fixture{dir: dir, keys: primaryKey, schemaID: -1, options: map[string]string{optionRowsPerShard: "100"}}
	if len(primaryKey) == 0 {
		f.options[optionRowTracking], f.options[optionDataEvolution] = "true", "true"
	}
	maps.Copy(f.options, options)
	f.fields = []record{{"id": 0, "name": "id", "type": "BIGINT NOT NULL"}, {"id": 1, "name": "content", "type": "STRING"}, {"id": 2, "name": "dt", "type": "STRING"}}
	f.writeSchema()
	return f
}

func (f *fixture) write(name string, data []byte) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o755))
	check(os.WriteFile(filepath.Join(f.dir, name), data, 0o644))
}

func (f *fixture) read(name string) []byte { return must(os.ReadFile(filepath.Join(f.dir, name))) }

func (f *fixture) newName(prefix string) string {
	f.files++
	return fmt.Sprintf("%s-%03d", prefix, f.files)
}

func (f *fixture) writeSchema() {
	f.schemaID++
	f.write(fmt.Sprint("schema/schema-", f.schemaID), must(json.Marshal(record{
		"version": 3, "id": f.schemaID, "fields": f.fields, "partitionKeys": []string{"dt"}, "primaryKeys": f.keys, "options": f.options,
	})))
}

func (f *fixture) writeManifest(records []record, schema *avro.Schema) string {
	name := f.newName("manifest")
	f.write("manifest/"+name, must(encodeAvro(records, schema)))
	return name
}

func (f *fixture) readManifest(name any) []record {
	if name == nil {
		return nil
	}
	records, _, err := decodeAvro[record](f.read(fmt.Sprint("manifest/", name)))
	check(err)
	return records
}

// latest returns the last snapshot and its id, whoever wrote it.
func (f *fixture) latest() (s record, id int64) {
	id = int64(len(must(filepath.Glob(filepath.Join(f.dir, "snapshot", "snapshot-*")))))
	if id > 0 {
		check(json.Unmarshal(f.read(fmt.Sprint("snapshot/snapshot-", id)), &s))
	}
	return s, id
}

// commit adds entries to the manifests and to the index manifest.
func (f *fixture) commit(entries []record, indexes ...record) {
	before, id := f.latest()
	delta := []record{{"_VERSION": 2, "_FILE_NAME": f.writeManifest(entries, manifestSchema), "_NEW": "kept"}}
	f.write(fmt.Sprint("snapshot/snapshot-", id+1), must(json.Marshal(record{
		"version": 3, "id": id + 1, "schemaId": f.schemaID, "nextRowId": f.nextRowID, "new": "kept", "changelogManifestList": "of this commit",
		"baseManifestList":  f.writeManifest(slices.Concat(f.readManifest(before["baseManifestList"]), f.readManifest(before["deltaManifestList"])), listSchema),
		"deltaManifestList": f.writeManifest(delta, listSchema),
		"indexManifest":     f.writeManifest(slices.Concat(f.readManifest(before["indexManifest"]), indexes), indexSchema),
	})))
	f.write(latestHint, fmt.Append(nil, id+1))
}

// partitionKey is the BinaryRow of one string.
func partitionKey(dt string) []byte {
	key := append([]byte{0, 0, 0, 1}, make([]byte, 16)...)
	if len(dt) < 8 {
		copy(key[12:], dt)
		key[19] = 0x80 | byte(len(dt))
		return key
	}
	binary.LittleEndian.PutUint64(key[12:], 16<<32|uint64(len(dt)))
	return append(append(key, dt...), make([]byte, -len(dt)&7)...)
}

// addFile writes a data file, and returns the entry that adds it. The fields go over its own.
func addFile[T any](f *fixture, dt string, rows []T, fields record) record {
	var data bytes.Buffer
	w := parquet.NewGenericWriter[T](&data, parquet.PageBufferSize(2000), parquet.MaxRowsPerRowGroup(2000))
	for some := range slices.Chunk(rows, 10) {
		must(w.Write(some))
	}
	check(w.Close())
	_, id := f.latest()
	file := record{
		"_FILE_NAME": f.newName("data") + ".parquet", "_FILE_SIZE": data.Len(), "_ROW_COUNT": len(rows),
		"_MAX_SEQUENCE_NUMBER": id + 1, "_SCHEMA_ID": f.schemaID, "_FIRST_ROW_ID": f.nextRowID,
	}
	maps.Copy(file, fields)
	if fields["_FIRST_ROW_ID"] == nil {
		f.nextRowID += int64(len(rows))
	}
	f.write(fmt.Sprintf("dt=%s/bucket-0/%s", escapeFolder(dt), file["_FILE_NAME"]), data.Bytes())
	return record{"_VERSION": 2, "_KIND": 0, "_PARTITION": partitionKey(dt), "_BUCKET": 0, "_FILE": file}
}

func fileOf(entry record) record { return entry["_FILE"].(record) }

// removal returns the entry that deletes a file.
func removal(entry record) record {
	entry = maps.Clone(entry)
	entry["_KIND"] = 1
	return entry
}

// appendTexts commits rows whose id is their row id. An empty text is a null.
func (f *fixture) appendTexts(dt string, texts ...string) record {
	entry := addFile(f, dt, articles(f.nextRowID, dt, texts), nil)
	f.commit([]record{entry})
	return entry
}

func articles(first int64, dt string, texts []string) (rows []article) {
	for i, text := range texts {
		rows = append(rows, article{ID: first + int64(i), DT: dt})
		if text != "" {
			rows[i].Content = &text
		}
	}
	return rows
}

// rewrite commits new contents for the rows of a file.
func (f *fixture) rewrite(dt string, entry record, texts ...string) record {
	type content struct {
		Text string `parquet:"content"`
	}
	var rows []content
	for _, text := range texts {
		rows = append(rows, content{text})
	}
	added := addFile(f, dt, rows, record{"_FIRST_ROW_ID": fileOf(entry)["_FIRST_ROW_ID"], "_WRITE_COLS": []string{"content"}})
	f.commit([]record{added})
	return added
}

// deleteRows commits a deletion vector, and returns the name of its file.
func (f *fixture) deleteRows(entry record, wide bool, positions ...uint32) string {
	vector := append(binary.BigEndian.AppendUint32(nil, magic32), must(roaring.BitmapOf(positions...).ToBytes())...)
	if wide {
		vector = append(binary.LittleEndian.AppendUint32(nil, magic64), must(roaring64.Roaring32AsRoaring64(roaring.BitmapOf(positions...)).ToBytes())...)
	}
	data := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(vector))), vector...)
	name := f.newName("index")
	f.write("index/"+name, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(vector)))
	f.commit(nil, record{
		"_VERSION": 1, "_KIND": 0, "_PARTITION": entry["_PARTITION"], "_BUCKET": 0, "_INDEX_TYPE": "DELETION_VECTORS", "_FILE_NAME": name,
		"_FILE_SIZE": len(data) + 4, "_ROW_COUNT": 1, "_NEW": "kept",
		"_DELETIONS_VECTORS_RANGES": []any{record{"f0": fileOf(entry)["_FILE_NAME"], "f1": 1, "f2": len(vector)}},
	})
	return "index/" + name
}

// addIndex commits a file of a global index of the column content.
func (f *fixture) addIndex(dt, indexType string, rows span, source, data []byte) {
	e := indexEntry{
		Partition: partitionKey(dt), Type: cmp.Or(indexType, FullText), Name: f.newName("index"), Size: int64(len(data)), Rows: rows.rows(),
		Global: &globalIndex{First: rows.first, Last: rows.last, FieldID: 1, Meta: []byte("{}"), Source: source},
	}
	f.write("index/"+e.Name, data)
	f.commit(nil, e.record())
}

// randomTexts draws words of which a few are common. One text in twenty is empty.
func randomTexts(random *rand.Rand, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		if random.IntN(20) > 0 {
			texts[i] = randomWords(random, 1+random.IntN(20))
		}
	}
	return texts
}

func randomWords(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprint("w", random.IntN(1+random.IntN(60)))
	}
	return strings.Join(words, " ")
}
