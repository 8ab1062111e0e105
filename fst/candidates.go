package fst

// maxBound is how many bytes of a separator, after the automaton's prefix,
// Candidates looks at. It bounds the states that are learnt between two trims.
const maxBound = 32

// Candidates appends to dst, in order, the partitions that may hold a key that a accepts.
func (d *Directory) Candidates(dst []int, a *Automaton) []int {
	if d.Len() == 0 {
		return dst
	}
	// low and high are the partition's bounds without the prefix. In the first
	// partition low is empty, and the last has no upper bound.
	var low, high []byte
	var buffers [2][2 * maxBound]byte
	first := d.Find(a.prefix)
	entry := d.entryOf(first + 1)
	for partition := first; ; partition, low = partition+1, high {
		start := a.trim(a.start)
		low = low[:min(len(low), maxBound)]
		bounded := partition+1 < d.Len()
		if bounded {
			high, entry = d.appendSeparator(buffers[partition&1][:0], partition+1, entry)
			bounded = len(high) >= len(a.prefix) && string(high[:len(a.prefix)]) == a.prefix
		}
		if !bounded {
			if a.acceptsFrom(start, low) {
				dst = append(dst, partition)
			}
			return dst
		}
		high = high[len(a.prefix):]
		if a.acceptsBetween(start, low, high) {
			dst = append(dst, partition)
		}
	}
}

// acceptsBetween reports whether s may accept a string from low up to, but not including, high.
func (a *Automaton) acceptsBetween(s state, low, high []byte) bool {
	shared := commonPrefix(low, high)
	for _, b := range low[:shared] {
		if s = a.step(s, b); s == dead {
			return false
		}
	}
	low, high = low[shared:], high[shared:]
	if len(low) == 0 || len(high) == 0 {
		return a.acceptsBelow(s, high)
	}
	return a.acceptsFrom(a.step(s, low[0]), low[1:]) ||
		a.survives(s, int(low[0])+1, int(high[0])) ||
		a.acceptsBelow(a.step(s, high[0]), high[1:])
}

// acceptsFrom reports whether s may accept a string that is not below low.
func (a *Automaton) acceptsFrom(s state, low []byte) bool {
	for i := 0; i < len(low) && s != dead; i++ {
		if a.survives(s, int(low[i])+1, 256) {
			return true
		}
		s = a.step(s, low[i])
	}
	return s != dead
}

// acceptsBelow reports whether s may accept a string below high.
func (a *Automaton) acceptsBelow(s state, high []byte) bool {
	for i := 0; i < len(high) && s != dead; i++ {
		if i == maxBound || a.edits(s) != rejected || a.survives(s, 0, int(high[i])) {
			return true
		}
		s = a.step(s, high[i])
	}
	return false
}

// survives reports whether a byte from low up to, but not including, high may leave s alive.
func (a *Automaton) survives(s state, low, high int) bool {
	n := a.note(s)
	for i := range len(n.exits) {
		if b := int(n.exits[i]); b >= low {
			return b < high
		}
	}
	return n.open && low < high
}
