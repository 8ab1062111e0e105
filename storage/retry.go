package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"time"
)

const (
	maxAttempts = 5
	// tidyTimeout bounds a request that must be made even after a cancellation.
	tidyTimeout = 15 * time.Second
)

// firstPause doubles after each attempt, so all pauses add up to 0.75 to 1.5 s.
var firstPause = 100 * time.Millisecond

// A passingError marks a fault that is likely to pass.
type passingError struct{ error }

func (e passingError) Unwrap() error { return e.error }

// passing reports whether another attempt might succeed.
func passing(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return false
	}
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.passing()
	}
	return errors.As(err, new(passingError)) || errors.As(err, new(*net.OpError)) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// A backoff counts the failures of one operation.
type backoff int

// after pauses and returns nil if the operation that failed with err is worth
// another attempt. Otherwise it returns the error to give up with.
func (b *backoff) after(ctx context.Context, err error) error {
	*b++
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !passing(err):
		return err
	case *b >= maxAttempts:
		// As text only: a connection's EOF must not be taken for the file's.
		return fmt.Errorf("%s (tried %d times)", cause(err).Error(), maxAttempts)
	}
	longest := firstPause << (*b - 1)
	return pause(ctx, longest-rand.N(longest/2))
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retry makes attempts until one succeeds or its fault does not pass.
func retry[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	var failures backoff
	for {
		result, err := attempt()
		if err == nil {
			return result, nil
		}
		if err := failures.after(ctx, err); err != nil {
			return result, err
		}
	}
}

// lingering returns a context for a request whose answer must not be missed. It
// ends some time after ctx does.
func lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = pause(longer, tidyTimeout) // or the request has ended
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}

// tidying returns a context for work that keeps a store free of leftovers, and
// so goes on when ctx has ended.
func tidying(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
}
