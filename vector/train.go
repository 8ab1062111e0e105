package vector

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Raising these lets training take longer, for centroids that are a little better.
const (
	samplePerCentroid = 128
	seedsPerCentroid  = 16
	trainingRounds    = 16
)

// rowsPerTask is how many rows a thread assigns at a time.
const rowsPerTask = 1024

// nearest returns the number of the vector in some blocks that is nearest to v. distances has
// room for all of theirs.
func nearest(v, blocks, distances []float32) int {
	blockSquares(v, blocks, distances)
	least, _ := span(distances)
	return firstAtMost(distances, least)
}

// assign returns the nearest centroid of each row.
func assign(ctx context.Context, rows, centroids matrix, threads int) ([]int, error) {
	blocks, owners := centroids.blocks(), make([]int, rows.rows())
	return owners, each(ctx, roundUp(len(owners), rowsPerTask)/rowsPerTask, threads, func(_ context.Context, task int) error {
		distances := make([]float32, len(blocks)/rows.dimension)
		for i := task * rowsPerTask; i < min((task+1)*rowsPerTask, len(owners)); i++ {
			owners[i] = nearest(rows.row(i), blocks, distances)
		}
		return nil
	})
}

// sample chooses which of n rows train k centroids, in a random order.
func sample(random *rand.Rand, n, k int) []int {
	return random.Perm(n)[:min(n, k*samplePerCentroid)]
}

// train finds k centroids for shuffled rows, by Lloyd's k-means. Only the assignment is
// parallel, so the result does not depend on the threads.
func train(ctx context.Context, random *rand.Rand, rows matrix, k, threads int) (matrix, error) {
	centroids, err := seed(ctx, random, rows.slice(0, min(rows.rows(), k*seedsPerCentroid)), k)
	if err != nil {
		return matrix{}, err
	}
	var previous []int
	for range trainingRounds {
		owners, err := assign(ctx, rows, centroids, threads)
		if err != nil || slices.Equal(owners, previous) {
			return centroids, err
		}
		recenter(centroids, rows, owners)
		previous = owners
	}
	return centroids, nil
}

// seed picks k rows, each with a chance in proportion to its squared distance from those before
// it: Arthur and Vassilvitskii's k-means++. Rows repeat if too few differ.
func seed(ctx context.Context, random *rand.Rand, rows matrix, k int) (matrix, error) {
	blocks, picks := rows.blocks(), make([]int, k)
	distances := make([]float32, len(blocks)/rows.dimension)
	least := slices.Repeat([]float32{math.MaxFloat32}, rows.rows())
	for c := 1; c < k && ctx.Err() == nil; c++ {
		blockSquares(rows.row(picks[c-1]), blocks, distances)
		var total float64
		for i := range least {
			least[i] = min(least[i], distances[i])
			total += float64(least[i])
		}
		rest := random.Float64() * total
		for i := 0; i < len(least) && rest > 0; i++ {
			picks[c], rest = i, rest-float64(least[i])
		}
	}
	return rows.pick(picks), ctx.Err()
}

// recenter moves each centroid that has rows to their mean.
func recenter(centroids, rows matrix, owners []int) {
	d := rows.dimension
	sums, counts := make([]float64, len(centroids.values)), make([]float64, centroids.rows())
	for i, owner := range owners {
		counts[owner]++
		sum := sums[owner*d:][:d]
		for j, x := range rows.row(i) {
			sum[j] += float64(x)
		}
	}
	for i, sum := range sums {
		if count := counts[i/d]; count > 0 {
			centroids.values[i] = float32(sum / count)
		}
	}
}

// trainCodebooks returns a codebook for each subvector of some shuffled rows, one after another.
func trainCodebooks(ctx context.Context, random *rand.Rand, rows matrix, subvectors, threads int) (matrix, error) {
	subsize, base := rows.dimension/subvectors, random.Uint64()
	codebooks := newMatrix(subvectors*codewords, subsize)
	return codebooks, each(ctx, subvectors, threads, func(ctx context.Context, t int) error {
		codebook, err := train(ctx, rand.New(rand.NewPCG(base, uint64(t))), rows.columns(t*subsize, subsize), codewords, 1)
		copy(codebooks.slice(t*codewords, codewords).values, codebook.values)
		return err
	})
}
