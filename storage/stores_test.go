package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
)

// threeParts is a size that S3 gets in three parts.
const threeParts = 2*firstPartSize + 12345

// testStore checks what every store that can be written must do.
func testStore(t *testing.T, root string) {
	for name, test := range map[string]func(*testing.T, string){
		"reads equal memory's":  testReads,
		"missing files":         testMissing,
		"whole or nothing":      testWholeOrNothing,
		"replaced while open":   testReplaced,
		"listing and removing":  testListing,
		"names stay text":       testNames,
		"folders are not files": testFolders,
		"cancelled at random":   testCancelled,
	} {
		t.Run(name, func(t *testing.T) {
			folder := Join(root, name)
			check(t, MakeFolder(t.Context(), folder))
			test(t, folder)
		})
	}
}

func testReads(t *testing.T, folder string) {
	for _, size := range []int{0, 1, 5000, firstPartSize, threeParts} {
		location, data := Join(folder, fmt.Sprint(size)), randomBytes(1, size)
		put(t, location, data)
		compareReads(t, location, data)
	}
}

// compareReads reads a file in every way, with bytes.Reader as the oracle.
func compareReads(t *testing.T, location string, data []byte) {
	t.Helper()
	wantContent(t, location, data)
	size := int64(len(data))
	if entry, err := Stat(t.Context(), location); err != nil || entry.Size != size || entry.Folder {
		t.Fatalf("Stat = %+v, %v; want %d bytes", entry, err, size)
	}
	if got, err := mustOpen(t, location).Size(); got != size || err != nil {
		t.Fatalf("Size = %d, %v; want %d", got, err, size)
	}
	compare := func(o Object, offset int64, length int) error {
		got, want := make([]byte, length), make([]byte, length)
		n, err := o.ReadAt(got, offset)
		wantN, wantErr := bytes.NewReader(data).ReadAt(want, offset)
		if n != wantN || !errors.Is(wantErr, err) || !bytes.Equal(got, want) {
			return fmt.Errorf("%d bytes at %d of %d: got %d, %w; want %d", length, offset, size, n, err, wantN)
		}
		return nil
	}
	shared := mustOpen(t, location)
	_, local := LocalPath(location)
	if _, distant := shared.(archive.ContextReaderAt); distant == local {
		t.Fatalf("local is %t, and so is having ReadAtContext", local)
	}
	var group errgroup.Group
	group.SetLimit(16)
	for _, offset := range []int64{0, size / 2, max(size-1, 0), size, size + 1} {
		for _, length := range []int{1, 48 << 10} {
			check(t, compare(mustOpen(t, location), offset, length)) // as a first read
			group.Go(func() error { return compare(shared, offset, length) })
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		offset, length := random.Int64N(size+1), 1+random.IntN(1<<random.IntN(22))
		group.Go(func() error { return compare(shared, offset, length) })
	}
	check(t, group.Wait())
	if _, err := shared.ReadAt(make([]byte, 1), -1); err == nil {
		t.Fatal("a negative offset is accepted")
	}
}

// firstRead opens a file and reads from it, as either may be the one to fail.
func firstRead(ctx context.Context, location string) error {
	o, err := Open(ctx, location)
	if err != nil {
		return err
	}
	defer o.Close()
	_, err = o.ReadAt(make([]byte, 10), 0)
	return err
}

func testMissing(t *testing.T, folder string) {
	put(t, Join(folder, "missing too"), nil) // has the other name as its prefix
	ctx, missing := t.Context(), Join(folder, "missing")
	_, streamErr := Stream(ctx, missing)
	_, statErr := Stat(ctx, missing)
	_, listErr := List(ctx, missing)
	for _, err := range []error{firstRead(ctx, missing), streamErr, statErr, listErr} {
		wantError(t, err, fs.ErrNotExist)
		wantMessage(t, err, missing)
	}
	check(t, Remove(ctx, missing))
}

func testWholeOrNothing(t *testing.T, folder string) {
	location, old := Join(folder, "file"), []byte("old")
	put(t, location, old)
	for _, size := range []int{0, 100, threeParts} {
		for _, cancelled := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			w, err := Create(ctx, location)
			check(t, err)
			_, err = w.Write(make([]byte, size))
			check(t, err)
			wantContent(t, location, old)
			if cancelled {
				cancel()
				wantError(t, w.Commit(), context.Canceled)
			} else {
				w.Discard()
				wantError(t, w.Commit(), fs.ErrClosed)
			}
			cancel()
			wantContent(t, location, old)
			wantNames(t, folder, "file")
		}
	}
	put(t, location, []byte("new"))
	wantContent(t, location, []byte("new"))
	wantNames(t, folder, "file")
}

