package cache

// A new entry joins the recent ones. When it leaves them and the table is full, it is kept
// only in place of entries that have lain idle while it was wanted twice. That is the idea of
// LIRS (Jiang and Zhang, 2002). One large search so evicts little, and searches that go round
// more shards than fit still find most of what does fit, where evicting the least recently
// used would leave them nothing.
const (
	// recentShare is the part of the table that any new entry may use.
	recentShare = 8
	// samples is how many kept entries are compared to find one that has long been idle.
	samples = 4
	// minGhosts lets a table of a few large values remember many more.
	minGhosts = 4096
)

// A ghost remembers when an evicted entry was last used, until another takes its slot.
type ghost struct {
	hash uint64
	used int64
}

func (t *Table) ghost(key Key) *ghost {
	if size := max(len(*t.buckets.Load()), minGhosts); len(t.ghosts) != size {
		t.ghosts = make([]ghost, size)
	}
	return &t.ghosts[key.hash()&uint64(len(t.ghosts)-1)]
}

func (t *Table) evict(e *entry) {
	t.unlink(e)
	*t.ghost(e.key) = ghost{e.key.hash(), e.used.Load()}
}

// admit queues a new entry, and evicts others until all fit.
func (t *Table) admit(e *entry) {
	t.recent.push(e)
	for t.recent.size > t.limit/recentShare && t.recent.oldest != e {
		if old := t.recent.pop(); t.makeRoom(old) {
			t.kept.push(old)
		} else {
			t.evict(old)
		}
	}
	for t.recent.size+t.kept.size > t.limit { // the recent ones are within their share, or e alone
		t.evict(t.popIdle())
	}
}

// makeRoom reports whether an entry that is in neither queue can be kept.
func (t *Table) makeRoom(e *entry) bool {
	for t.recent.size+t.kept.size+e.size > t.limit {
		wanted := t.wantedBefore(e)
		if wanted == 0 || t.kept.oldest == nil {
			return false
		}
		idle := t.popIdle()
		if idle.used.Load() >= wanted {
			t.kept.push(idle)
			return false
		}
		t.evict(idle)
	}
	return true
}

// wantedBefore returns a time since which a recent entry has been wanted twice, or 0.
func (t *Table) wantedBefore(e *entry) int64 {
	if e.used.Load() > e.born {
		return e.born
	}
	if g := t.ghost(e.key); g.hash == e.key.hash() {
		return g.used
	}
	return 0
}

// popIdle takes the idlest of the next few kept entries, and sends the others round again.
func (t *Table) popIdle() *entry {
	idlest := t.kept.pop()
	for i := 1; i < samples && t.kept.oldest != nil; i++ {
		other := t.kept.pop()
		if other.used.Load() < idlest.used.Load() {
			idlest, other = other, idlest
		}
		t.kept.push(other)
	}
	return idlest
}

type queue struct {
	oldest, newest *entry
	size           int64
}

func (q *queue) push(e *entry) {
	if q.oldest == nil {
		q.oldest = e
	} else {
		q.newest.newer = e
	}
	q.newest, q.size = e, q.size+e.size
}

func (q *queue) pop() *entry {
	e := q.oldest
	if q.oldest, e.newer = e.newer, nil; q.oldest == nil {
		q.newest = nil
	}
	q.size -= e.size
	return e
}
