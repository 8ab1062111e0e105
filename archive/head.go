package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/internal/wire"
)

// pieceSize is the most that is read at once, or allocated on the word of an unchecked size.
const pieceSize = 4 << 20

// A Head is the first entry of an archive, which describes all the rest.
type Head struct {
	Sections []Section // the head first
	Meta     []byte    // what was given to Write
	Identity [16]byte  // a hash of the whole archive

	hashes [][]byte // of the sections after the head
}

// ReadHead reads and checks the head of the archive in src, and reads nothing past it. Start
// may hold any number of the file's first bytes, which are then not read again.
func ReadHead(ctx context.Context, src io.ReaderAt, start []byte) (*Head, error) {
	if len(start) < prefixSize {
		start = make([]byte, prefixSize)
		if err := ReadFull(ctx, src, start, 0); errors.Is(err, ErrCorrupt) {
			return nil, ErrFormat
		} else if err != nil {
			return nil, err
		}
	}
	if !hasPrefix(start) {
		return nil, ErrFormat
	}
	size := binary.BigEndian.Uint64(start[prefixSize-8:])
	if size > maxHeadSize || size < crc32.Size {
		return nil, fmt.Errorf("%w: the head claims %d bytes", ErrCorrupt, size)
	}
	end := prefixSize + int(size)
	if end <= len(start) {
		return parseHead(bytes.Clone(start[:end]))
	}
	if end > pieceSize {
		if err := ReadFull(ctx, src, make([]byte, 1), int64(end-1)); err != nil {
			return nil, err
		}
	}
	data := make([]byte, end)
	n := copy(data, start)
	if err := ReadFull(ctx, src, data[n:], int64(n)); err != nil {
		return nil, err
	}
	return parseHead(data)
}

// parseHead takes the file up to the end of its first entry.
func parseHead(data []byte) (*Head, error) {
	content := data[:len(data)-crc32.Size]
	if crc32.Checksum(content, castagnoli) != binary.LittleEndian.Uint32(data[len(content):]) {
		return nil, fmt.Errorf("%w: the head fails its checksum", ErrCorrupt)
	}
	in := wire.Reader{Rest: content[prefixSize:]}
	if found := in.Int(1 << 30); found != version {
		return nil, fmt.Errorf("%w: the archive has format %d, and this Tarn reads format %d", ErrVersion, found, version)
	}
	h := &Head{Identity: xxh3.Hash128(data).Bytes(), hashes: make([][]byte, 0, 8)}
	h.Sections = append(make([]Section, 0, 8), Section{headName, int64(prefixSize), int64(len(data) - prefixSize)})
	for count := binary.BigEndian.Uint32(data); count > 1 && !in.Bad; count-- {
		name, end := string(in.Bytes()), h.Size()
		h.Sections = append(h.Sections, Section{name, end + frameSize(name), in.Int64(1<<60 - end)})
		h.hashes = append(h.hashes, in.Next(16))
	}
	if in.Bad {
		return nil, fmt.Errorf("%w: the head's list of sections is malformed", ErrCorrupt)
	}
	h.Meta = in.Rest
	return h, nil
}

// Size returns the length of the file.
func (h *Head) Size() int64 {
	last := h.Sections[len(h.Sections)-1]
	return last.Offset + last.Size
}

// Verify reads all the sections from src, and checks their framing and their hashes.
func (h *Head) Verify(ctx context.Context, src io.ReaderAt) error {
	buf := make([]byte, min(pieceSize, h.Size()))
	for i, s := range h.Sections[1:] {
		frame := appendFrame(nil, s.Name, s.Size)
		found := make([]byte, len(frame))
		if err := ReadFull(ctx, src, found, s.Offset-int64(len(frame))); err != nil {
			return err
		}
		if !bytes.Equal(found, frame) {
			return fmt.Errorf("%w: the framing of section %.80q differs from the head's list", ErrCorrupt, s.Name)
		}
		hash := xxh3.New()
		for done := int64(0); done < s.Size; done += int64(len(buf)) {
			piece := buf[:min(int64(len(buf)), s.Size-done)]
			if err := cmp.Or(ctx.Err(), ReadFull(ctx, src, piece, s.Offset+done)); err != nil {
				return err
			}
			_, _ = hash.Write(piece) // a hash never fails
		}
		if sum := hash.Sum128().Bytes(); !bytes.Equal(sum[:], h.hashes[i]) {
			return fmt.Errorf("%w: section %.80q fails its checksum", ErrCorrupt, s.Name)
		}
	}
	return nil
}
