//go:build cgo && unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/capi/internal/contract"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// wide reads the dictionary, the lengths, postings and positions.
const wide = `{"boolean":{"should":[{"match":{"query":"lake data"}},{"match_phrase":{"query":"lake lake"}}]}}`

func (s sample) ranking(t *testing.T, json string) []oracle.Hit {
	return must(s.oracle.Rank(must(query.ParseJSON([]byte(json)))(t)))(t)
}

func openAndSearch(src io.ReaderAt, json string) ([]oracle.Hit, error) {
	r, err := contract.Open(src)
	if err != nil {
		return nil, err
	}
	defer r.Free()
	return r.Search(json, math.MaxUint, nil)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func TestEachReadFailsInTurn(t *testing.T) {
	faulttest.NoLeaks(t, t.TempDir())
	for _, s := range samples(t, "thinning", 2000) {
		ranking := s.ranking(t, wide)
		for _, prewarm := range []bool{false, true} {
			faulttest.InTurn(t, func(fault *faulttest.Fault) {
				emptyCache(t, 1<<24)
				src := fault.ReaderAt(bytes.NewReader(s.data))
				r, err := contract.Open(src)
				if err != nil {
					r = must(contract.Open(src))(t)
				} else if prewarm {
					err = r.Prewarm()
				}
				defer r.Free()
				if err == nil {
					_, err = r.Search(wide, 10, nil)
				}
				if err != nil || fault.Struck() {
					wantError(t, err, "pread callback failed")
				}
				if fault.Struck() {
					check(t, oracle.Compare(must(r.Search(wide, 10, nil))(t), ranking, 10))
				}
			})
		}
	}
}

func TestEachWriteFailsInTurn(t *testing.T) {
	faulttest.NoLeaks(t, t.TempDir())
	faulttest.InTurn(t, func(fault *faulttest.Fault) {
		w := must(contract.NewWriter("stem", "false"))(t)
		defer w.Free()
		for id := range int64(10000) {
			check(t, w.Add(id, fmt.Sprint("lake ", id*id*id)))
		}
		var out bytes.Buffer
		err := w.Write(fault.Writer(&out))
		if fault.Struck() {
			wantError(t, err, "callback failed")
		} else if hits := must(openAndSearch(bytes.NewReader(out.Bytes()), `{"match":{"query":"27"}}`))(t); err != nil || len(hits) != 1 {
			t.Fatalf("got %v and %v, want one hit", err, hits)
		}
		wantError(t, w.Write(io.Discard), "finished")
	})
}

// The engine's tests sweep its archives too, so only the stress build tries every byte here.
func TestDamagedArchiveGivesAnErrorOrTheAnswer(t *testing.T) {
	for _, s := range samples(t, "thinning", 20) {
		ranking, n := s.ranking(t, wide), 0
		for damage, data := range faulttest.Damaged(s.data) {
			if n++; !faulttest.Stress && n%37 != 0 || changesNativeOption(data) {
				continue
			}
			emptyCache(t, 1<<24)
			err := faulttest.Bounded(t, damage, 64<<20, func() error {
				hits, err := openAndSearch(bytes.NewReader(data), wide)
				if err == nil {
					return oracle.Compare(hits, ranking, math.MaxInt)
				}
				return onlyPanics(err)
			})
			if err != nil {
				t.Errorf("%s archive, %s: %v", s.name, damage, err)
			}
		}
		t.Logf("%s archive: %d kinds of damage", s.name, n)
	}
}

// changesNativeOption reports damage that no reader can see: the native header has no checksum.
func changesNativeOption(data []byte) bool {
	_, rest, found := bytes.Cut(data, []byte(`"max_token_length":`))
	return found && !bytes.HasPrefix(rest, []byte("40,"))
}

func onlyPanics(err error) error {
	if strings.Contains(err.Error(), "internal error") {
		return err
	}
	return nil
}

// A filter has no checksum, so some damage gives another valid filter.
func TestDamagedFilterGivesAnErrorOrItsRows(t *testing.T) {
	const few = `{"match":{"query":"lake"}}`
	allowed := roaring64.BitmapOf(1<<32-7, 1<<32-5, 1<<32-2, 1<<40)
	allowed.AddRange(1<<32+3, 1<<32+20)
	allowed.AddRange(1<<32+30, 1<<32+90)
	for id := uint64(0); faulttest.Stress && id < 10000; id += 2 {
		allowed.Add(1<<32 + 100 + id)
	}
	withRuns := allowed.Clone()
	withRuns.RunOptimize()
	s := samples(t, "across 2^32", 300)[0]
	r, ranking, n := s.open(t), s.ranking(t, few), 0
	for _, filter := range []*roaring64.Bitmap{allowed, withRuns} {
		for damage, data := range faulttest.Damaged(must(filter.ToPortableBytes())(t)) {
			n++
			var hits []oracle.Hit
			err := faulttest.Bounded(t, damage, 4<<20, func() (err error) {
				hits, err = r.Search(few, 1000, data)
				return err
			})
			if err != nil {
				wantError(t, err, "Roaring")
				continue
			}
			meant := roaring64.New()
			if size := must(meant.ReadPortableFrom(bytes.NewReader(data)))(t); size != int64(len(data)) {
				t.Fatalf("%s: a filter of %d bytes is accepted", damage, size)
			}
			if err := oracle.Compare(hits, oracle.Select(ranking, meant, nil, nil), 1000); err != nil {
				t.Fatalf("%s: %v", damage, err)
			}
		}
	}
	t.Logf("%d filters", n)
}

func TestInvalidUTF8(t *testing.T) {
	_, err := contract.NewWriter("tokenizer", "\xff")
	wantError(t, err, "tokenizer")
	w := must(contract.NewWriter("\xc3", "\xff"))(t)
	defer w.Free()
	check(t, w.Add(0, "lake\xffriver\xe6\xb9"))
	var out bytes.Buffer
	check(t, w.Write(&out))
	r := sample{data: out.Bytes()}.open(t)
	if hits := must(r.Search("{\"match_phrase\":{\"query\":\"lake\xc0river\"}}", 1, nil))(t); len(hits) != 1 {
		t.Errorf("got %v, want the row", hits)
	}
	_, err = r.Search("{\"\xff\":{}}", 1, nil)
	wantError(t, err, "\uFFFD")
}

func TestHugeLimitsCostNoMemory(t *testing.T) {
	for _, s := range samples(t, "contiguous", 100) {
		r, ranking := s.open(t), s.ranking(t, wide)
		for _, limit := range []uint{math.MaxInt32, math.MaxInt32 + 1, math.MaxUint32, math.MaxInt, math.MaxInt + 1, math.MaxUint} {
			check(t, faulttest.Bounded(t, fmt.Sprint("limit ", limit), 4<<20, func() error {
				hits, err := r.Search(wide, limit, nil)
				if err != nil {
					return err
				}
				return oracle.Compare(hits, ranking, math.MaxInt)
			}))
		}
	}
}

type readerFunc func([]byte, int64) (int, error)

func (f readerFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestFreeWaitsForASearch(t *testing.T) {
	emptyCache(t, 0)
	s := samples(t, "contiguous", 2000)[0]
	var r contract.Reader
	var onRead func()
	r = must(contract.Open(readerFunc(func(p []byte, offset int64) (int, error) {
		if do := onRead; do != nil {
			onRead = nil
			do()
		}
		return bytes.NewReader(s.data).ReadAt(p, offset)
	})))(t)
	freed := make(chan struct{})
	onRead = func() {
		go func() { r.Free(); close(freed) }()
		select {
		case <-freed:
			t.Error("the reader was freed during its callback")
		case <-time.After(20 * time.Millisecond):
		}
	}
	check(t, oracle.Compare(must(r.Search(wide, 10, nil))(t), s.ranking(t, wide), 10))
	<-freed
	_, err := r.Search(wide, 10, nil)
	wantError(t, err, "reader is closed")
}

func TestWriterServesOneCallAtATime(t *testing.T) {
	w := must(contract.NewWriter("stem", "false"))(t)
	defer w.Free()
	var errs []error
	check(t, w.Write(writerFunc(func(p []byte) (int, error) {
		errs = append(errs, w.Add(0, "lake"), w.Write(io.Discard))
		return len(p), nil
	})))
	for _, err := range errs[:2] {
		wantError(t, err, "writer is in use")
	}
}
