package fst

import (
	"bytes"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// Payload, a byte that UTF-8 never uses, ends the word in a key. An automaton
// judges what comes before it, and any bytes may follow.
const Payload = 0xFF

// An Automaton accepts a set of words. It learns as it goes, within a fixed
// amount of memory, so reuse it over many maps, but from one goroutine.
//
// It works on characters. Invalid UTF-8 in a pattern is read as U+FFFD; whether
// a word that is not valid UTF-8 is accepted is defined only for Any and Prefix.
type Automaton struct {
	prefix  string  // every accepted word starts with this
	pattern pattern // judges the rest of the word
	letters []rune  // the characters that pattern names, in order
	sieve   sieve   // passes every accepted word
	sweeps  bool

	// A deterministic automaton over bytes, built from pattern on demand.
	class  [256]uint8       // bytes of one class have the same transitions
	width  int              // of a row
	table  []state          // a row for each state
	start  state            // after prefix
	notes  []note           // for each row
	text   *strings.Builder // holds the strings of notes
	states map[string]state // by name
	memory int              // roughly what the last four take
	limit  int              // on memory
	name   []byte           // scratch
	exits  []byte           // scratch

	// The walk in progress.
	key    []byte
	visits []visit
}

// A pattern is an automaton over characters. Its states are strings, and the
// empty one is that from which no word can be accepted.
type pattern interface {
	start() string
	// step appends to dst the state that follows from by r.
	step(dst []byte, from string, r rune) []byte
	// judge returns the edits of a word that ends here, or rejected, and
	// whether it would be the same after any further characters.
	judge(at string) (edits int, settled bool)
	// expect appends to dst the first bytes of the characters that can come next,
	// or reports that any can.
	expect(dst []byte, at string) (firstBytes []byte, open bool)
}

// A note is what is known of a state beside its row.
type note struct {
	name  string // what it means; see intern
	open  bool   // any byte may keep it alive
	exits string // or else only these, in ascending order
}

func firstByte(r rune) byte {
	var char [utf8.UTFMax]byte
	utf8.EncodeRune(char[:], r)
	return char[0]
}

// A state is the offset in Automaton.table of its row. The row holds the edits
// of a word that ends in it, then the next state for each class.
type state int32

const (
	dead    state = 0
	unknown state = -1 // a transition that has not been learnt

	rejected       = -1 // in place of a number of edits
	stranger  rune = -1 // stands for all characters that a pattern does not name
	maxMemory      = 2 << 20
)

// The classes of the bytes that are not part of a letter. Class 0 would be the
// place of the edits in a row.
const (
	classASCII = iota + 1
	classContinuation
	classLead2
	classLead3
	classLead4
	classInvalid
	classPayload
	sharedClasses
)

var classByLeadingOnes = [9]uint8{classASCII, classContinuation, classLead2, classLead3, classLead4, classInvalid, classInvalid, classInvalid, classPayload}

var sharedClass = func() (class [256]uint8) {
	for b := range class {
		class[b] = classByLeadingOnes[bits.LeadingZeros8(^uint8(b))]
	}
	return class
}()

// newAutomaton accepts prefix followed by a word of p, which treats alike all
// characters but those in named. Negative ones are ignored.
func newAutomaton(prefix string, p pattern, named []rune) *Automaton {
	a := &Automaton{prefix: prefix, pattern: p, class: sharedClass, width: sharedClasses, limit: maxMemory}
	a.letters = slices.DeleteFunc(slices.Clone(named), func(r rune) bool { return r < 0 })
	slices.Sort(a.letters)
	a.letters = slices.Compact(a.letters)
	for _, b := range []byte(string(a.letters)) { // UTF-8 uses 243 bytes, so classes fit in one
		if a.class[b] < sharedClasses {
			a.class[b] = uint8(a.width)
			a.width++
		}
	}
	a.reset()
	return a
}

// Match reports whether a accepts word and, for a Fuzzy automaton, at what distance.
func (a *Automaton) Match(word string) (edits int, ok bool) {
	rest, ok := strings.CutPrefix(word, a.prefix)
	if !ok {
		return 0, false
	}
	edits = run(a, rest)
	return max(edits, 0), edits != rejected
}

// Sweeps reports whether a has to look at every key that starts with its literal prefix,
// as a prefix and most wildcards with a * do.
func (a *Automaton) Sweeps() bool { return a.sweeps }

// run returns the edits of the word that has rest after the prefix, or rejected.
func run[T string | []byte](a *Automaton, rest T) int {
	s := a.start
	for i := 0; i < len(rest) && s != dead; i++ {
		next := a.known(s, rest[i])
		if next == unknown {
			next = a.learn(a.trim(s), rest[i])
		}
		s = next
	}
	return a.edits(s)
}

// settled reports whether s accepts whatever follows.
func (a *Automaton) settled(s state) bool { return a.note(s).name[0] == nameSettled }

func (a *Automaton) note(s state) *note { return &a.notes[uint32(s)/uint32(a.width)] }

func (a *Automaton) edits(s state) int { return int(a.table[s]) }

func (a *Automaton) known(s state, b byte) state { return a.table[int(s)+int(a.class[b])] }

func (a *Automaton) step(s state, b byte) state {
	if next := a.known(s, b); next != unknown {
		return next
	}
	return a.learn(s, b)
}

// A state's name is two bytes of the kinds below, then a state of the pattern.
const (
	nameSettled  = iota // then the edits, and no state of the pattern: any bytes may follow
	nameStranger        // then how many bytes remain of a character that the pattern has already taken
	nameLetter          // then how many bytes of a possible letter have been read; these follow the name
)

// learn works out and records the transition from s by b.
func (a *Automaton) learn(s state, b byte) state {
	next := a.successor(s, b)
	a.table[int(s)+int(a.class[b])] = next
	return next
}

func (a *Automaton) successor(s state, b byte) state {
	name := a.note(s).name
	kind, count, at := name[0], name[1], name[2:]
	switch {
	case kind == nameSettled:
		return s
	case b == Payload && a.edits(s) != rejected:
		return a.intern([]byte{nameSettled, byte(a.edits(s))})
	case sharedClass[b] >= classInvalid, utf8.RuneStart(b) != (count == 0):
		return dead
	case kind == nameStranger && count > 0:
		return a.intern(append(append(a.name[:0], nameStranger, count-1), at...))
	}

	at, read := at[:len(at)-int(count)], at[len(at)-int(count):]
	char := append(append(make([]byte, 0, utf8.UTFMax), read...), b)
	missing := max(bits.LeadingZeros8(^char[0]), 1) - len(char)
	letter := a.letterStarting(char)
	if letter != stranger && missing > 0 {
		return a.intern(append(append(append(a.name[:0], nameLetter, byte(len(char))), at...), char...))
	}
	a.name = a.pattern.step(append(a.name[:0], nameStranger, byte(missing)), at, letter)
	if len(a.name) == 2 {
		return dead
	}
	return a.intern(a.name)
}

// letterStarting returns a letter whose first bytes are char, or stranger.
func (a *Automaton) letterStarting(char []byte) rune {
	switch last := char[len(char)-1]; {
	case a.class[last] < sharedClasses:
		return stranger
	case last < utf8.RuneSelf:
		return rune(last)
	}
	i, found := sort.Find(len(a.letters), func(i int) int {
		var letter [utf8.UTFMax]byte
		utf8.EncodeRune(letter[:], a.letters[i])
		return bytes.Compare(char, letter[:len(char)])
	})
	if !found {
		return stranger
	}
	return a.letters[i]
}

// intern returns the state with a name, adding it if it is new.
func (a *Automaton) intern(name []byte) state {
	if s, ok := a.states[string(name)]; ok {
		return s
	}
	n, edits := note{name: a.keep(name), open: true}, rejected
	if name[0] == nameSettled {
		edits = int(name[1])
	} else if name[1] == 0 {
		var settled bool
		if edits, settled = a.pattern.judge(n.name[2:]); settled {
			return a.intern([]byte{nameSettled, byte(edits)})
		}
		if a.exits, n.open = a.pattern.expect(a.exits[:0], n.name[2:]); !n.open {
			if slices.Sort(a.exits); edits != rejected {
				a.exits = append(a.exits, Payload)
			}
			n.exits = a.keep(slices.Compact(a.exits))
		}
	}
	s := a.addRow(n, edits)
	a.states[n.name] = s
	return s
}

// keep makes a string of b, seldom with an allocation.
func (a *Automaton) keep(b []byte) string {
	a.text.Write(b)
	a.memory += len(b)
	return a.text.String()[a.text.Len()-len(b):]
}

func (a *Automaton) addRow(n note, edits int) state {
	const overhead = 96 // of a state in notes and states
	s := len(a.table)
	a.table = append(a.table, make([]state, a.width)...)
	row := a.table[s:]
	if n.open {
		for i := range row {
			row[i] = unknown
		}
	}
	for i := range len(n.exits) {
		row[a.class[n.exits[i]]] = unknown
	}
	row[0] = state(edits)
	a.notes = append(a.notes, n)
	a.memory += 4*a.width + overhead
	return state(s)
}

// reset forgets all states but the dead one and the start.
func (a *Automaton) reset() {
	rows := min(3+2*len(a.letters), 64) // a guess, to spare the first few growths
	a.table, a.notes = slices.Grow(a.table[:0], rows*a.width), make([]note, 0, rows)
	a.text, a.states, a.memory = new(strings.Builder), make(map[string]state, rows), 0
	a.text.Grow(16 * rows)
	a.addRow(note{}, rejected)
	a.start = a.intern(append([]byte{nameStranger, 0}, a.pattern.start()...))
}

// trim keeps memory bounded. It may renumber the states, so the caller must
// hold none but s, whose new number it returns, and those in a.visits.
func (a *Automaton) trim(s state) state {
	if a.memory > a.limit {
		return a.forget(s)
	}
	return s
}

func (a *Automaton) forget(s state) state {
	notes := a.notes
	a.reset()
	renumber := func(s state) state { return a.intern([]byte(notes[int(s)/a.width].name)) }
	for i := range a.visits {
		a.visits[i].state = renumber(a.visits[i].state)
	}
	s = renumber(s)
	a.limit = max(a.limit, 2*a.memory) // lest a deep walk forget at every step
	return s
}
