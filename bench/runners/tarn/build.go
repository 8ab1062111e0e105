package main

import (
	"errors"
	"os"

	"github.com/tarn/tarn/bench/protocol"
	"github.com/tarn/tarn/engine"
)

func (*runner) Build(index *protocol.Index) error {
	options := engine.WriterOptions{Options: index.Options, Threads: index.Threads}
	w, err := engine.NewWriter(options)
	if err != nil {
		return err
	}
	shard, rows := 0, 0
	fields := make([]engine.Field, len(index.Fields))
	err = protocol.EachRow(index.Rows, func(texts [][]byte) error {
		if rows > 0 && rows == index.ShardRows {
			if err := finish(w, archivePath(index, shard)); err != nil {
				return err
			}
			if w, err = engine.NewWriter(options); err != nil {
				return err
			}
			shard, rows = shard+1, 0
		}
		for i, text := range texts {
			fields[i] = engine.Field{Name: index.Fields[i], Text: string(text)}
		}
		rows++
		return w.AppendFields(fields...)
	})
	if err != nil {
		return err
	}
	return finish(w, archivePath(index, shard))
}

// finish syncs the file, as the other engines do.
func finish(w *engine.Writer, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = w.WriteTo(file)
	return errors.Join(err, w.Close(), file.Sync(), file.Close())
}
