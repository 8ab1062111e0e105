package postings

import (
	"math/rand/v2"
	"slices"
	"testing"
)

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
