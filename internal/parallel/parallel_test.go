package parallel

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
)

func TestAPanicBecomesTheGroupsError(t *testing.T) {
	group, ctx := NewGroup(t.Context(), -1)
	group.Go(func() error { <-ctx.Done(); return ctx.Err() })
	group.Go(func() error { panic("lost") })
	if err, ok := errors.AsType[*PanicError](group.Wait()); !ok || err.Value != "lost" {
		t.Fatalf("got %v, want the panic", err)
	}
}

func TestEachStopsAtAnError(t *testing.T) {
	failure := errors.New("full")
	var calls atomic.Int32
	err := Each(t.Context(), 1000, 1, func(context.Context, int) error { calls.Add(1); return failure })
	if !errors.Is(err, failure) || calls.Load() > 2 {
		t.Fatalf("got %v after %d calls", err, calls.Load())
	}
}

func TestEachDoesNotPassOffACancelledRunAsWhole(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Each(ctx, 1000, 1, func(context.Context, int) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the cancellation", err)
	}
}
