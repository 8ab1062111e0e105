package segment

import (
	"bytes"
	"math"
)

// A keyCursor walks the keys of one run.
type keyCursor struct {
	window
	key    []byte
	number int64 // as runField describes
}

// A keyMerger merges the ascending keys of several runs, in a tree of losers: each
// inner node holds the cursor that lost there, and node 0 the one that won.
type keyMerger struct {
	cursors []keyCursor
	tree    []contender
}

// A contender is a cursor with the start of its key. head is 8 bytes of that; tail is
// 7 more and then its size, up to 16. So only long keys can tie without being equal.
type contender struct {
	head, tail uint64
	run        int
}

const ended = math.MaxUint64

func newKeyMerger(lists []extent, readAhead int) (*keyMerger, error) {
	n := len(lists)
	m := &keyMerger{cursors: make([]keyCursor, n), tree: make([]contender, max(n, 1))}
	winners := make([]contender, 2*n+2)
	winners[1] = contender{head: ended, tail: ended}
	for run, list := range lists {
		m.cursors[run].window = window{extent: list, size: readAhead}
		var err error
		if winners[n+run], err = m.advance(run); err != nil {
			return nil, err
		}
	}
	for node := n - 1; node > 0; node-- {
		winner, loser := winners[2*node], winners[2*node+1]
		if m.before(loser, winner) {
			winner, loser = loser, winner
		}
		winners[node], m.tree[node] = winner, loser
	}
	m.tree[0] = winners[1]
	return m, nil
}

func (m *keyMerger) advance(run int) (next contender, err error) {
	c := &m.cursors[run]
	if c.done() {
		return contender{ended, ended, run}, nil
	}
	c.key, c.number, err = c.counted(true)
	size := len(c.key)
	return contender{prefixOf(c.key), prefixOf(c.key[min(size, 8):])&^0xff | uint64(min(size, 16)), run}, err
}

func (m *keyMerger) before(a, b contender) bool {
	if a.head != b.head {
		return a.head < b.head
	}
	if a.tail != b.tail {
		return a.tail < b.tail
	}
	if byte(a.tail) == 16 {
		if order := bytes.Compare(m.cursors[a.run].key, m.cursors[b.run].key); order != 0 {
			return order < 0
		}
	}
	return a.run < b.run
}

// least returns the cursor with the least key, of the earliest run, or nil at the end.
func (m *keyMerger) least() (*keyCursor, int) {
	if m.tree[0].tail == ended {
		return nil, 0
	}
	return &m.cursors[m.tree[0].run], m.tree[0].run
}

// pop moves the least cursor on.
func (m *keyMerger) pop() error {
	winner, err := m.advance(m.tree[0].run)
	for node := (len(m.cursors) + winner.run) / 2; node > 0; node /= 2 {
		if m.before(m.tree[node], winner) {
			winner, m.tree[node] = m.tree[node], winner
		}
	}
	m.tree[0] = winner
	return err
}
