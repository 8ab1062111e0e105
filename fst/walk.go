package fst

import (
	"fmt"
	"slices"
)

var (
	errNode  = fmt.Errorf("%w: a node is malformed", errCorrupt)
	errPaths = fmt.Errorf("%w: a map has more paths than keys", errCorrupt)
)

// A visit is an edge that a walk has yet to follow.
type visit struct {
	address int
	value   uint64
	depth   int // the length of the key before label
	state   state
	label   byte
}

// Walk calls yield with each key that a accepts, in ascending order, until it
// returns false. The key is valid only during the call, and edits is as for
// [Automaton.Match]. yield may not start another walk with the same automaton.
func (m Map) Walk(a *Automaton, yield func(key []byte, value uint64, edits int) bool) error {
	address, value := m.follow(a.prefix)
	if address == nowhere {
		return nil
	}
	data := m.data
	keys, _ := m.footer()
	// A sound map has no more steps than its keys have bytes, and no key is longer than the map.
	steps := int(min(keys*uint64(len(data)), maxKeyBytes))
	s := a.start
	a.key, a.visits = append(a.key[:0], a.prefix...), slices.Grow(a.visits[:0], 32)
	for {
		depth := len(a.key)
		for address >= headerSize && data[address]&flagSingle != 0 && s != dead {
			flags := data[address]
			var label byte
			label, address = singleLabel(data, address, flags)
			if flags&flagAdjacent == 0 {
				var output uint64
				address, output = singleEdge(data, address)
				value += output
			}
			a.key = append(a.key, label)
			next := a.known(s, label)
			if next == unknown {
				next = a.learn(a.trim(s), label)
			}
			s = next
		}
		steps -= len(a.key) - depth

		final := address == leaf
		if !final && s != dead {
			if address < headerSize {
				return errNode
			}
			flags := data[address]
			f := forkAt(data, address, flags)
			if f.start < headerSize {
				return errNode
			}
			steps -= f.edges
			s = a.trim(s)
			if n := a.note(s); !n.open {
				a.planExits(data, f, s, value, n.exits)
			} else if !a.plan(data, f, s, value) {
				return errNode
			}
			final = flags&flagFinal != 0
			value += f.finalOutput(data)
		}
		if steps < 0 {
			return errPaths
		}
		if edits := a.edits(s); edits != rejected && final {
			if keys == 0 {
				return errPaths
			}
			keys--
			if !yield(a.key, value, edits) {
				return nil
			}
		}

		if len(a.visits) == 0 {
			return nil
		}
		v := &a.visits[len(a.visits)-1]
		a.visits = a.visits[:len(a.visits)-1]
		address, value, s = v.address, v.value, v.state
		a.key = append(a.key[:v.depth], v.label)
	}
}

// plan stacks the edges of f that are alive in state s, the lowest on top. It
// reports whether the labels are in order.
func (a *Automaton) plan(data []byte, f fork, s state, value uint64) bool {
	n := len(a.visits)
	visits := slices.Grow(a.visits, f.edges)[:n+f.edges]
	above := 256
	for edge, label := range data[f.labels : f.labels+f.edges] {
		if int(label) >= above {
			return false
		}
		above = int(label)
		next := a.known(s, label)
		if next == unknown {
			next = a.learn(s, label)
		}
		if next != dead {
			visits[n] = visit{target(f.start, f.delta(data, edge)), value + f.output(data, edge), len(a.key), next, label}
			n++
		}
	}
	a.visits = visits[:n]
	return true
}

// planExits is plan for a state that only a few bytes keep alive. It looks for those, and
// at no other label.
func (a *Automaton) planExits(data []byte, f fork, s state, value uint64, exits string) {
	for i := len(exits) - 1; i >= 0; i-- {
		if edge := f.find(data, exits[i]); edge < f.edges {
			a.visits = append(a.visits, visit{target(f.start, f.delta(data, edge)), value + f.output(data, edge), len(a.key), a.step(s, exits[i]), exits[i]})
		}
	}
}
