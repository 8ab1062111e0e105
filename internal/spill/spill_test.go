package spill

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/internal/faulttest"
)

// exercise fills a buffer in random writes, and compares it with a slice.
func exercise(b *Buffer, seed byte, size int) error {
	source := rand.NewChaCha8([32]byte{seed})
	random, want := rand.New(source), make([]byte, size)
	_, _ = source.Read(want)
	for rest := want; len(rest) > 0; {
		n, err := b.Write(rest[:min(len(rest), random.IntN(1<<random.IntN(21)))])
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	var whole bytes.Buffer
	if n, err := b.WriteTo(&whole); err != nil || n != b.Size() || !bytes.Equal(whole.Bytes(), want) {
		return errors.Join(err, fmt.Errorf("seed %d: WriteTo gives %d bytes that differ from the %d written", seed, n, size))
	}
	for range 200 {
		offset, length := random.Int64N(int64(size)+2), 1+random.IntN(1<<random.IntN(21))
		got, expected := make([]byte, length), make([]byte, length)
		n, err := b.ReadAt(got, offset)
		wantN, wantErr := bytes.NewReader(want).ReadAt(expected, offset)
		if n != wantN || !errors.Is(err, wantErr) || !bytes.Equal(got, expected) {
			return errors.Join(err, fmt.Errorf("seed %d: %d bytes at %d of %d differ", seed, length, offset, size))
		}
	}
	return nil
}

func TestBuffersEqualSlicesUnderAnyBudget(t *testing.T) {
	for _, budget := range []int64{0, 5000, 1 << 20, 1 << 30} {
		dir := t.TempDir()
		pool := NewPool(budget, dir)
		var writers errgroup.Group
		var buffers []*Buffer
		for seed, size := range []int{0, 1, firstPiece, firstPiece + 1, lastPiece, 3<<20 + 17, 3 << 20} {
			b := pool.NewBuffer()
			buffers = append(buffers, b)
			writers.Go(func() error { return exercise(b, byte(seed), size) })
		}
		if err := writers.Wait(); err != nil {
			t.Fatalf("budget %d: %v", budget, err)
		}
		var held int64
		for _, b := range buffers {
			for _, p := range b.pieces {
				held += int64(cap(p.data))
			}
		}
		if spilled := pool.file != nil; held > budget || spilled != (budget < 1<<30) {
			t.Errorf("budget %d: %d bytes are in memory, and spilled is %t", budget, held, spilled)
		}
		err := errors.Join(pool.Close(), pool.Close())
		if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("budget %d: closing gives %v, and leaves %v", budget, err, left)
		}
	}
}

func TestAMissingFolderMattersOnlyPastTheBudget(t *testing.T) {
	pool := NewPool(firstPiece, filepath.Join(t.TempDir(), "missing"))
	defer pool.Close()
	b := pool.NewBuffer()
	if _, err := b.Write(make([]byte, firstPiece)); err != nil {
		t.Fatal(err)
	}
	if _, err := b.Write(make([]byte, firstPiece)); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v, want a missing folder", err)
	}
}

func TestAFailedFileIsAnErrorNotAnEnd(t *testing.T) {
	pool := NewPool(0, t.TempDir())
	defer pool.Close()
	b := pool.NewBuffer()
	if _, err := b.Write(make([]byte, firstPiece)); err != nil {
		t.Fatal(err)
	}
	if err := pool.file.OSFile().Truncate(1); err != nil {
		t.Fatal(err)
	}
	if n, err := b.WriteTo(new(bytes.Buffer)); err == nil {
		t.Fatalf("WriteTo gives %d bytes of a file that was cut, and no error", n)
	}
}

func TestTablesStartAsZerosAndLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	faulttest.NoLeaks(t, dir)
	for _, size := range []int64{0, 100, 101, 2*lastPiece + 1} {
		err := NewPool(0, dir).WithTable(size, 100, func(table []byte) error {
			if !bytes.Equal(table, make([]byte, size)) {
				t.Errorf("a table of %d bytes has %d, or is not zeroed", size, len(table))
			}
			clear(table)
			return nil
		})
		if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%d bytes: got %v, and %v is left", size, err, left)
		}
	}
}

func TestAFailedTableIsAnErrorNotASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut")
	}
	file, err := In(t.TempDir())()
	if err != nil {
		t.Fatal(err)
	}
	err = NewPoolIn(0, func() (File, error) { return file, nil }).WithTable(lastPiece, 0, func(table []byte) error {
		if err := file.OSFile().Truncate(0); err != nil {
			t.Error(err)
		}
		table[lastPiece-1]++
		return nil
	})
	if err == nil {
		t.Error("a table whose file was cut gives no error")
	}
}
