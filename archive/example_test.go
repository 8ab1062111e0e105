package archive_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/tarn/tarn/archive"
)

func Example() {
	notes := archive.NewSectionWriter("notes", new(bytes.Buffer))
	if _, err := io.WriteString(notes, "a small mountain lake"); err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := archive.Write(&file, nil, []*archive.SectionWriter{notes}); err != nil {
		log.Fatal(err)
	}

	ctx, src := context.Background(), bytes.NewReader(file.Bytes())
	head, err := archive.ReadHead(ctx, src, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(head.Sections, head.Verify(ctx, src))

	file.Bytes()[70]++
	fmt.Println(errors.Is(head.Verify(ctx, src), archive.ErrCorrupt))
	// Output:
	// [{tarn 20 28} {notes 65 21}] <nil>
	// true
}
