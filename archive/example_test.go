package archive_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/tarn/tarn/archive"
)

func Example() {
	block := archive.Seal([]byte("a small mountain lake"), 0)
	notes := archive.NewSectionWriter("notes", new(bytes.Buffer))
	if _, err := notes.Write(block); err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := archive.Write(&file, nil, []*archive.SectionWriter{notes}); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	r, err := archive.Open(ctx, bytes.NewReader(file.Bytes()), archive.Options{Cache: archive.NewCache(1 << 20)})
	if err != nil {
		log.Fatal(err)
	}
	section := r.Sections()[1]
	decode := func(data []byte) (any, int, error) { return new(string(data)), len(data), nil }

	var f archive.Fetcher
	f.Begin(ctx, r)
	text := archive.Load[string](&f, archive.Block{Offset: section.Offset, Size: section.Size}, decode)
	if err := f.End(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s (%d reads)\n", section.Name, *text, r.Stats().Reads)
	// Output: notes: a small mountain lake (2 reads)
}
