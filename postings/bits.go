package postings

import "slices"

// A bitWriter appends fields of up to 32 bits to a buffer, low bits first.
type bitWriter struct {
	buf     []byte
	pending uint64
	count   uint // of pending bits, under 8
}

func (w *bitWriter) put(value uint32, width uint) {
	w.pending |= uint64(value) << w.count
	w.count += width
	w.buf = le.AppendUint64(w.buf, w.pending)[:len(w.buf)+int(w.count/8)]
	w.pending, w.count = w.pending>>(w.count&56), w.count&7
}

// putPositions writes each value that has firstFlag, less base, at one width, and the rest
// at another.
func (w *bitWriter) putPositions(values []uint32, base uint32, firstWidth, gapWidth uint) {
	at, pending, count := len(w.buf), w.pending, w.count
	buf := slices.Grow(w.buf, 4*len(values)+8)
	buf = buf[:cap(buf)]
	for _, v := range values {
		isFirst := int32(v) >> 31
		pending |= uint64(v-(base+firstFlag)&uint32(isFirst)) << (count & 7)
		count += gapWidth + (firstWidth-gapWidth)&uint(isFirst)
		le.PutUint64(buf[at:at+8], pending)
		at, pending, count = at+int(count/8), pending>>(count&56), count&7
	}
	w.buf, w.pending, w.count = buf[:at], pending, count
}

// finish pads the last byte and returns the buffer.
func (w *bitWriter) finish() []byte {
	if w.count > 0 {
		w.buf = append(w.buf, byte(w.pending))
	}
	w.pending, w.count = 0, 0
	return w.buf
}

// window returns at least 57 bits of untrusted bytes, from one on. Past their end they are zeros.
func window(data []byte, bit uint) uint64 {
	var word uint64
	if rest := data[min(bit/8, uint(len(data))):]; len(rest) >= 8 {
		word = le.Uint64(rest)
	} else {
		for i, b := range rest {
			word |= uint64(b) << (8 * i)
		}
	}
	return word >> (bit % 8)
}
