package bm25

import (
	"cmp"
	"slices"
)

// A boolean sums the scores of its clauses.
type boolean struct {
	s         *search
	clauses   []clause // by cost
	excluded  []node
	minShould int // how many clauses that are not required have to match
	musts     int
	hopeless  bool // a required clause matches nothing
	total     int64
	// leads is how many clauses could be the first that a match satisfies.
	leads int
	lane
}

type clause struct {
	node
	required bool
}

// newBoolean starts a boolean. Add its clauses, then settle it.
func (s *search) newBoolean(minShould int) *boolean {
	b := s.booleans.take()
	*b = boolean{s: s, clauses: b.clauses[:0], excluded: b.excluded[:0], minShould: minShould, lane: lane{bounds: b.bounds}}
	return b
}

// isUnion reports whether b matches just the documents that any clause does.
func (b *boolean) isUnion() bool { return b.musts == 0 && b.minShould == 1 && len(b.excluded) == 0 }

// must adds a required clause. Like should, it takes in the clauses of a boolean of the
// same kind, so that the rarest of them all can lead.
func (b *boolean) must(n node) {
	inner, _ := n.(*boolean)
	switch {
	case n == nil:
		b.hopeless = true
	case inner != nil && inner.musts == len(inner.clauses):
		b.clauses, b.excluded = append(b.clauses, inner.clauses...), append(b.excluded, inner.excluded...)
		b.musts += inner.musts
	default:
		b.clauses, b.musts = append(b.clauses, clause{n, true}), b.musts+1
	}
}

func (b *boolean) should(n node) {
	if inner, ok := n.(*boolean); ok && inner.isUnion() && b.minShould <= 1 {
		b.clauses = append(b.clauses, inner.clauses...)
	} else if n != nil {
		b.clauses = append(b.clauses, clause{n, false})
	}
}

func (b *boolean) mustNot(n node) {
	if inner, ok := n.(*boolean); ok && inner.isUnion() {
		for _, c := range inner.clauses {
			b.excluded = append(b.excluded, c.node)
		}
	} else if n != nil {
		b.excluded = append(b.excluded, n)
	}
}

// settle returns the simplest node that equals b.
func (b *boolean) settle() node {
	if b.musts == 0 {
		b.minShould = max(b.minShould, 1)
	}
	spare := len(b.clauses) - b.musts - b.minShould
	switch {
	case b.hopeless || spare < 0:
		return nil
	case len(b.clauses) == 1 && len(b.excluded) == 0:
		return b.clauses[0].node
	case spare == 0:
		for i := range b.clauses {
			b.clauses[i].required = true
		}
		b.musts, b.minShould = len(b.clauses), 0
	}
	slices.SortStableFunc(b.clauses, func(x, y clause) int { return cmp.Compare(x.cost(), y.cost()) })
	for _, c := range b.clauses {
		b.leads++
		if b.total += c.cost(); c.required {
			b.total = c.cost()
			break
		}
		if b.minShould > 0 && b.leads > spare {
			break
		}
	}
	return b
}

func (b *boolean) cost() int64 { return b.total }

func (b *boolean) bound(key int) float32 {
	var sum float32
	present := 0
	for _, c := range b.clauses {
		switch bound := c.bound(key); {
		case bound != absent:
			sum, present = sum+bound, present+1
		case c.required:
			return absent
		}
	}
	if present < b.musts+b.minShould {
		return absent
	}
	return sum // rounding keeps order, and a score is summed in the same order
}

func (b *boolean) guess(rank int) (best float32) {
	if b.musts+b.minShould > 1 {
		return 0
	}
	if len(b.excluded) > 0 {
		rank *= 3
	}
	for _, c := range b.clauses {
		if c.required || b.musts == 0 {
			best = max(best, c.guess(rank))
		}
	}
	return best
}
