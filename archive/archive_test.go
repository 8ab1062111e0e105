package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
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
	section := NewSectionWriter("blocks", new(bytes.Buffer))
	for _, size := range sizes {
		content := make([]byte, size-ChecksumSize)
		_, _ = random.Read(content)
		s.blocks, s.contents = append(s.blocks, Block{section.Size(), int64(size)}), append(s.contents, content)
		_, err := section.Write(Seal(slices.Clone(content), 0))
		check(t, err)
	}
	var out bytes.Buffer
	n, err := Write(&out, []byte(meta), []*SectionWriter{NewSectionWriter("empty", new(bytes.Buffer)), section})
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
		opts.Cache = NewCache(1 << 30)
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

func TestFramingIsCountedEntriesAndNothingElse(t *testing.T) {
	s := newSample(t, 1, "meta", 10, 4, 300)
	var found []Section
	at := int64(4)
	for range binary.BigEndian.Uint32(s.file) {
		nameEnd := at + 4 + int64(binary.BigEndian.Uint32(s.file[at:]))
		entry := Section{string(s.file[at+4 : nameEnd]), nameEnd + 8, int64(binary.BigEndian.Uint64(s.file[nameEnd:]))}
		found, at = append(found, entry), entry.Offset+entry.Size
	}
	if at != int64(len(s.file)) || len(found) != 3 || found[0].Name != "tarn" || found[1].Size != 0 || found[2].Size != 314 {
		t.Fatalf("the entries are %v, and end at %d of %d", found, at, len(s.file))
	}
	r := open(t, bytes.NewReader(s.file), Options{})
	if !slices.Equal(r.Sections(), found) || r.Size() != at || string(r.Meta()) != "meta" {
		t.Fatalf("the reader has %v, %d bytes and %q", r.Sections(), r.Size(), r.Meta())
	}
	check(t, s.load(t.Context(), r, 0, 1, 2))
	check(t, r.Verify(t.Context()))
}

// refused reports whether err says that the file is at fault.
func refused(err error) bool { return errors.Is(err, ErrCorrupt) || errors.Is(err, ErrFormat) }

func TestEveryDamageIsAnError(t *testing.T) {
	s := newSample(t, 1, "meta", 10, 4, 60)
	try := func(damage string, at int, file []byte) {
		r, err := Open(t.Context(), bytes.NewReader(file), Options{Cache: NewCache(1 << 20)})
		if err == nil {
			inBlock := s.blocks[0].Offset <= int64(at) && at < len(s.file)
			if err := s.load(t.Context(), r, 0, 1, 2); (err != nil || inBlock) && !refused(err) {
				t.Errorf("%s at byte %d: loading gives %v", damage, at, err)
			}
			err = r.Verify(t.Context())
		}
		if !refused(err) {
			t.Errorf("%s at byte %d: verifying gives %v", damage, at, err)
		}
	}
	for at := range s.file {
		try("a cut", at, s.file[:at])
		for bit := range 8 {
			file := slices.Clone(s.file)
			file[at] ^= 1 << bit
			try("a flipped bit", at, file)
		}
	}
	try("an extra byte", len(s.file), append(s.file, 0))
}

func TestOtherFilesAreNotArchives(t *testing.T) {
	for _, file := range []string{"", "tarn", string(make([]byte, 64)), strings.Repeat("text ", 20_000)} {
		_, err := Open(t.Context(), strings.NewReader(file), Options{})
		wantError(t, err, ErrFormat)
		if is, err := Sniff(strings.NewReader(file)); is || err != nil {
			t.Errorf("%.10q passes for an archive", file)
		}
	}
	if is, err := Sniff(bytes.NewReader(newSample(t, 1, "").file)); !is || err != nil {
		t.Error("an archive does not pass for one")
	}
}

func TestANewerVersionIsNamed(t *testing.T) {
	file := newSample(t, 1, "").file
	head := open(t, bytes.NewReader(file), Options{}).Sections()[0]
	file[head.Offset]++
	Seal(file[:head.Offset+head.Size-ChecksumSize], 0) // in place
	_, err := Open(t.Context(), bytes.NewReader(file), Options{})
	wantError(t, err, ErrVersion)
}

func TestAScanSeesDamageThatTheCacheHides(t *testing.T) {
	s := newSample(t, 1, "", 100)
	r := open(t, bytes.NewReader(s.file), Options{})
	check(t, s.load(t.Context(), r, 0))
	s.file[s.blocks[0].Offset]++
	check(t, s.load(t.Context(), r, 0))
	r, err := r.ForScan(t.Context())
	check(t, err)
	if err := s.load(t.Context(), r, 0); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), `section "blocks"`) {
		t.Fatalf("got %v, want damage in a named section", err)
	}
}

// A fullDisk takes some bytes, and then no more without saying why.
type fullDisk int

func (d *fullDisk) Write(p []byte) (int, error) {
	n := min(len(p), int(*d))
	*d -= fullDisk(n)
	return n, nil
}

func TestAShortWriteIsAnError(t *testing.T) {
	for room := 0; ; room++ {
		section := NewSectionWriter("s", new(bytes.Buffer))
		_, err := section.Write(Seal([]byte("block"), 0))
		check(t, err)
		n, err := Write(new(fullDisk(room)), nil, []*SectionWriter{section})
		if n != int64(room) {
			t.Fatalf("with room for %d bytes, Write = %d, %v", room, n, err)
		}
		if err == nil {
			break
		}
		wantError(t, err, io.ErrShortWrite)
	}
}
