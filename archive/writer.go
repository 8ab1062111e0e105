package archive

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/internal/wire"
)

// A Store, such as a bytes.Buffer, holds a section's bytes until the head, which comes
// first in the file but describes all the rest, is known.
type Store interface {
	io.Writer
	io.WriterTo
}

// A SectionWriter gathers the bytes of one section.
type SectionWriter struct {
	name  string
	store Store
	hash  *xxh3.Hasher
	size  int64
}

// NewSectionWriter starts a section whose bytes wait in store.
func NewSectionWriter(name string, store Store) *SectionWriter {
	return &SectionWriter{name: name, store: store, hash: xxh3.New()}
}

// Write appends to the section.
func (s *SectionWriter) Write(p []byte) (int, error) {
	n, err := s.store.Write(p)
	_, _ = s.hash.Write(p[:n]) // a hash never fails
	s.size += int64(n)
	return n, err
}

// Size returns the number of bytes written so far.
func (s *SectionWriter) Size() int64 { return s.size }

// Write writes a whole archive from front to back: a head that holds meta,
// then the sections. It returns the number of bytes written.
func Write(out io.Writer, meta []byte, sections []*SectionWriter) (int64, error) {
	body := wire.AppendInt(nil, version)
	for _, s := range sections {
		hash := s.hash.Sum128().Bytes()
		body = wire.AppendBytes(body, s.name)
		body = wire.AppendInt(body, s.size)
		body = append(body, hash[:]...)
	}
	body = append(body, meta...)
	if len(body)+crc32.Size > maxHeadSize {
		return 0, fmt.Errorf("archive: a head of %d bytes is past the limit of %d", len(body), maxHeadSize)
	}
	head := binary.BigEndian.AppendUint32(nil, uint32(1+len(sections)))
	head = appendFrame(head, headName, int64(len(body)+crc32.Size))
	head = append(head, body...)

	w := &countingWriter{out: out}
	if _, err := w.Write(binary.LittleEndian.AppendUint32(head, crc32.Checksum(head, castagnoli))); err != nil {
		return w.n, err
	}
	for _, s := range sections {
		if _, err := w.Write(appendFrame(nil, s.name, s.size)); err != nil {
			return w.n, err
		}
		if _, err := s.store.WriteTo(w); err != nil {
			return w.n, err
		}
	}
	return w.n, nil
}

type countingWriter struct {
	out io.Writer
	n   int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.out.Write(p)
	w.n += int64(n)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	return n, err
}
