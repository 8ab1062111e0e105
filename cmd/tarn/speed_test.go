package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/input"
)

type textRow struct {
	Text string `json:"text" parquet:"text"`
}

// BenchmarkIndex times "tarn index" as a whole process on the same rows in each format,
// and the library on them in memory. $TARN_CORPUS is a file with the column "text",
// and $TARN may name the command.
func BenchmarkIndex(b *testing.B) {
	rows := readCorpus(b)
	b.Chdir(b.TempDir())
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			w, err := engine.NewWriter(engine.WriterOptions{Options: map[string]string{"text-fields": "text"}, Store: []string{"text"}})
			for i := 0; err == nil && i < len(rows); i++ {
				err = w.AddFields(int64(i), engine.Field{Name: "text", Text: rows[i].Text})
			}
			if err != nil {
				b.Fatal(err)
			}
			if _, err := w.WriteTo(io.Discard); errors.Join(err, w.Close()) != nil {
				b.Fatal(err)
			}
		}
	})
	for _, name := range []string{"a.txt", "a.jsonl", "a.csv", "a.tsv", "a.parquet", "a.jsonl.zst", "a.jsonl.gz", "folder"} {
		b.Run(name, func(b *testing.B) {
			if err := save(name, rows); err != nil {
				b.Fatal(err)
			}
			var cpu float64
			for b.Loop() {
				cmd := exec.Command(cmp.Or(os.Getenv("TARN"), "tarn"), "index", name, "--column", "text", "-o", "a.tarn")
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			b.ReportMetric(cpu/float64(b.N), "cpu-s/op")
		})
	}
}

func readCorpus(b *testing.B) (rows []textRow) {
	path := os.Getenv("TARN_CORPUS")
	if path == "" {
		b.Skip("TARN_CORPUS is not set")
	}
	in, err := input.Open(b.Context(), []string{path}, input.Options{Text: []string{"text"}})
	if err != nil {
		b.Fatal(err)
	}
	defer in.Close()
	err = in.Read(b.Context(), func(row *input.Row) error {
		for _, value := range row.Values {
			rows = append(rows, textRow{strings.ReplaceAll(value.Text, "\n", " ")})
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return rows
}

// save writes rows in the format that a name gives.
func save(name string, rows []textRow) (err error) {
	var data bytes.Buffer
	switch kind := filepath.Ext(name); kind {
	case "":
		for i, row := range rows {
			folder := fmt.Sprint(name, "/", i/1000)
			err = cmp.Or(err, os.MkdirAll(folder, 0o777), os.WriteFile(fmt.Sprint(folder, "/", i), []byte(row.Text), 0o666))
		}
		return err
	case ".txt":
		for _, row := range rows {
			data.WriteString(row.Text + "\n")
		}
	case ".csv", ".tsv":
		records := [][]string{{"n", "text"}}
		for i, row := range rows {
			records = append(records, []string{fmt.Sprint(i), row.Text})
		}
		w := csv.NewWriter(&data)
		w.Comma = map[string]rune{".csv": ',', ".tsv": '\t'}[kind]
		err = w.WriteAll(records)
	case ".parquet":
		err = parquet.Write(&data, rows, parquet.Compression(&parquet.Snappy))
	case ".jsonl":
		err = saveJSON(&data, rows)
	case ".gz":
		w := gzip.NewWriter(&data)
		err = errors.Join(saveJSON(w, rows), w.Close())
	case ".zst":
		w, _ := zstd.NewWriter(&data)
		err = errors.Join(saveJSON(w, rows), w.Close())
	}
	return errors.Join(err, os.WriteFile(name, data.Bytes(), 0o666))
}

func saveJSON(w io.Writer, rows []textRow) (err error) {
	encoder := json.NewEncoder(w)
	for _, row := range rows {
		err = cmp.Or(err, encoder.Encode(row))
	}
	return err
}
