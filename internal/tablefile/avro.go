package tablefile

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// An Avro file is a header and then blocks, and both are themselves Avro records. They are
// decoded here since the library's reader parses the schema of every file anew, which takes
// many times as long as the records of a usual manifest.
type (
	avroHeader struct {
		Meta map[string][]byte `avro:"meta"`
		Sync [16]byte          `avro:"sync"`
	}
	avroBlock struct {
		Records int64    `avro:"records"`
		Data    []byte   `avro:"data"`
		Sync    [16]byte `avro:"sync"`
	}
)

const (
	avroMagic    = "Obj\x01"
	largestBlock = 64 << 20 // decompressed; writers end one at 64 KB
	schemasKept  = 32       // a table has three for each of its writers

	syncField    = `{"name": "sync", "type": {"type": "fixed", "name": "Sync", "size": 16}}`
	headerSchema = `{"type": "record", "name": "Header", "fields": [{"name": "meta", "type": {"type": "map", "values": "bytes"}}, ` + syncField + `]}`
	blockSchema  = `{"type": "record", "name": "Block", "fields": [{"name": "records", "type": "long"}, {"name": "data", "type": "bytes"}, ` + syncField + `]}`
)

var schemas = struct {
	sync.Mutex
	byText map[string]*avro.Schema
}{byText: map[string]*avro.Schema{}}

// parseAvroSchema holds its lock while it parses, so that files read side by side share the work.
func parseAvroSchema(text string) (*avro.Schema, error) {
	schemas.Lock()
	defer schemas.Unlock()
	if schema := schemas.byText[text]; schema != nil {
		return schema, nil
	}
	schema, err := avro.Parse(text)
	if err != nil {
		return nil, err
	}
	if len(schemas.byText) == schemasKept {
		clear(schemas.byText)
	}
	schemas.byText[text] = schema
	return schema, nil
}

func decodeOne(schemaText string, data []byte, value any) (rest []byte, err error) {
	schema, err := parseAvroSchema(schemaText)
	if err != nil {
		return nil, err
	}
	return schema.Decode(data, value)
}

// zstandard is shared, since a decoder costs more to make than a manifest does to decode.
var zstandard = sync.OnceValue(func() ocf.Codec {
	return ocf.NopCloser(ocf.MustZstdCodec(nil, []zstd.DOption{zstd.WithDecoderConcurrency(0)}))
})

func decompressBlock(codecName string, data []byte) ([]byte, error) {
	var codec ocf.Codec
	switch codecName {
	case "", "null":
		return data, nil
	case "zstandard":
		codec = zstandard()
	case "snappy":
		codec = ocf.SnappyCodec()
	case "deflate":
		codec = ocf.DeflateCodec(flate.DefaultCompression)
	default:
		return nil, Unsupportedf("Tarn does not read manifests that are compressed with %q; set manifest.compression = zstd, and compact them", codecName)
	}
	return codec.(ocf.BoundedDecompressor).DecompressBounded(data, largestBlock)
}

// decodeAvro reads a file by its own schema, which it also returns. Paimon's writers differ in theirs.
func decodeAvro[T any](file []byte) (records []T, schema *avro.Schema, err error) {
	rest, isAvro := bytes.CutPrefix(file, []byte(avroMagic))
	if !isAvro {
		if bytes.HasPrefix(file, []byte("PAR1")) || bytes.HasPrefix(file, []byte("ORC")) {
			return nil, nil, Unsupportedf("Tarn reads manifests only in Avro; read the table with Paimon, or set manifest.format = avro")
		}
		return nil, nil, errors.New("it is not an Avro file")
	}
	var header avroHeader
	if rest, err = decodeOne(headerSchema, rest, &header); err != nil {
		return nil, nil, err
	}
	if schema, err = parseAvroSchema(string(header.Meta["avro.schema"])); err != nil {
		return nil, nil, err
	}
	for len(rest) > 0 {
		var block avroBlock
		if rest, err = decodeOne(blockSchema, rest, &block); err != nil {
			return nil, nil, err
		}
		if block.Sync != header.Sync {
			return nil, nil, errors.New("a block does not end in the file's marker")
		}
		if records, err = appendBlock(records, schema, string(header.Meta["avro.codec"]), &block); err != nil {
			return nil, nil, err
		}
	}
	return records, schema, nil
}

func appendBlock[T any](records []T, schema *avro.Schema, codec string, block *avroBlock) ([]T, error) {
	data, err := decompressBlock(codec, block.Data)
	size, left := len(data), block.Records
	for ; err == nil && 0 < left && left <= int64(len(data)); left-- { // no record of a manifest is empty
		var zero T
		records = append(records, zero)
		data, err = schema.Decode(data, &records[len(records)-1], avro.SkipUnknown())
	}
	if err == nil && (left != 0 || len(data) > 0) {
		err = fmt.Errorf("a block of %d bytes does not hold its %d records", size, block.Records)
	}
	return records, err
}

func encodeAvro(records []record, schema *avro.Schema) ([]byte, error) {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, schema, ocf.WithCodec(zstandard()))
	if err != nil {
		return nil, err
	}
	defer w.Close()
	for _, r := range records {
		if err := w.Encode(r); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return file.Bytes(), err
}
