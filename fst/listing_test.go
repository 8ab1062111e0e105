package fst

import (
	"slices"
	"testing"
)

func sweep(l *Listing, a *Automaton) (entries []entry) {
	l.Sweep(a, func(from, to int) bool {
		for i := from; i < to; i++ {
			entries = append(entries, entry{key: string(l.Key(i)), value: l.Value(i)})
		}
		return true
	})
	return entries
}

func sameKeyAndValue(a, b entry) bool { return a.key == b.key && a.value == b.value }

func TestSweepGivesAPrefixAsOneRunAndStopsWhenAsked(t *testing.T) {
	m := must(Load(encode(t, NewBuilder(), []entry{{key: "bake"}, {key: "lake"}, {key: "lakes"}, {key: "take"}})))
	for a, want := range map[*Automaton][]int{Prefix("lak"): {1, 3}, must(Wildcard("*ake")): {0, 1}, Prefix("m"): nil} {
		var got []int
		m.List(1<<10).Sweep(a, func(from, to int) bool {
			got = append(got, from, to)
			return false
		})
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestMapIsNotListedIfTooLargeOrDamaged(t *testing.T) {
	data := encode(t, NewBuilder(), []entry{{key: "lake"}, {key: "tarn"}})
	m := must(Load(data))
	if size := m.List(1 << 10).Memory(); m.List(size) == nil || m.List(size-1) != nil {
		t.Errorf("the limit is not the listing's %d bytes", size)
	}
	if must(Load(frame(data[headerSize:len(data)-footerSize], 1))).List(1<<10) != nil {
		t.Error("a map with more keys than it claims was listed")
	}
}

func TestOnlyPatternsThatPruneNothingSweep(t *testing.T) {
	for pattern, want := range map[string]bool{"la*": true, "*ke": true, "l?*e": true, "lake": false, "l?ke": false, "?ak*": false} {
		if got := must(Wildcard(pattern)).Sweeps(); got != want {
			t.Errorf("%s: Sweeps = %v", pattern, got)
		}
	}
}
