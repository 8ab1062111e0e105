package archive_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
)

func write(out io.Writer) (int64, error) {
	notes := archive.NewSectionWriter("notes", new(bytes.Buffer))
	if _, err := io.WriteString(notes, "a tarn"); err != nil {
		return 0, err
	}
	return archive.Write(out, []byte("meta"), []*archive.SectionWriter{archive.NewSectionWriter("empty", new(bytes.Buffer)), notes})
}

func sample(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	if n, err := write(&out); err != nil || n != int64(out.Len()) {
		t.Fatalf("Write = %d, %v after writing %d bytes", n, err, out.Len())
	}
	return out.Bytes()
}

func verify(t *testing.T, file []byte) error {
	head, err := archive.ReadHead(t.Context(), bytes.NewReader(file), nil)
	if err != nil {
		return err
	}
	return head.Verify(t.Context(), bytes.NewReader(file))
}

func TestFramingIsCountedEntriesAndNothingElse(t *testing.T) {
	file, at := sample(t), int64(4)
	var found []archive.Section
	for range binary.BigEndian.Uint32(file) {
		nameEnd := at + 4 + int64(binary.BigEndian.Uint32(file[at:]))
		entry := archive.Section{Name: string(file[at+4 : nameEnd]), Offset: nameEnd + 8, Size: int64(binary.BigEndian.Uint64(file[nameEnd:]))}
		found, at = append(found, entry), entry.Offset+entry.Size
	}
	if at != int64(len(file)) || len(found) != 3 || found[0].Name != "tarn" || found[1].Size != 0 || found[2].Size != 6 {
		t.Fatalf("the entries are %v, and end at %d of %d", found, at, len(file))
	}
	for known := range file {
		head, err := archive.ReadHead(t.Context(), bytes.NewReader(file), file[:known])
		if err != nil || !slices.Equal(head.Sections, found) || head.Size() != at || string(head.Meta) != "meta" {
			t.Fatalf("with %d bytes known, the head is %+v, %v", known, head, err)
		}
	}
}

func TestEveryDamageIsAnError(t *testing.T) {
	if err := verify(t, sample(t)); err != nil {
		t.Fatal(err)
	}
	for damage, file := range faulttest.Damaged(sample(t)) {
		err := faulttest.Bounded(t, damage, 5<<20, func() error { return verify(t, file) })
		if !errors.Is(err, archive.ErrCorrupt) && !errors.Is(err, archive.ErrFormat) {
			t.Errorf("%s: got %v", damage, err)
		}
	}
}

func TestOtherFilesAreNotArchives(t *testing.T) {
	for _, file := range []string{"", "tarn", string(make([]byte, 64)), strings.Repeat("text ", 20_000)} {
		if is, err := archive.Sniff(strings.NewReader(file)); is || err != nil || !errors.Is(verify(t, []byte(file)), archive.ErrFormat) {
			t.Errorf("%.10q passes for an archive", file)
		}
	}
	if is, err := archive.Sniff(bytes.NewReader(sample(t))); !is || err != nil {
		t.Error("an archive does not pass for one")
	}
}

func TestANewerVersionIsNamed(t *testing.T) {
	const headStart = 20
	file := sample(t)
	end := headStart + int(binary.BigEndian.Uint64(file[headStart-8:])) - crc32.Size
	file[headStart]++
	binary.LittleEndian.PutUint32(file[end:], crc32.Checksum(file[:end], crc32.MakeTable(crc32.Castagnoli)))
	if err := verify(t, file); !errors.Is(err, archive.ErrVersion) || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("got %v", err)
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
	for room := range sample(t) {
		if n, err := write(new(fullDisk(room))); n != int64(room) || !errors.Is(err, io.ErrShortWrite) {
			t.Fatalf("with room for %d bytes, Write = %d, %v", room, n, err)
		}
	}
}
