package archive

import (
	"bytes"
	"context"

	"github.com/zeebo/xxh3"
)

// Verify reads the whole file, and checks its framing and the hash of each
// section.
func (r *Reader) Verify(ctx context.Context) error {
	buf := make([]byte, min(maxRead, r.Size()))
	for i, s := range r.sections[1:] {
		frame := appendFrame(nil, s.Name, s.Size)
		if err := r.readFull(ctx, buf[:len(frame)], s.Offset-int64(len(frame))); err != nil {
			return err
		}
		if !bytes.Equal(frame, buf[:len(frame)]) {
			return Corruptf("the framing of section %q differs from the head's list", s.Name)
		}
		hash := xxh3.New()
		for done := int64(0); done < s.Size; done += int64(len(buf)) {
			piece := buf[:min(int64(len(buf)), s.Size-done)]
			if err := r.readFull(ctx, piece, s.Offset+done); err != nil {
				return err
			}
			_, _ = hash.Write(piece) // a hash never fails
		}
		if sum := hash.Sum128().Bytes(); !bytes.Equal(sum[:], r.hashes[i]) {
			return Corruptf("section %q fails its checksum", s.Name)
		}
	}
	if !r.exact {
		if n, _ := r.readAt(ctx, buf[:2], r.Size()-1); n > 1 {
			return Corruptf("bytes follow the last section, which ends at %d", r.Size())
		}
	}
	return nil
}
