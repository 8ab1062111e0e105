//go:build linux || darwin

package kernel

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/postings/internal/guardtest"
)

// These tests hold each twin that the CPU can run to its kernel in Go, on content that no encoder would write,
// in buffers that are as small as its comment allows and lie against a guard page. The tests
// of package postings hold the kernels to the documents themselves.

// A trial is one call of a kernel.
type trial struct {
	*testing.T
	*rand.Rand
	before bool // which side of each buffer is guarded
}

func trials(t *testing.T, try func(trial)) {
	n := 60
	if faulttest.Stress {
		n = 5000
	}
	for set := range max(len(instructionSets), 1) {
		if set < len(instructionSets) {
			instructionSets[set]()
		}
		for seed := 0; seed < n && !t.Failed(); seed++ {
			t.Run(fmt.Sprint(set, "/", seed), func(t *testing.T) { try(trial{t, rand.New(rand.NewPCG(uint64(seed), 1)), seed%4 == 0}) })
		}
	}
}

func equal[T comparable](t trial, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func guarded[T any](t trial, values []T) []T {
	return guardtest.Copy(t.T, t.before, slices.Clip(values))
}

// room returns n guarded zeros, with some more to spare.
func room[T uint16 | uint32 | uint64](t trial, n, spare int) []T {
	return guarded(t, make([]T, n+spare))[:n]
}

// bytes returns n guarded bytes. Their ones are sparse, dense or neither.
func (t trial) bytes(n int) []byte {
	data, thinning, flip := make([]byte, n+7), t.IntN(6), -t.Uint64N(2)
	for i := 0; i < n; i += 8 {
		word := t.Uint64()
		for range thinning {
			word &= t.Uint64()
		}
		le.PutUint64(data[i:], word^flip)
	}
	return guarded(t, data[:n])
}

func (t trial) bitmap() *Bitmap { return (*Bitmap)(t.bytes(BitmapBytes)) }

// docs returns n guarded numbers below limit, in no order.
func (t trial) docs(n, limit int) []uint16 {
	docs := room[uint16](t, n, 0)
	for i := range docs {
		docs[i] = uint16(t.IntN(limit))
	}
	return docs
}

// size is small as often as large.
func (t trial) size(most int) int { return t.IntN(1 + most>>t.IntN(bits.Len(uint(most|1)))) }

func ones(data []byte) (n int) {
	for _, b := range data {
		n += bits.OnesCount8(b)
	}
	return n
}

func TestDecodingASplit(t *testing.T) {
	trials(t, func(t trial) {
		size, skip, high := 1+t.size(500), t.IntN(8), t.IntN(Buckets)
		unary := t.bytes(size + Padding)
		unary[size-1] |= 0x80
		n := ones(unary[:size]) - bits.OnesCount8(unary[0]&(1<<skip-1))
		lows, got, want := t.bytes(n+Padding), room[uint16](t, n, Slack), room[uint16](t, n, Slack)
		DecodeSplit(unary, skip, high, lows, got)
		decodeSplitGo(unary, skip, high, lows, want)
		equal(t, "documents", got, want)
	})
}

func TestDecodingABitmap(t *testing.T) {
	trials(t, func(t trial) {
		words, at, first := t.bitmap(), BitmapWords-1-t.size(BitmapWords-1), t.Uint64()|1<<63
		n := bits.OnesCount64(first) + ones(words[8*at+8:])
		got, want := room[uint16](t, n, Slack), room[uint16](t, n, Slack)
		DecodeBitmap(words, at, first, got)
		decodeBitmapGo(words, at, first, want)
		equal(t, "documents", got, want)
	})
}

func TestJoiningPlanes(t *testing.T) {
	trials(t, func(t trial) {
		count, size := 1+t.IntN(8), min(1+t.IntN(16), PlaneBits/8)
		planes, got, want := t.bytes(count*size), guarded(t, make([]byte, PlaneBits)), make([]byte, PlaneBits)
		for bit := range 8 * len(planes) {
			want[bit%(8*size)] |= planes[bit/8] >> (bit % 8) & 1 << (bit / (8 * size))
		}
		JoinPlanes(planes, size, (*[PlaneBits]byte)(got))
		equal(t, "bytes", got, want)
	})
}

func TestProbingAShortArray(t *testing.T) {
	trials(t, func(t trial) {
		ascending := func(docs []uint16) []uint16 { return slices.Compact(slices.Sorted(slices.Values(docs))) }
		values, docs := ascending(t.docs(1+t.IntN(ShortArray), 200)), guarded(t, ascending(t.docs(t.size(200), 200)))
		values = guarded(t, append(values, t.docs(Padding/2, 200)...))[:len(values)]
		got, want := room[Hit](t, len(docs), 0), room[Hit](t, len(docs), 0)
		equal(t, "hits", got[:ProbeShortArray(values, docs, got)], want[:ProbeArray(values, docs, want)])
	})
}

func TestProbingASplit(t *testing.T) {
	trials(t, func(t trial) {
		starts := (*Starts)(room[uint16](t, Buckets+1, 0))
		n := FindStarts(t.bytes(1+t.size(500)), starts)
		lows, docs := t.bytes(n+Padding), t.docs(t.size(1024), 1<<16)
		got, want := room[Hit](t, len(docs), 0), room[Hit](t, len(docs), 0)
		for _, hit := range got[:ProbeSplit(lows, starts, docs, got)] {
			if doc, rank := docs[hit>>16], uint16(hit); rank < starts[doc>>8] || rank >= starts[doc>>8+1] || lows[rank] != byte(doc) {
				t.Fatalf("document %d is not at rank %d", doc, rank)
			}
		}
		for bucket := range Buckets { // the twins agree only where the buckets ascend
			slices.Sort(lows[starts[bucket]:starts[bucket+1]])
		}
		equal(t, "hits", got[:ProbeSplit(lows, starts, docs, got)], want[:probeSplitGo(lows, starts, docs, want)])
	})
}

func TestProbingABitmap(t *testing.T) {
	trials(t, func(t trial) {
		words, ranks, docs := t.bitmap(), (*Ranks)(t.docs(BitmapWords, 1<<16-64)), t.docs(t.size(1024), 1<<16)
		got, want := room[Hit](t, len(docs), 0), room[Hit](t, len(docs), 0)
		got, want = got[:ProbeBitmap(words, docs, got)], want[:probeBitmapGo(words, docs, want)]
		equal(t, "documents", got, want)
		RankBitmap(words, ranks, got)
		rankBitmapGo(words, ranks, want)
		equal(t, "ranks", got, want)
	})
}

func TestCombiningBitmaps(t *testing.T) {
	trials(t, func(t trial) {
		a, b, got, want, flip := t.bitmap(), t.bitmap(), t.bitmap(), t.bitmap(), -t.Uint64N(2)
		if n, m := AndBitmaps(a, b, got, flip), andBitmapsGo(a, b, want, flip); n != m || *got != *want {
			t.Errorf("AND with flip %x counts %d, not %d, or differs", flip, n, m)
		}
		if n, m := OrBitmaps(a, b, got), orBitmapsGo(a, b, want); n != m || *got != *want {
			t.Errorf("OR counts %d, not %d, or differs", n, m)
		}
		docs := t.docs(t.size(2000), 1<<16)
		SetBits(got, docs)
		setBitsGo(want, docs)
		equal(t, "bits", got[:], want[:])
	})
}

func TestScoring(t *testing.T) {
	trials(t, func(t trial) {
		n := t.size(1024)
		s := Scorer{Weight: 7.3, Scale: (*[256]float32)(guarded(t, make([]float32, 256))), Norms: t.bytes(256)}
		for i := range s.Scale {
			s.Scale[i] = 3 * t.Float32()
		}
		docs, extras, got, want := t.docs(n, len(s.Norms)), t.bytes(1+n), room[uint32](t, n, 8), room[uint32](t, n, 8)
		CountUp(got, 1)
		countUpGo(want, 1)
		equal(t, "ranks", got, want)

		got = guarded(t, got)
		Score(s, docs, got, extras)
		ScoreGo(s, docs, want, extras)
		equal(t, "scores", got, want)

		hits := room[Hit](t, n/2, 0)
		for i := range hits {
			hits[i] = Hit(2*i+t.IntN(2))<<16 | Hit(t.IntN(len(extras)))
		}
		AddScores(s, docs, got, extras, hits)
		AddScoresGo(s, docs, want, extras, hits)
		equal(t, "sums", got, want)
	})
}

func TestKeepingTheHighScores(t *testing.T) {
	trials(t, func(t trial) {
		docs, values := (*[BatchRoom]uint16)(t.docs(BatchRoom, 1<<16)), (*[BatchRoom]uint32)(room[uint32](t, BatchRoom, 0))
		for i := range values {
			values[i] = t.Uint32N(math.MaxInt32)
		}
		n, least, wantDocs, wantValues := t.size(1024), max(values[0], 1), *docs, *values
		got, want := AtLeast(docs, values, n, least), atLeastGo(&wantDocs, &wantValues, n, least)
		equal(t, "documents", docs[:got], wantDocs[:want])
		equal(t, "scores", values[:got], wantValues[:want])
	})
}

func TestFindingTheFirstHighValue(t *testing.T) {
	trials(t, func(t trial) {
		n := t.size(200)
		values := guarded(t, make([]float32, n+Padding/4))
		for i := range values {
			values[i] = t.Float32()
		}
		least := 3 * max(values[0], values[1], values[n/2], values[n])
		if got, want := min(FirstAtLeast(values[:n], 3, least), n), firstAtLeastGo(values[:n], 3, least); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

func TestLocatingPositions(t *testing.T) {
	trials(t, func(t trial) {
		size, groups := t.size(8000), guarded(t, make([]Group, 1+t.IntN(20)))
		for i := range groups {
			groups[i] = Group{uint32(8*size - t.size(8*size)), uint16(t.Uint32()), uint8(t.IntN(32)), uint8(t.size(31))}
		}
		data, extras := t.bytes(size + Padding)[:size], t.bytes(GroupSize*len(groups))
		wide, hits, shift := make([]uint32, len(extras)), room[Hit](t, t.size(50), 0), t.IntN(3)-1
		for i := range extras {
			extras[i] >>= t.IntN(9)
			wide[i] = uint32(extras[i])
		}
		for i := range hits {
			hits[i] = Hit(i<<16 | t.IntN(len(extras)))
		}
		PrefetchPositions(data, groups, extras, shift, hits)
		got, want := guarded(t, make([]Place, len(hits))), make([]Place, len(hits))
		for _, locate := range []func([]byte, []Group, []byte, int, []Hit, []Place) (int, int){Locate, LocateGo[byte]} {
			n, positions := locate(data, groups, extras, shift, hits, got)
			m, wantPositions := LocateGo(data, groups, wide, shift, hits, want)
			if equal(t, "places", got[:n], want[:m]); positions != wantPositions {
				t.Errorf("%d positions, want %d", positions, wantPositions)
			}
		}
	})
}

func TestReadingPositions(t *testing.T) {
	trials(t, func(t trial) {
		const size = 1024
		data, step, width := t.bytes(size+Padding), t.Uint32N(2), 1+t.Uint32N(MaxNarrowWidth)
		places, total := make([]Place, 1+t.IntN(20)), 0
		for i := range places {
			left := uint32(t.size(40))
			places[i] = Place{t.Uint32N(1 << width), left, 8*size - left*width - uint32(t.size(3000)), width}
			total += 1 + int(left)
		}
		got, want := room[Spot](t, total+8, 0), room[Spot](t, total+8, 0)
		Expand(data, guarded(t, places), 0, step, got)
		ExpandGo(data, places, 0, step, want)
		equal(t, "spots", got[:total], want[:total])

		spots := guarded(t, slices.DeleteFunc(want[:total], func(Spot) bool { return t.IntN(3) == 0 }))
		got, want = room[Spot](t, len(spots), 0), room[Spot](t, len(spots), 0)
		shift, reach := t.IntN(7)-4, t.Uint32N(1<<t.IntN(int(width)+1))
		n := Match(data, guarded(t, places), spots, got, shift, reach, step)
		equal(t, "matches", got[:n], want[:MatchGo(data, places, spots, want, shift, reach, step)])
	})
}
