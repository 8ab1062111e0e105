//go:build linux || darwin

package postings

import (
	"testing"

	"github.com/tarn/tarn/postings/internal/guardtest"
)

// Guard moves all that the kernels read of a list against guard pages.
func Guard(t *testing.T, before bool, l *List) {
	if l.Seek(0) == nil {
		return
	}
	p := l.part
	p.data, p.shorts = guardtest.Copy(t, before, p.data), guardtest.Copy(t, before, p.shorts)
	p.extras, p.wide, p.best = guardtest.Copy(t, before, p.extras), guardtest.Copy(t, before, p.wide), guardtest.Copy(t, before, p.best)
	for i := range len(p.pages) - 1 {
		if pg := l.loadPage(p, i); pg != nil {
			pg.data, pg.groups = guardtest.Copy(t, before, pg.data), guardtest.Copy(t, before, pg.groups)
		}
	}
}
