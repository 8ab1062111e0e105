package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/internal/shardset"
	"github.com/tarn/tarn/storage"
)

// stdout is the location that means standard output.
const stdout = "-"

// An output takes an archive, which appears at Commit or not at all.
type output interface {
	io.Writer
	Commit() error
	Discard()
}

// createOutput refuses to replace what the command reads, or a file that is not an archive.
func createOutput(ctx context.Context, c *console.Console, location string, inputs []string) (output, error) {
	switch {
	case location == stdout && c.Stdout.Terminal:
		return nil, usagef("an archive is not for a terminal: name a file with -o, or redirect the output")
	case location == stdout:
		return streamOutput{os.Stdout}, nil
	case slices.ContainsFunc(inputs, func(in string) bool { return reads(in, location) }):
		return nil, fmt.Errorf("%s is an input, so it is not replaced; choose another name for -o", storage.Redact(location))
	}
	if err := checkReplaceable(ctx, location); err != nil {
		return nil, err
	}
	return storage.Create(ctx, location)
}

// reads reports whether an input is the file at a location, perhaps by the shell's "<".
func reads(in, location string) bool {
	if in != input.Stdin {
		return input.Same(in, location)
	}
	path, _ := storage.LocalPath(location)
	file, _ := os.Stat(path)
	stdin, _ := os.Stdin.Stat()
	return os.SameFile(stdin, file)
}

// checkReplaceable allows an empty file too, such as mktemp makes.
func checkReplaceable(ctx context.Context, location string) error {
	name := storage.Redact(location)
	switch entry, err := storage.Stat(ctx, location); {
	case entry.Folder || strings.HasSuffix(name, "/"):
		return fmt.Errorf(`%s is a folder; -o names a file, unless "tarn index" has --rows-per-shard`, name)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || entry.Size == 0:
		return err
	}
	old, err := storage.Open(ctx, location)
	if err != nil {
		return err
	}
	defer old.Close()
	if isArchive, err := archive.Sniff(old); err != nil {
		return err
	} else if !isArchive {
		return fmt.Errorf("%s is not an archive, so it is not replaced; remove it, or choose another name for -o", name)
	}
	return nil
}

func outputName(location string) string {
	if location == stdout {
		return "standard output"
	}
	return storage.Redact(location)
}

type streamOutput struct{ io.Writer }

func (streamOutput) Commit() error { return nil }
func (streamOutput) Discard()      {}

// A destination takes what a build writes: a folder's shards, or one archive.
type destination interface {
	Add(ctx context.Context, span shardset.Span, archive io.WriterTo) (size int64, err error)
	Commit(ctx context.Context) error
	Discard()
}

type oneArchive struct{ output }

func (a oneArchive) Add(_ context.Context, _ shardset.Span, archive io.WriterTo) (int64, error) {
	return archive.WriteTo(a.output)
}

func (a oneArchive) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return a.output.Commit()
}

// rewrite is the end of merge and convert: it has write fill the output, and commits it.
// The locations in read are not replaced.
func (w *writingFlags) rewrite(ctx context.Context, c *console.Console, action string, read []string, write func(io.Writer, engine.BuildOptions) (int64, error)) (size int64, err error) {
	out, err := createOutput(ctx, c, w.output, read)
	if err != nil {
		return 0, err
	}
	defer out.Discard()
	defer c.Progress(func() console.Status { return console.Status{Action: action} })()
	if size, err = write(out, engine.BuildOptions{Threads: w.threads, Memory: int64(w.memory), TempDir: w.tempDir}); err != nil {
		return 0, err
	}
	return size, out.Commit()
}
