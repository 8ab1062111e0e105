// Package parallel runs Tarn's own goroutines. A caller cannot recover a panic
// in one of those, and it would end a host such as Flink, so here it becomes an error.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// A Group runs functions side by side, and keeps the first error.
type Group struct {
	group *errgroup.Group
}

// NewGroup returns a group that runs up to limit functions at once, or any number
// if limit is negative, and a context that the first error or the end of Wait cancels.
func NewGroup(ctx context.Context, limit int) (Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	return Group{group}, ctx
}

// Go runs do in a new goroutine, once the limit allows.
func (g Group) Go(do func() error) {
	g.group.Go(func() error { return Guard(do) })
}

// Wait returns the first error, once every function has ended.
func (g Group) Wait() error {
	return g.group.Wait()
}

// Each calls do with 0 to n-1, up to limit at once, and starts no more after an error.
func Each(ctx context.Context, n, limit int, do func(ctx context.Context, i int) error) error {
	group, running := NewGroup(ctx, limit)
	for i := range n {
		if running.Err() != nil {
			group.Go(running.Err)
			break
		}
		group.Go(func() error { return do(running, i) })
	}
	return group.Wait()
}

// A PanicError is a bug in Tarn, or in a reader or writer that it was given.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("internal error: %v\n%s", e.Value, e.Stack)
}

// Guard calls do, and returns its panic as a [*PanicError].
func Guard(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return do()
}
