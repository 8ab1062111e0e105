package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// makeTable runs "maketable FOLDER TEXT...". The folder has the table's schema and first
// snapshot, and gets their manifests and a row for each text, in the partition dt=a. Row i
// has the vector [i, 1].
func makeTable(ts *testscript.TestScript, _ bool, args []string) {
	type row struct {
		ID      int       `parquet:"id"`
		Content string    `parquet:"content"`
		Note    string    `parquet:"note,optional"`
		DT      string    `parquet:"dt"`
		Emb     []float32 `parquet:"emb,list"`
	}
	type file struct {
		Name  string `avro:"_FILE_NAME"`
		Size  int    `avro:"_FILE_SIZE"`
		Rows  int    `avro:"_ROW_COUNT"`
		First int    `avro:"_FIRST_ROW_ID"`
	}
	type entry struct { // of a manifest, and of a list of them
		Version   int    `avro:"_VERSION"`
		Name      string `avro:"_FILE_NAME"`
		Partition []byte `avro:"_PARTITION"`
		File      file   `avro:"_FILE"`
	}
	write := func(name string, data *bytes.Buffer) {
		path := ts.MkAbs(args[0] + "/" + name)
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, data.Bytes(), 0o666))
	}
	var rows []row
	for i, text := range args[1:] {
		rows = append(rows, row{ID: i, Content: text, DT: "a", Emb: []float32{float32(i), 1}})
	}
	var data bytes.Buffer
	ts.Check(parquet.Write(&data, rows))
	write("dt=a/bucket-0/data.parquet", &data)

	only := entry{2, "manifest", []byte("\x00\x00\x00\x01" + strings.Repeat("\x00", 8) + "a\x00\x00\x00\x00\x00\x00\x81"), file{"data.parquet", data.Len(), len(rows), 100}}
	for _, name := range []string{"base", "delta", "manifest"} {
		data.Reset()
		w, err := ocf.NewWriter(&data, avro.MustSchemaFor[entry]())
		if ts.Check(err); name != "base" {
			ts.Check(w.Encode(only))
		}
		ts.Check(w.Close())
		write("manifest/"+name, &data)
	}
}
