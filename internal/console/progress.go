package console

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// A Status is how far some work has come.
type Status struct {
	Action      string
	Done, Total int64 // a Total of 0 is unknown, and gets no bar
	Detail      string
}

// Progress keeps a line on standard error up to date, if that is a terminal,
// until stop is called. It calls status from another goroutine.
func (c *Console) Progress(status func() Status) (stop func()) {
	if c.Stderr.Width == 0 {
		return func() {}
	}
	start, ticker := time.Now(), time.NewTicker(100*time.Millisecond)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ticker.C:
				c.drawBar(status().line(time.Since(start), c.Stderr.Width))
			case <-stopping:
				c.drawBar("")
				return
			}
		}
	}()
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(stopping)
		<-stopped
	})
}

// line stays short of the last column: once it wrapped, it could not be erased.
func (s Status) line(elapsed time.Duration, width int) string {
	parts := []string{s.Action}
	if s.Total > 0 {
		share := min(float64(s.Done)/float64(s.Total), 1)
		cells := min(width/4, 30)
		full := int(share * float64(cells))
		parts = append(parts, strings.Repeat("█", full)+strings.Repeat("░", cells-full), fmt.Sprintf("%3.0f%%", 100*share))
	}
	if s.Detail != "" {
		parts = append(parts, s.Detail)
	}
	line := []rune(strings.Join(append(parts, fmt.Sprintf("%.1f s", elapsed.Seconds())), "  "))
	return string(line[:min(len(line), width-1)])
}

func (c *Console) drawBar(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line == "" {
		c.eraseBar()
		return
	}
	fmt.Fprint(os.Stderr, "\r", line, "\x1b[K")
	c.barShown = true
}

func (c *Console) eraseBar() {
	if c.barShown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.barShown = false
	}
}
