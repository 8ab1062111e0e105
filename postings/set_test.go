package postings

import (
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func listed(c *Container) (docs []uint32) {
	var b Batch
	for cursor := 0; c != nil; {
		if cursor = c.Next(&b, cursor); b.N == 0 {
			break
		}
		for _, doc := range b.Docs() {
			docs = append(docs, uint32(doc))
		}
	}
	return docs
}

func TestSetsEqualTheLibrarysBitmaps(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	var containers []*Container
	var bitmaps []*roaring.Bitmap
	for _, shape := range shapes {
		c := containerOf(t, randomDocs(random, shape[0], shape[1]))
		containers, bitmaps = append(containers, c), append(bitmaps, roaring.BitmapOf(listed(c)...))
	}
	set := NewSet()
	for range 500 {
		i := random.IntN(len(shapes))
		want, some := bitmaps[i].Clone(), []*Container{containers[i]}
		all := want.Clone()
		set.Fill(0)
		set.And(containers[i])
		for range random.IntN(4) {
			i = random.IntN(len(shapes))
			some = append(some, containers[i])
			switch all.Or(bitmaps[i]); random.IntN(3) {
			case 0:
				set.And(containers[i])
				want.And(bitmaps[i])
			case 1:
				set.AndNot(containers[i])
				want.AndNot(bitmaps[i])
			default:
				set.Or(containers[i], nil)
				want.Or(bitmaps[i])
			}
		}
		equal(t, "set", listed(set.Container()), want.ToArray())
		if n := set.CountUnion(some); n != int(all.GetCardinality()) {
			t.Fatalf("the union has %d documents, not %d", n, all.GetCardinality())
		}
	}
}

func TestBitmapsLoadEveryKindOfTheLibrarysContainers(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 10))
	const base, keys = 1<<32 - 2*ContainerDocs, 4
	var b Bitmap
	for range 200 {
		ids := roaring64.New()
		for range random.IntN(8) {
			start := base - ContainerDocs + uint64(random.IntN((keys+2)*ContainerDocs))
			end := start + uint64(random.IntN(1<<random.IntN(18)))
			if gap := uint64(random.IntN(3) * random.IntN(50)); gap == 0 {
				ids.AddRange(start, end)
			} else {
				for id := start; id < end; id += gap {
					ids.Flip(id, id+1)
				}
			}
		}
		if random.IntN(2) == 0 {
			ids.RunOptimize()
		}
		if err := b.Load(ids, base, keys); err != nil {
			t.Fatal(err)
		}
		want := make([][]uint32, keys)
		for _, id := range ids.ToArray() {
			if key := (id - base) >> 16; key < keys {
				want[key] = append(want[key], uint32(uint16(id)))
			}
		}
		for key := range keys {
			equal(t, "listed", listed(b.At(key)), want[key])
			equal(t, "dense", listed(b.Dense(key)), want[key])
		}
	}
}
