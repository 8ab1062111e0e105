package blockio

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/tarn/tarn/archive"
)

func TestABlockOutsideTheFileIsDamage(t *testing.T) {
	s := newSample(t, 1, "", 100)
	r, size := open(t, bytes.NewReader(s.file), Options{}), int64(len(s.file))
	for _, b := range []Block{{-1, 10}, {0, -1}, {0, ChecksumSize - 1}, {size - 9, 10}, {math.MaxInt64, 10}, {1, math.MaxInt64}} {
		var f Fetcher
		f.Begin(t.Context(), r)
		if got := Load[[]byte](&f, b, keepBytes); got != nil || !errors.Is(f.End(), archive.ErrCorrupt) {
			t.Errorf("%+v is not refused", b)
		}
	}
}

func TestABlockIsOneThingOnly(t *testing.T) {
	s := newSample(t, 1, "", 100)
	r := open(t, bytes.NewReader(s.file), Options{})
	check(t, s.load(t.Context(), r, 0))
	var f Fetcher
	f.Begin(t.Context(), r)
	if Load[int](&f, s.blocks[0], func([]byte) (any, int, error) { return new(1), 8, nil }) != nil {
		t.Fatal("bytes came back as a number")
	}
	wantError(t, f.End(), archive.ErrCorrupt)
}

func TestTheFirstFailureSticksUntilTheSearchEnds(t *testing.T) {
	s, malformed := newSample(t, 1, "", 100, 100), errors.New("malformed")
	r := open(t, bytes.NewReader(s.file), Options{})
	var f Fetcher
	f.Begin(t.Context(), r)
	Load[[]byte](&f, s.blocks[0], func([]byte) (any, int, error) { return nil, 0, malformed })
	f.Fail(errors.New("a consequence"))
	if Load[[]byte](&f, s.blocks[1], keepBytes) != nil || !f.Stopped() {
		t.Fatal("the search goes on")
	}
	wantError(t, f.End(), malformed)

	f.Begin(t.Context(), r)
	got := Load[[]byte](&f, s.blocks[0], keepBytes)
	if err := f.End(); err != nil || !bytes.Equal(*got, s.contents[0]) {
		t.Fatalf("the next search gets %v, %v", got, err)
	}
}

func TestARoundHasABoundThatLoadIgnores(t *testing.T) {
	s := newSample(t, 1, "", maxRound+1, 100)
	var f Fetcher
	f.Begin(t.Context(), open(t, bytes.NewReader(s.file), Options{}))
	if !f.Want(s.blocks[0], keepBytes) || f.Want(s.blocks[1], keepBytes) {
		t.Error("a round does not hold its first block, of any size, and no more")
	}
	got := Load[[]byte](&f, s.blocks[1], keepBytes)
	if err := f.End(); err != nil || !bytes.Equal(*got, s.contents[1]) {
		t.Fatalf("Load gives %v, %v", got, err)
	}
}
