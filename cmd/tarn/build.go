package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/shardset"
)

// A build is one pass over the input, which feeds its rows to a writer for each archive.
type build struct {
	*indexCommand
	tally
	in      *input.Input
	out     destination
	options engine.WriterOptions

	writer *engine.Writer
	span   shardset.Span // of the writer's rows
	text   int64         // the bytes of those rows
	floor  int64         // the highest id in the archives before, or -1
	fields []engine.Field

	finishing parallel.Group // writes the shard before, while the next one fills
}

// run reads the whole input, and commits the archives.
func (b *build) run(ctx context.Context) (err error) {
	if b.options, err = b.writerOptions(b.in.Columns()); err != nil {
		return err
	}
	if b.writer, err = engine.NewWriterContext(ctx, b.options); err != nil {
		return err
	}
	defer func() { b.writer.Close() }()
	b.floor = -1
	b.finishing, _ = parallel.NewGroup(ctx, 1)

	err = b.in.Read(ctx, func(row *input.Row) error { return b.add(ctx, row) })
	if err = cmp.Or(b.finishing.Wait(), err); err == nil {
		b.writing.Store(true)
		err = b.writeArchive(ctx, b.writer, b.span)
	}
	if duplicate, ok := errors.AsType[*engine.DuplicateRowError](err); ok && b.in.Rereadable() {
		return locateDuplicate(ctx, b.in, duplicate)
	}
	if err != nil {
		return err
	}
	return b.out.Commit(ctx)
}

func (b *build) add(ctx context.Context, row *input.Row) error {
	id := b.firstID + b.rows.Add(1) - 1
	if b.inputHasIDs {
		id = row.ID
	}
	if !row.HasText {
		b.nulls++
		return nil
	}
	if b.rowsPerShard > 0 && b.span.Rows == b.rowsPerShard {
		if err := b.nextShard(ctx); err != nil {
			return err
		}
	}
	switch {
	case id < 0:
		return errors.New("--first-id leaves no id below 2^63 for this row")
	case id <= b.floor:
		return fmt.Errorf("row id %d is not above %d, the last of the shard before, and shards must not overlap; sort the input by id", id, b.floor)
	}

	b.fields = b.fields[:0]
	for _, v := range row.Values {
		b.fields = append(b.fields, engine.Field{Name: v.Column, Text: v.Text, Literal: v.Literal})
		b.text += int64(len(v.Text))
	}
	b.span.Add(id)
	return b.writer.AddFields(id, b.fields...)
}

func (b *build) writeArchive(ctx context.Context, w *engine.Writer, span shardset.Span) error {
	size, err := b.out.Add(ctx, span, w)
	b.countArchive(w.Stats(), size)
	return cmp.Or(err, w.Close())
}

// nextShard starts another writer. The last one finishes beside it, if the
// flags leave threads and memory for both.
func (b *build) nextShard(ctx context.Context) error {
	if err := b.finishing.Wait(); err != nil {
		return err
	}
	next, err := engine.NewWriterContext(ctx, b.options)
	if err != nil {
		return err
	}
	last, span, overlap := b.writer, b.span, b.threads == 0 && b.text < int64(b.memory)/4
	b.writer, b.floor, b.span, b.text = next, span.Last, shardset.Span{}, 0
	b.finishing.Go(func() error { return b.writeArchive(ctx, last, span) })
	if overlap {
		return nil
	}
	return b.finishing.Wait()
}

// locateDuplicate reads the input again for the two rows that share an id,
// which the writer may not notice until it has sorted them.
func locateDuplicate(ctx context.Context, in *input.Input, duplicate *engine.DuplicateRowError) error {
	first := ""
	err := in.Read(ctx, func(row *input.Row) error {
		switch {
		case row.ID != duplicate.RowID || !row.HasText:
		case first == "":
			first = in.Place()
		default:
			return fmt.Errorf("row id %d is also the id of %s", row.ID, first)
		}
		return nil
	})
	return cmp.Or[error](err, duplicate)
}
