//go:build linux || darwin

package postings_test

import (
	"fmt"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/listtest"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/postings/internal/guardtest"
)

// With its checksum repaired, damage reaches the decoders and the kernels. Run this with the
// purego tag too.
func TestDamagedListsNeverLeaveTheirMemory(t *testing.T) {
	var s listtest.Searcher
	tries, noticed := 0, 0
	try := func(what string, l listtest.List) (err error) {
		t.Run(what, func(t *testing.T) {
			before := tries%4 == 0
			s.Prepare = func(list *postings.List, norms postings.Norms) postings.Norms {
				postings.Guard(t, before, list)
				return guardtest.Copy(t, before, norms)
			}
			err = faulttest.Bounded(t, what, 8<<20, func() error { return s.Try(t, l) })
		})
		return err
	}
	for name, l := range listtest.Samples() {
		if err := try(name, l); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for piece, data := range map[string]*[]byte{"record": &l.Record, "part": &l.Part, "page": &l.Page} {
			sound, n := *data, 0
			for damage, damaged := range faulttest.Damaged(sound) {
				if n++; !faulttest.Stress && n > 16 && n%11 != 0 {
					continue
				}
				*data, tries = damaged, tries+1
				if try(fmt.Sprint(name, ", ", piece, ", ", damage), l) != nil {
					noticed++
				}
			}
			*data = sound
		}
	}
	if t.Logf("%d of %d were noticed", noticed, tries); noticed < tries/4 {
		t.Fail()
	}
}
