package postings

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// These tests hold each kernel in use to its Go twin. With the purego tag, or without
// AVX2, the two are the same; list_test.go holds the twins to the documents themselves.

func equal[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// randomDocs returns n ascending numbers below limit.
func randomDocs(random *rand.Rand, n, limit int) []uint16 {
	docs := make([]uint16, 0, n)
	for doc := 0; len(docs) < n; doc++ {
		if random.IntN(limit-doc) < n-len(docs) {
			docs = append(docs, uint16(doc))
		}
	}
	return docs
}

func randomBytes(random *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func containerOf(t *testing.T, docs []uint16) *Container {
	t.Helper()
	var list []posting
	for _, doc := range docs {
		list = append(list, posting{uint32(doc), []uint32{0}})
	}
	return open(t, &Field{Docs: ContainerDocs, Scale: new(Scale), Step: 1}, nil, list).At(0)
}

// shapes are numbers of documents and their limits that reach every kind of container,
// and splits with buckets of every size.
var shapes = [][2]int{{1, 65536}, {32, 65536}, {33, 65536}, {256, 256}, {200, 512}, {1000, 65536}, {4000, 65536}, {4200, 65536}, {300, 1024}, {65536, 65536}}

func TestContainerKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range shapes {
		c := containerOf(t, randomDocs(random, shape[0], shape[1]))
		for range 50 {
			docs := randomDocs(random, random.IntN(min(Chunk, shape[1])), min(2*shape[1], ContainerDocs))
			got, want := make([]Hit, len(docs)), make([]Hit, len(docs))
			switch c.kind {
			case array:
				got, want = got[:probeShortArray(c.array(), docs, got)], want[:probeArray(c.array(), docs, want)]
			case split:
				lows := c.part.data[c.data:]
				got, want = got[:probeSplit(lows, c.starts(), docs, got)], want[:probeSplitGo(lows, c.starts(), docs, want)]
			case bitmap:
				got, want = got[:probeBitmap(c.bitmap(), docs, got)], want[:probeBitmapGo(c.bitmap(), docs, want)]
				equal(t, "documents found", got, want)
				rankBitmap(c.bitmap(), c.ranks(), got)
				rankBitmapGo(c.bitmap(), c.ranks(), want)
			}
			equal(t, "hits", got, want)
		}
	}
}

func TestDecodingKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		data, n := randomBytes(random, bitmapBytes), 1+random.IntN(Chunk)
		clear(data[64 : 64+random.IntN(300)])
		got, want := make([]uint16, n, n+decodeSlack), make([]uint16, n, n+decodeSlack)

		skip, high := random.IntN(8), random.IntN(256)
		decodeSplit(data, skip, high, data[4000:], got)
		decodeSplitGo(data, skip, high, data[4000:], want)
		equal(t, "split", got, want)

		at, first := random.IntN(16), random.Uint64()
		decodeBitmap((*[bitmapBytes]byte)(data), at, first, got)
		decodeBitmapGo((*[bitmapBytes]byte)(data), at, first, want)
		equal(t, "bitmap", got, want)
	}
}

func TestBitmapKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	a, b := (*[bitmapBytes]byte)(randomBytes(random, bitmapBytes)), (*[bitmapBytes]byte)(randomBytes(random, bitmapBytes))
	var got, want [bitmapBytes]byte
	for _, flip := range []uint64{0, math.MaxUint64} {
		if n, m := andBitmaps(a, b, &got, flip), andBitmapsGo(a, b, &want, flip); n != m || got != want {
			t.Errorf("AND with flip %x counts %d, not %d, or differs", flip, n, m)
		}
	}
	if n, m := orBitmaps(a, b, &got), orBitmapsGo(a, b, &want); n != m || got != want {
		t.Errorf("OR counts %d, not %d, or differs", n, m)
	}
}

func TestScoringKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	extras := randomBytes(random, ContainerDocs)
	s := Scorer{Weight: 7.3, Scale: NewScale(1.2, 0.75, 41.5), Norms: randomBytes(random, ContainerDocs)}
	for range 300 {
		var got Batch
		got.Load(0, randomDocs(random, random.IntN(Chunk+1), ContainerDocs))
		want, first := got, random.Uint32N(ContainerDocs-Chunk)
		countUp(got.Values(), first)
		countUpGo(want.Values(), first)
		equal(t, "ranks", got.Values(), want.Values())

		score(s, got.Docs(), got.Values(), extras)
		scoreGo(s, want.Docs(), want.Values(), extras)
		equal(t, "scores", got.Values(), want.Values())

		var hits []Hit
		for _, i := range randomDocs(random, got.N/2, got.N) {
			hits = append(hits, Hit(i)<<16|random.Uint32N(ContainerDocs))
		}
		addScores(s, got.Docs(), got.Values(), extras, hits)
		addScoresGo(s, want.Docs(), want.Values(), extras, hits)
		equal(t, "sums", got.Values(), want.Values())

		least := max(got.values[random.IntN(got.N+1)]&math.MaxInt32, 1)
		got.N, want.N = atLeast(&got.docs, &got.values, got.N, least), atLeastGo(&want.docs, &want.values, want.N, least)
		equal(t, "documents kept", got.Docs(), want.Docs())
		equal(t, "scores kept", got.Values(), want.Values())
	}
}

func TestPositionKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	data := randomBytes(random, 4096+padding)
	for range 2000 {
		places, total, step := make([]place, 1+random.IntN(20)), 0, random.Uint32N(2)
		width := 1 + random.Uint32N(maxKernelWidth)
		for i := range places {
			places[i] = place{random.Uint32N(1 << width), random.Uint32N(1 << random.IntN(6)), random.Uint32N(3000 * 8), width}
			total += 1 + int(places[i].left)
		}
		got, want := make([]Spot, total+8), make([]Spot, total+8)
		expand(data, places, 0, step, got)
		expandGo(data, places, 0, step, want)
		equal(t, "spots", got[:total], want[:total])

		spots := slices.DeleteFunc(slices.Clone(want[:total]), func(Spot) bool { return random.IntN(3) == 0 })
		shift, reach := random.IntN(7)-4, random.Uint32N(1<<random.IntN(int(width)+1))
		n := match(data, slices.Clone(places), spots, got, shift, reach, step)
		m := matchGo(data, slices.Clone(places), spots, want, shift, reach, step)
		equal(t, "matches", got[:n], want[:m])
	}
}
