package bm25

import (
	"slices"

	"github.com/tarn/tarn/postings"
)

// A boolean leads by letting each clause lead in turn, the rarest first, with itself as
// the sink. It scores the clause's documents with the later clauses, and drops those that
// an earlier one matches, which have had their turn. Rare clauses score highest, so by
// the time that a common one leads, few of its blocks can matter.

const (
	// Each clause that leads alone probes all the later ones. If more than crowd of them
	// are still to lead, it is quicker to add up their scores in an accumulator.
	crowd = 5
	// The first clauses lead alone all the same, to raise the need, while they are few
	// and hold under one row in warmUpShare.
	warmUpClauses = 16
	warmUpShare   = 256
)

// A lane is the state of a boolean while some of its clauses lead.
type lane struct {
	out         sink
	first, next int // the clauses that lead are from first up to next
	key         int
	best        float32       // the highest score with that key, to the bit; or absent
	bounds      []clauseBound // for that key, from first on, and one more
	goal        float32       // what out needed last
}

type clauseBound struct {
	own  float32 // or absent
	rest float32 // of this clause and all later ones
}

func (b *boolean) lead(from, to int, out sink) {
	b.out, b.bounds = out, slices.Grow(b.bounds[:0], len(b.clauses)+1)[:len(b.clauses)+1]
	var led int64
	for i, c := range b.clauses[:b.leads] {
		if b.s.fetcher.Stopped() {
			return
		}
		if c, ok := out.(*collector); ok {
			c.trim()
		}
		b.first, b.next, b.key = i, i+1, -1
		if led += c.cost(); b.leads-i > crowd && (i >= warmUpClauses || led*warmUpShare > int64(b.s.Rows)) {
			if b.essential(from)-i > crowd || i >= 4*warmUpClauses {
				b.leadTogether(from, to)
				return
			}
		}
		c.lead(from, to, b)
	}
}

// enter works out the bounds of a container.
func (b *boolean) enter(key int) {
	if key == b.key {
		return
	}
	b.key, b.best = key, absent
	b.bounds[len(b.clauses)] = clauseBound{}
	var rest float32
	for i := len(b.clauses) - 1; i >= b.first; i-- {
		own := b.clauses[i].bound(key)
		if own != absent {
			rest += own
		} else if b.clauses[i].required {
			return
		}
		b.bounds[i] = clauseBound{own, rest}
	}
	b.best = 0
	for _, bound := range b.bounds[b.first:] { // in the order of a score's sum, so that ties can be pruned
		if bound.own != absent {
			b.best += bound.own
		}
	}
}

// aim sets the goal from a document on, and reports whether the rest of its container could reach it.
func (b *boolean) aim(doc uint32) bool {
	if b.enter(int(doc >> 16)); b.best == absent {
		return false
	}
	b.goal = b.out.need(doc)
	return b.best >= b.goal
}

// short returns a score below which adding at most rest cannot reach the goal, however
// the sums are rounded.
func (b *boolean) short(rest float32) float32 {
	if rest == 0 {
		return b.goal
	}
	slack := float32(len(b.clauses)+2) * 0x1p-23
	return b.goal*(1-slack) - rest*(1+slack)
}

// essential returns the end of the clauses, from first on, of which a document with a key
// has to match one to be of use.
func (b *boolean) essential(key int) int {
	if !b.aim(firstDoc(key)) {
		return b.first
	}
	end := b.first
	for end < b.leads && b.short(b.bounds[end].rest) <= 0 {
		end++
	}
	return end
}

// leadTogether does the work of all the clauses that are left, a container at a time.
func (b *boolean) leadTogether(from, to int) {
	sum := b.s.accumulators.take()
	for key := from; key < to && !b.s.fetcher.Stopped(); key++ {
		b.next = b.essential(key)
		sum.begin(b.s, key, adding, 0)
		for i := b.first; i < b.next; i++ {
			if b.bounds[i].own != absent {
				b.clauses[i].lead(key, key+1, sum)
			}
		}
		sum.drain(func(batch *postings.Batch) {
			batch.AtLeast(b.need(firstDoc(key) | uint32(batch.Docs()[0])))
			if last := b.clauses[b.next-1]; last.required {
				keepMatches(batch, last.node)
			}
			b.take(batch)
		})
	}
	b.s.accumulators.giveBack()
}

func (b *boolean) need(doc uint32) float32 {
	if !b.aim(doc) {
		return nothing
	}
	return b.short(b.bounds[b.next].rest)
}

// sift intersects with the terms that a winner cannot lack.
func (b *boolean) sift(batch *postings.Batch) {
	b.out.sift(batch)
	all := b.bounds[b.first].rest
	for i := b.next; i < len(b.clauses) && batch.N > 0; i++ {
		c := b.clauses[i]
		if t, ok := c.node.(*term); ok && !t.common() {
			if own := b.bounds[i].own; c.required || own != absent && b.short(all) > -own {
				keepMatches(batch, t)
			}
		}
	}
}

func (b *boolean) take(batch *postings.Batch) {
	for i := b.next; i < len(b.clauses) && batch.N > 0; i++ {
		if b.bounds[i].own == absent {
			continue
		}
		c := b.clauses[i]
		if hits := c.probe(batch.Key, batch.Docs(), batch.Values(), batch.Hits()); c.required {
			batch.Keep(hits)
		}
		batch.AtLeast(b.short(b.bounds[i+1].rest))
	}
	for _, c := range b.clauses[:b.first] {
		dropMatches(batch, c.node)
	}
	for _, n := range b.excluded {
		dropMatches(batch, n)
	}
	if b.minShould > 1 || b.minShould == 1 && b.clauses[b.next-1].required {
		b.keepEnough(batch)
	}
	if batch.N > 0 {
		b.out.take(batch)
	}
}
