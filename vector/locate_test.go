package vector

import (
	"math"
	"testing"
)

func TestLocatorFindsTheNearestCentroid(t *testing.T) {
	for name, shape := range shapes {
		for _, size := range [][2]int{{1, 20}, {200, 3}, {300, 1}, {300, 2}, {70, 37}, {40, 300}} {
			all, _ := shaped(shape, size[0]+203, size[1])
			centroids, rows := all.slice(0, size[0]), all.slice(size[0], 203)
			for i, owner := range newLocator(centroids).locate(rows, new(locating)) {
				least := float32(math.Inf(1))
				for c := range size[0] {
					least = min(least, square(rows.row(i), centroids.row(c)))
				}
				if got := square(rows.row(i), centroids.row(int(owner))); got > least*1.001 {
					t.Fatalf("%s, %v: row %d is %v from its centroid, and %v from the nearest", name, size, i, got, least)
				}
			}
		}
	}
}
