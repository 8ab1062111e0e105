package ftindex

import (
	"context"
	"encoding/json"
	"hash/crc32"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
)

const footerMagic = 1337

// A file is the content of one of a segment's files, which has passed its checksum.
type file struct {
	name string
	data []byte
}

// malformed returns the error for a part of f that makes no sense.
func (f file) malformed(part string) error {
	return blockio.Corruptf("Tantivy's file %.80q has a malformed %s", f.name, part)
}

// readFiles reads the files of a segment that have the given extensions, in one round.
func (x *Index) readFiles(ctx context.Context, c *catalog, s segmentMeta, extensions ...string) ([]file, error) {
	ranges := make([]archive.Section, len(extensions))
	for i, extension := range extensions {
		var ok bool
		if ranges[i], ok = c.files[s.name()+extension]; !ok {
			return nil, blockio.Corruptf("the header does not list the file %.80q", s.name()+extension)
		}
	}
	data, err := x.file.Read(ctx, ranges...)
	if err != nil {
		return nil, err
	}
	files := make([]file, len(ranges))
	for i, r := range ranges {
		if files[i], err = unseal(r.Name, data[i]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// unseal checks a file's footer: JSON that holds the CRC-32 of what comes before it, then
// its size and a magic number.
func unseal(name string, data []byte) (file, error) {
	in := reader{rest: data}
	magic := le.Uint32(in.lastFixed(4))
	text := in.last(uint64(le.Uint32(in.lastFixed(4))))
	var footer struct {
		CRC *uint32 `json:"crc"`
	}
	f := file{name, in.rest}
	if in.bad || magic != footerMagic || json.Unmarshal(text, &footer) != nil || footer.CRC == nil {
		return file{}, f.malformed("footer")
	}
	if crc32.ChecksumIEEE(f.data) != *footer.CRC {
		return file{}, blockio.Corruptf("Tantivy's file %.80q fails its checksum", name)
	}
	return f, nil
}

// fields cuts a file into the parts of n text fields, which are numbered from 1. One that
// has no terms may have no part. A directory at the file's end gives where each starts.
func (f file) fields(n int) ([]file, error) {
	body := reader{rest: f.data}
	directory := reader{rest: body.last(uint64(le.Uint32(body.lastFixed(4))))}
	parts := make([]file, 1+n)
	for i := range parts {
		parts[i].name = f.name
	}
	open := new(file) // the part that ends where the next starts
	for count := directory.varint(); count > 0 && !directory.bad; count-- {
		open.data = body.next(directory.varint())
		field, index := le.Uint32(directory.fixed(4)), directory.varint()
		if field > uint32(n) || index != 0 {
			return nil, f.malformed("directory")
		}
		open = &parts[field]
	}
	open.data = body.rest
	if body.bad || !directory.done() {
		return nil, f.malformed("directory")
	}
	return parts[1:], nil
}
