package storage_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tarn/tarn/storage"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "lake") // or "s3://bucket/lake"
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	location := storage.Join(folder, "note.txt")

	w, err := storage.Create(ctx, location)
	if err != nil {
		log.Fatal(err)
	}
	defer w.Discard()
	fmt.Fprint(w, "a small mountain lake")
	if err := w.Commit(); err != nil { // also reports a failed write
		log.Fatal(err)
	}

	file, err := storage.Open(ctx, location)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	word := make([]byte, 8)
	_, err = file.ReadAt(word, 8)
	fmt.Println(string(word), err)
	// Output: mountain <nil>
}

func ExampleRedact() {
	fmt.Println(storage.Redact("https://me:secret@example.com/posts.tarn?signature=secret"))
	// Output: https://example.com/posts.tarn
}
