package segment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/tokenize"
)

// A troubledFile asks before each read and write.
type troubledFile struct {
	spill.File
	call func() error
}

func (f troubledFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.call(); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, offset)
}

func (f troubledFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.call(); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, offset)
}

type troubledWriter struct {
	io.Writer
	call func() error
}

func (w troubledWriter) Write(p []byte) (int, error) {
	if err := w.call(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

// A troubledBuild spills all that it can, in many runs.
type troubledBuild struct {
	dir     string
	threads int
	fill    func(*Builder) error
}

// run builds an archive, and asks call before each use of a spill file or of the output.
func (c troubledBuild) run(ctx context.Context, call func() error) ([]byte, error) {
	options, err := tokenize.ParseOptions(map[string]string{"text-fields": "title,body"})
	if err != nil {
		return nil, err
	}
	b, err := NewBuilder(ctx, Config{Options: options, Stored: []string{"title"}, Threads: c.threads})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	b.budget.sections, b.budget.table, b.budget.share = 0, 0, 32<<10
	// In place, since the threads have their buffers already.
	*b.pool = *spill.NewPoolIn(0, func() (spill.File, error) {
		if err := call(); err != nil {
			return nil, err
		}
		file, err := spill.In(c.dir)()
		return troubledFile{file, call}, err
	})
	if err := c.fill(b); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = b.WriteTo(troubledWriter{&out, call})
	return out.Bytes(), err
}

func untroubled() error { return nil }

// addShuffled adds rows whose ids have gaps and come out of order.
func addShuffled(b *Builder) error {
	rows := int64(151)
	if faulttest.Stress {
		rows = 1009
	}
	for row := range rows {
		values := []Value{{Name: "title", Text: fmt.Sprintf("lakes %d", row)}, {Name: "body", Text: strings.Repeat(fmt.Sprintf("running w%dings ", row%50), 3)}}
		if err := b.Add(row*37%rows*2, values); err != nil {
			return err
		}
	}
	return nil
}

// eachTroubledBuild runs a test for a build and a merge, on one thread and on several.
func eachTroubledBuild(t *testing.T, test func(t *testing.T, c troubledBuild, want []byte)) {
	t.Helper()
	source, err := troubledBuild{t.TempDir(), 1, addShuffled}.run(t.Context(), untroubled)
	if err != nil {
		t.Fatal(err)
	}
	merge := func(b *Builder) error {
		file, err := blockio.Open(b.ctx, bytes.NewReader(source), blockio.Options{Cache: archive.NewCache(1 << 20)})
		if err != nil {
			return err
		}
		s, err := Open(file)
		if err != nil {
			return err
		}
		return errors.Join(b.Import(Input{Segment: s, Deleted: roaring64.BitmapOf(4, 10)}), b.Import(Input{Segment: s, Offset: 1}))
	}
	for name, fill := range map[string]func(*Builder) error{"build": addShuffled, "merge": merge} {
		for _, threads := range []int{1, 3} {
			t.Run(fmt.Sprintf("%s on %d", name, threads), func(t *testing.T) {
				c := troubledBuild{t.TempDir(), threads, fill}
				faulttest.NoLeaks(t, c.dir)
				want, err := c.run(t.Context(), untroubled)
				if err != nil {
					t.Fatal(err)
				}
				test(t, c, want)
				if left, _ := os.ReadDir(c.dir); len(left) > 0 {
					t.Errorf("left behind: %v", left)
				}
			})
		}
	}
}

func TestEachFailedReadOrWriteIsReported(t *testing.T) {
	eachTroubledBuild(t, func(t *testing.T, c troubledBuild, want []byte) {
		tries := 0
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			got, err := c.run(t.Context(), fault.Call)
			if tries++; errors.Is(err, faulttest.ErrInjected) != fault.Struck() || !bytes.HasPrefix(want, got) || err == nil && len(got) < len(want) {
				t.Fatalf("call %d: got %d of %d bytes, and %v", tries, len(got), len(want), err)
			}
		})
		t.Log(tries, "tries")
	})
}

func TestCancellingAtEachReadOrWriteIsClean(t *testing.T) {
	eachTroubledBuild(t, func(t *testing.T, c troubledBuild, want []byte) {
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			got, err := c.run(ctx, func() error {
				if err := fault.Call(); err != nil {
					cancel(err)
				}
				return nil
			})
			cancelled := errors.Is(err, faulttest.ErrInjected) || errors.Is(err, context.Canceled)
			if !cancelled && (err != nil || !bytes.Equal(got, want)) {
				t.Fatalf("got %d of %d bytes, and %v", len(got), len(want), err)
			}
		})
	})
}

// The caller's own goroutine is guarded here, so any other would end the test.
func TestAPanicInAnyGoroutineIsAnError(t *testing.T) {
	eachTroubledBuild(t, func(t *testing.T, c troubledBuild, _ []byte) {
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			err := parallel.Guard(func() error {
				_, err := c.run(t.Context(), func() error {
					if err := fault.Call(); err != nil {
						panic(err)
					}
					return nil
				})
				return err
			})
			if _, panicked := errors.AsType[*parallel.PanicError](err); panicked != fault.Struck() {
				t.Fatalf("got %v", err)
			}
		})
	})
}

// What a folder does not list, a killed process cannot leave in it.
func TestSpillFilesHaveNoName(t *testing.T) {
	if os.PathSeparator != '/' {
		t.Skip("an open file keeps its name")
	}
	c := troubledBuild{t.TempDir(), 1, addShuffled}
	var named atomic.Int64
	_, err := c.run(t.Context(), func() error {
		files, err := os.ReadDir(c.dir)
		named.Add(int64(len(files)))
		return err
	})
	if err != nil || named.Load() > 0 {
		t.Errorf("a file was listed %d times, %v", named.Load(), err)
	}
}
