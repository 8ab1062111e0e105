package wire

import (
	"bytes"
	"math"
	"testing"
)

func TestValuesComeBackAndEveryCutIsBad(t *testing.T) {
	data := AppendInt(nil, 300)
	data = AppendBytes(data, "lake")
	data = AppendBytes(append(data, 7), []byte{})
	data = AppendInt(data, int64(math.MaxInt64))
	if want := "\xac\x02\x04lake\x07\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f"; string(data) != want {
		t.Fatalf("encoded as %q, want %q", data, want)
	}
	for size := range len(data) + 1 {
		r := Reader{Rest: data[:size]}
		same := r.Int(300) == 300 && string(r.Bytes()) == "lake" && r.Byte() == 7 && len(r.Bytes()) == 0 && r.Int64(math.MaxInt64) == math.MaxInt64
		if whole := size == len(data); same != whole || r.Done() != whole || r.Bad == whole {
			t.Errorf("%d of %d bytes: same is %t, and the reader %+v", size, len(data), same, r)
		}
	}
}

func TestAFaultSticksAndYieldsZeros(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		read func(*Reader) int
	}{
		"above the limit":  {[]byte{5}, func(r *Reader) int { return r.Int(4) }},
		"negative limit":   {[]byte{5}, func(r *Reader) int { return r.Int(-1) }},
		"above int64":      {bytes.Repeat([]byte{0xff}, 9), func(r *Reader) int { return int(r.Int64(math.MaxInt64)) }},
		"endless varint":   {bytes.Repeat([]byte{0x80}, 11), func(r *Reader) int { return r.Int(math.MaxInt) }},
		"too many items":   {[]byte{100}, (*Reader).Count},
		"too long a slice": {nil, func(r *Reader) int { return len(r.Next(4)) }},
	} {
		r := &Reader{Rest: append(c.data, 1, 1, 1)}
		if c.read(r) != 0 || !r.Bad || r.Int(9) != 0 || r.Byte() != 0 || len(r.Bytes()) != 0 || r.Done() {
			t.Errorf("%s: the reader goes on", name)
		}
	}
}

func TestBytesLeftOverAreNotDone(t *testing.T) {
	if r := (Reader{Rest: []byte{1, 2}}); r.Byte() != 1 || r.Bad || r.Done() {
		t.Fatalf("the reader is %+v", r)
	}
}
