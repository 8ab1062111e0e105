package vector

import (
	"context"

	"github.com/tarn/tarn/internal/parallel"
)

// A piece is the rows that one of a writer's threads is working on, and its memory for them.
type piece struct {
	rows, columns matrix
	codes, block  []byte
	locating      locating
}

// pieceRows returns how many rows a piece has: few enough to stay in the processor's cache.
func pieceRows(dimension int) int { return roundUp(min(64<<10/dimension, 1024), lanes) }

// A crew is a piece for each thread.
type crew []piece

// inOrder calls work with 0 to n-1, on all threads. After each, its thread calls finish. Those
// calls are made one at a time and in order, so that no result depends on the threads.
func (c crew) inOrder(ctx context.Context, n int, work, finish func(p *piece, i int) error) error {
	if n == 0 {
		return nil
	}
	turns := make([]chan struct{}, min(len(c), n))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	return parallel.Each(ctx, len(turns), len(turns), func(ctx context.Context, thread int) error {
		for i := thread; i < n; i += len(turns) {
			if err := work(&c[thread], i); err != nil {
				return err
			}
			select {
			case <-turns[thread]:
			case <-ctx.Done():
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := finish(&c[thread], i); err != nil {
				return err
			}
			turns[(thread+1)%len(turns)] <- struct{}{}
		}
		return nil
	})
}
