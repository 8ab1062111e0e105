package blockio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
)

// A sample is an archive, and what was put in it.
type sample struct {
	file     []byte
	blocks   []Block
	contents [][]byte
}

// newSample writes an empty section, and one with blocks of the given sizes,
// their checksums included.
func newSample(t *testing.T, seed byte, meta string, sizes ...int) *sample {
	t.Helper()
	s, random := new(sample), rand.NewChaCha8([32]byte{seed})
	section := archive.NewSectionWriter("blocks", new(bytes.Buffer))
	for _, size := range sizes {
		content := make([]byte, size-ChecksumSize)
		_, _ = random.Read(content)
		s.blocks, s.contents = append(s.blocks, Block{section.Size(), int64(size)}), append(s.contents, content)
		_, err := section.Write(Seal(slices.Clone(content), 0))
		check(t, err)
	}
	var out bytes.Buffer
	n, err := archive.Write(&out, []byte(meta), []*archive.SectionWriter{archive.NewSectionWriter("empty", new(bytes.Buffer)), section})
	if err != nil || n != int64(out.Len()) {
		t.Fatalf("Write = %d, %v after writing %d bytes", n, err, out.Len())
	}
	s.file = out.Bytes()
	for i := range s.blocks {
		s.blocks[i].Offset += n - section.Size()
	}
	return s
}

func keepBytes(data []byte) (any, int, error) { return new(bytes.Clone(data)), len(data), nil }

// load gets the numbered blocks in one round, as a search would, and compares them.
func (s *sample) load(ctx context.Context, r *Reader, numbers ...int) error {
	var f Fetcher
	f.Begin(ctx, r)
	for _, i := range numbers {
		f.Want(s.blocks[i], keepBytes)
	}
	for _, i := range numbers {
		got := Cached[[]byte](&f, s.blocks[i].Offset)
		if got == nil {
			got = Load[[]byte](&f, s.blocks[i], keepBytes)
		}
		if f.Err() == nil && !bytes.Equal(*got, s.contents[i]) {
			f.Fail(errors.New("a block has the wrong content"))
		}
	}
	return f.End()
}

func open(t *testing.T, src io.ReaderAt, opts Options) *Reader {
	t.Helper()
	if opts.Cache == nil {
		opts.Cache = archive.NewCache(1 << 30)
	}
	r, err := Open(t.Context(), src, opts)
	check(t, err)
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func TestEveryDamageToABlockIsAnError(t *testing.T) {
	s := newSample(t, 1, "meta", 10, 4, 60)
	for damage, blocks := range faulttest.Damaged(s.file[s.blocks[0].Offset:]) {
		r := open(t, bytes.NewReader(slices.Concat(s.file[:s.blocks[0].Offset], blocks)), Options{})
		if err := s.load(t.Context(), r, 0, 1, 2); !errors.Is(err, archive.ErrCorrupt) {
			t.Errorf("%s: got %v", damage, err)
		}
	}
	wantError(t, open(t, bytes.NewReader(append(s.file, 0)), Options{}).Verify(t.Context()), archive.ErrCorrupt)
}

func TestAHugeBlockThatIsNotThereTakesNoMemory(t *testing.T) {
	s := newSample(t, 1, "", 4*maxRead)
	r := open(t, bytes.NewReader(s.file[:1000]), Options{})
	wantError(t, faulttest.Bounded(t, "loading", 1<<20, func() error { return s.load(t.Context(), r, 0) }), archive.ErrCorrupt)
}

func TestAScanSeesDamageThatTheCacheHides(t *testing.T) {
	s := newSample(t, 1, "", 100)
	r := open(t, bytes.NewReader(s.file), Options{})
	check(t, s.load(t.Context(), r, 0))
	s.file[s.blocks[0].Offset]++
	check(t, s.load(t.Context(), r, 0))
	r, err := r.ForScan(t.Context(), 1<<20)
	check(t, err)
	if err := s.load(t.Context(), r, 0); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), `section "blocks"`) {
		t.Fatalf("got %v, want damage in a named section", err)
	}
}
