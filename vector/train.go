package vector

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// rounds has, for each round of training, how many rows it looks at for each centroid. Early rounds
// move the centroids far, and need few. More rows or rounds take longer, for a little more recall.
var rounds = slices.Concat(slices.Repeat([]int{32}, 12), []int{64, 64, 64, 256})

const (
	// seedsPerCentroid is how many rows there are to choose each first centroid from.
	seedsPerCentroid = 8
	// A centroid is idle if the average one draws idleRatio times its rows. A lower ratio makes
	// the lists more even, so that a probe costs less and finds less.
	idleRatio = 16
)

// A trainer finds centroids for some rows of a source, by Lloyd's k-means on growing samples.
type trainer struct {
	crew
	random    *rand.Rand
	src       source
	rows      []int32
	dimension int
}

// assign finds the nearest centroid of some rows. It calls visit for each in order, with its place
// among them and its residual: its difference from that centroid.
func (t *trainer) assign(ctx context.Context, rows []int32, centroids matrix, visit func(at, owner int, residual []float32)) error {
	l, size := newLocator(centroids), pieceRows(t.dimension)
	return t.inOrder(ctx, roundUp(len(rows), size)/size, func(p *piece, number int) error {
		some := rows[number*size : min((number+1)*size, len(rows))]
		p.rows.resize(len(some), t.dimension)
		if err := t.src.gather(p.rows, some); err != nil {
			return err
		}
		for i, owner := range l.locate(p.rows, &p.locating) {
			subtract(p.rows.row(i), p.rows.row(i), centroids.row(int(owner)))
		}
		return nil
	}, func(p *piece, number int) error {
		for i, owner := range p.locating.owners {
			visit(number*size+i, int(owner), p.rows.row(i))
		}
		return nil
	})
}

// sample returns up to n of some rows: one at random from each of n equal stretches.
func sample(random *rand.Rand, rows []int32, n int) []int32 {
	if n >= len(rows) {
		return rows
	}
	picks, all := make([]int32, n), int64(len(rows))
	for i := range picks {
		start, end := int64(i)*all/int64(n), int64(i+1)*all/int64(n)
		picks[i] = rows[start+random.Int64N(end-start)]
	}
	return picks
}

// train returns k centroids.
func (t *trainer) train(ctx context.Context, k int) (matrix, error) {
	centroids, err := t.seed(ctx, k)
	if err != nil {
		return matrix{}, err
	}
	shifts, counts := newMatrix(k, t.dimension), make([]int, k)
	for round, perCentroid := range rounds {
		clear(shifts.values)
		clear(counts)
		rows := sample(t.random, t.rows, k*perCentroid)
		err := t.assign(ctx, rows, centroids, func(_, owner int, residual []float32) {
			add(shifts.row(owner), shifts.row(owner), residual)
			counts[owner]++
		})
		if err != nil {
			return matrix{}, err
		}
		if round < len(rounds)-2 { // A revived centroid needs two rounds to settle.
			revive(centroids, shifts, counts, len(rows)/k/idleRatio)
		}
		for c, count := range counts {
			stretch(shifts.row(c), 1/float32(max(count, 1)))
		}
		add(centroids.values, centroids.values, shifts.values)
	}
	return centroids, nil
}

// revive moves each centroid that drew fewer rows than least to where one of the busiest is. That
// one is about to shift, so the two will share its rows.
func revive(centroids, shifts matrix, counts []int, least int) {
	order := upTo[int32](len(counts))
	slices.SortStableFunc(order, func(a, b int32) int { return counts[a] - counts[b] })
	for idle, busy := 0, len(order)-1; idle < busy && counts[order[idle]] < least; busy-- {
		if from, to := int(order[busy]), int(order[idle]); magnitude(shifts.row(from)) > 0 { // or else its rows are all the same
			copy(centroids.row(to), centroids.row(from))
			clear(shifts.row(to))
			idle++
		}
	}
}

// seed picks k rows, each with a chance in proportion to its squared distance from those before it:
// Arthur and Vassilvitskii's k-means++. It measures the distances anew only when the picks have
// grown by a quarter, so that a locator can do that. Rows repeat if too few differ.
func (t *trainer) seed(ctx context.Context, k int) (matrix, error) {
	rows, centroids := sample(t.random, t.rows, k*seedsPerCentroid), newMatrix(k, t.dimension)
	least := slices.Repeat([]float32{math.MaxFloat32}, len(rows))
	for done := 0; ; {
		picks := t.draw(rows, least, min(1+done/4, k-done))
		added := centroids.slice(done, len(picks))
		if err := t.src.gather(added, picks); err != nil {
			return matrix{}, err
		}
		if done += len(picks); done == k {
			return centroids, nil
		}
		err := t.assign(ctx, rows, added, func(at, _ int, residual []float32) { least[at] = min(least[at], dot(residual, residual)) })
		if err != nil {
			return matrix{}, err
		}
	}
}

// draw returns n different rows, with chances in proportion to their weights. Each waits a random
// time that its weight shortens, and the first to arrive win. A tie goes by place in rows, which
// does not depend on the order that they were added in.
func (t *trainer) draw(rows []int32, weights []float32, n int) []int32 {
	var first top
	first.reset(n)
	for i, weight := range weights {
		first.offer(float32(t.random.ExpFloat64())/weight, int64(i))
	}
	picks := make([]int32, n)
	for i := range picks {
		picks[i] = rows[first.heap[i%len(first.heap)].id]
	}
	return picks
}
