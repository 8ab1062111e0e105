package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// An interruption is the error of a command that a signal has stopped.
type interruption struct{ signal os.Signal }

func (interruption) Error() string { return "interrupted" }

// raise ends the process by the signal, where the system can. Only then does a
// shell stop the script or loop that the command is in.
func (i interruption) raise() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(i.signal) == nil {
		time.Sleep(time.Second) // it may arrive on another thread
	}
}

// interruptible is for the commands that write: the first signal lets them
// remove their unfinished files, and a second kills them. The others need no warning.
func interruptible(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, cancel := context.WithCancelCause(cmd.Context())
		defer cancel(nil)
		signals := make(chan os.Signal, 1)
		defer signal.Stop(signals)
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(signals, s)
			}
		}
		go func() {
			select {
			case s := <-signals:
				signal.Stop(signals)
				cancel(interruption{s})
			case <-ctx.Done():
			}
		}()
		err := run(ctx, args)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}