// Whenever its context ends, a write reports what it did, and a read is right or says so.
func testCancelled(t *testing.T, folder string) {
	location, random := Join(folder, "file"), rand.New(rand.NewPCG(1, 2))
	rounds, sizes := 20, []int{100, 1 << 20}
	if faulttest.Stress {
		rounds, sizes = 150, append(sizes, firstPartSize+1)
	}
	for _, size := range sizes {
		stored, begun := randomBytes(0, size), time.Now()
		put(t, location, stored)
		span := 2*time.Since(begun) + 1
		soon := func() context.Context {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Duration(random.Int64N(int64(span))), cancel)
			return ctx
		}
		for round := range rounds {
			data := slices.Concat([]byte{byte(round)}, stored[1:])
			w, err := Create(soon(), location)
			if err == nil {
				err = finish(w, data)
			}
			if err == nil {
				stored = data
			} else {
				wantError(t, err, context.Canceled)
			}
			if got, err := ReadFile(soon(), location); err != nil || !bytes.Equal(got, stored) {
				wantError(t, err, context.Canceled)
			}
			wantContent(t, location, stored)
			wantNames(t, folder, "file")
		}
	}
}

// A store may go on serving the old bytes, but never the new.
func testReplaced(t *testing.T, folder string) {
	location, old := Join(folder, "file"), randomBytes(1, 100_000)
	for _, size := range []int{len(old), 10, 2 * len(old)} {
		put(t, location, old)
		o := mustOpen(t, location)
		_, err := o.ReadAt(make([]byte, 100), 0)
		check(t, err)
		put(t, location, randomBytes(2, size))
		var readers sync.WaitGroup
		for range 8 {
			readers.Go(func() {
				got := make([]byte, 1000)
				n, err := o.ReadAt(got, 50_000)
				if !bytes.Equal(got[:n], old[50_000:][:n]) || n < len(got) && !errors.Is(err, ErrChanged) {
					t.Errorf("replaced by %d bytes: read %d, %v; want the old bytes or ErrChanged", size, n, err)
				}
			})
		}
		readers.Wait()
	}
}

func testListing(t *testing.T, folder string) {
	check(t, MakeFolder(t.Context(), Join(folder, "b/deep")))
	for _, name := range []string{"c", "b/deep/x", "b/y", "a", "b.txt"} {
		put(t, Join(folder, name), []byte(name))
	}
	want := []Entry{{"a", 1, false}, {"b", 0, true}, {"b.txt", 5, false}, {"c", 1, false}}
	for _, spelling := range []string{folder, folder + "/"} {
		if got, err := List(t.Context(), spelling); err != nil || !slices.Equal(got, want) {
			t.Fatalf("List(%q) = %v, %v; want %v", spelling, got, err, want)
		}
	}
	for _, entry := range want {
		if got, err := Stat(t.Context(), Join(folder, entry.Name)); err != nil || got != entry {
			t.Fatalf("Stat = %v, %v; want %v", got, err, entry)
		}
	}
	check(t, Remove(t.Context(), Join(folder, "a")))
	wantNames(t, folder, "b", "b.txt", "c")
}

func testNames(t *testing.T, folder string) {
	names := []string{"100%", "a b+c", "a%20b", "dt=2024-01-01", "me@home", "what#now", "x&y;z", "数据湖"}
	for _, name := range names {
		put(t, Join(folder, name), []byte(name))
	}
	for _, name := range names {
		wantContent(t, Join(folder, name), []byte(name))
	}
	wantNames(t, folder, names...)
}

func testFolders(t *testing.T, folder string) {
	put(t, Join(folder, "file"), nil)
	wantError(t, firstRead(t.Context(), folder+"/"), ErrFolder)
	_, err := Create(t.Context(), folder)
	wantError(t, err, ErrFolder)
	for _, spelling := range []string{folder, folder + "/"} {
		_ = Remove(t.Context(), spelling) // a bucket has no folder to complain about
		wantNames(t, folder, "file")
	}
}

// testExclusive races writers that have all begun before any commits.
func testExclusive(t *testing.T, folder string, rivals int) {
	check(t, MakeFolder(t.Context(), folder))
	location := Join(folder, "snapshot-1")
	writers := make([]*Writer, rivals)
	for i := range writers {
		var err error
		writers[i], err = CreateExclusive(t.Context(), location)
		check(t, err)
	}
	errs := make([]error, len(writers))
	var group sync.WaitGroup
	for i, w := range writers {
		group.Go(func() { errs[i] = finish(w, []byte{byte(i)}) })
	}
	group.Wait()
	winner := slices.Index(errs, nil)
	for i, err := range errs {
		if i != winner {
			wantError(t, err, fs.ErrExist)
		}
	}
	wantContent(t, location, []byte{byte(winner)})
	wantNames(t, folder, "snapshot-1")
}

// readAll is io.ReadAll for an Object whose size is known.
func readAll(o Object, size int) ([]byte, error) {
	data := make([]byte, size)
	n, err := io.ReadFull(io.NewSectionReader(o, 0, int64(size)), data)
	return data[:n], err
}
