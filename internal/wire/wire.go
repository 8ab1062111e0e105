// Package wire reads and writes the varints and counted strings that Tarn's
// blocks are made of.
package wire

import "encoding/binary"

// AppendInt appends n, which must not be negative, as a varint.
func AppendInt[T ~int | ~int64 | ~uint32](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

// AppendBytes appends the length of s, then s.
func AppendBytes[T ~string | ~[]byte](dst []byte, s T) []byte {
	return append(AppendInt(dst, len(s)), s...)
}

// A Reader takes values from the front of untrusted bytes. After the first
// value that is missing or out of range it is Bad, and yields only zeros.
type Reader struct {
	Rest []byte
	Bad  bool
}

// Fail marks the reader as bad.
func (r *Reader) Fail() { r.Rest, r.Bad = nil, true }

// Done reports whether all bytes were read without fault.
func (r *Reader) Done() bool { return !r.Bad && len(r.Rest) == 0 }

// Int64 reads a varint of at most limit.
func (r *Reader) Int64(limit int64) int64 {
	v, n := binary.Uvarint(r.Rest)
	if n <= 0 || limit < 0 || v > uint64(limit) {
		r.Fail()
		return 0
	}
	r.Rest = r.Rest[n:]
	return int64(v)
}

// Int reads a varint of at most limit.
func (r *Reader) Int(limit int) int {
	if len(r.Rest) > 0 && int(r.Rest[0]) <= min(limit, 0x7f) {
		v := r.Rest[0]
		r.Rest = r.Rest[1:]
		return int(v)
	}
	return int(r.Int64(int64(limit)))
}

// Count reads the number of items that follow, each of at least one byte.
func (r *Reader) Count() int { return r.Int(len(r.Rest)) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Next(1); b != nil {
		return b[0]
	}
	return 0
}

// Next returns the next n bytes without copying them.
func (r *Reader) Next(n int) []byte {
	if n < 0 || n > len(r.Rest) {
		r.Fail()
		return nil
	}
	b := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return b
}

// Bytes reads what AppendBytes wrote, without copying it.
func (r *Reader) Bytes() []byte { return r.Next(r.Count()) }
