package bm25

import "github.com/tarn/tarn/postings"

// With no scores to find, a boolean combines whole containers.

func (b *boolean) narrow(set *postings.Set) {
	for _, c := range b.clauses {
		if c.required && set.Len() > 0 {
			c.narrow(set)
		}
	}
	if b.minShould > 0 && set.Len() > 0 {
		b.narrowToEnough(set)
	}
	for i := 0; i < len(b.excluded) && set.Len() > 0; i++ {
		scratch := b.s.takeSet()
		set.AndNot(covering(b.excluded[i], set, scratch))
		b.s.giveBackSet(scratch)
	}
}

// bitmapCost is the work of any pass over a bitmap, in probes.
const bitmapCost = 300

// narrowToEnough keeps the documents that match minShould clauses which are not required.
func (b *boolean) narrowToEnough(set *postings.Set) {
	if set.Len() == postings.ContainerDocs || set.Len()*(len(b.clauses)+2) > b.unionCost() {
		// A match can lack only so many, so it has one of the rarest.
		u, rarest := b.s.unite(set), len(b.clauses)-b.musts-b.minShould+1
		for _, c := range b.clauses {
			if !c.required && rarest > 0 {
				u.add(c.node)
				rarest--
			}
		}
		if u.narrow(); b.minShould == 1 {
			return
		}
	}
	const maxLevels = 16 // bounds the memory
	if b.minShould <= maxLevels && set.Len() > 2*bitmapCost*b.minShould && b.minShould > 1 {
		b.narrowByLevels(set)
	} else {
		b.s.narrowBy(set, b.keepEnough)
	}
}

// narrowByLevels is narrowToEnough for a large set. Level i has the documents that match
// more than i of the clauses so far.
func (b *boolean) narrowByLevels(set *postings.Set) {
	levels := make([]*postings.Set, b.minShould)
	for i := range levels {
		levels[i] = b.s.takeSet()
		levels[i].Clear(set.Key())
	}
	scratch, rising, left := b.s.takeSet(), b.s.takeSet(), len(b.clauses)-b.musts
	for _, c := range b.clauses {
		if c.required {
			continue
		}
		matches := covering(c.node, set, scratch)
		left--
		for i := len(levels) - 1; i > 0 && i+left >= len(levels)-1; i-- { // lower ones can no longer reach the top
			rising.Refer(levels[i-1])
			rising.And(matches)
			levels[i].Or(rising.Container(), nil)
		}
		levels[0].Or(matches, set)
	}
	set.AndSet(levels[len(levels)-1])
	for _, used := range append(levels, scratch, rising) {
		b.s.giveBackSet(used)
	}
}

// unionCost estimates the work of uniting the optional clauses in one container, in probes.
func (b *boolean) unionCost() int {
	cost := bitmapCost
	for _, c := range b.clauses {
		t, isTerm := c.node.(*term)
		switch each := int(c.cost()) / b.s.keys; {
		case c.required:
		case isTerm && t.record.Docs > b.s.Rows/16:
			cost += bitmapCost
		default:
			cost += each
		}
	}
	return cost
}

// covering returns some matches of a node, which include all those in a set. The result
// may be nil, and may use scratch.
func covering(n node, set, scratch *postings.Set) *postings.Container {
	if t, ok := n.(*term); ok {
		return t.at(set.Key(), set.Len())
	}
	scratch.Refer(set)
	n.narrow(scratch)
	return scratch.Container()
}

// A union narrows a set to the documents that match any of the nodes added to it.
type union struct {
	s                 *search
	set, all, scratch *postings.Set
}

func (s *search) unite(set *postings.Set) union {
	u := union{s, set, s.takeSet(), s.takeSet()}
	u.all.Clear(set.Key())
	return u
}

func (u union) add(n node) { u.all.Or(covering(n, u.set, u.scratch), u.set) }

func (u union) narrow() {
	u.set.AndSet(u.all)
	u.s.giveBackSet(u.scratch)
	u.s.giveBackSet(u.all)
}

// countUnion counts the matches of a union in a container, using a set.
func (b *boolean) countUnion(key int, set *postings.Set) int {
	containers := b.s.containers[:0]
	for _, c := range b.clauses {
		t, ok := c.node.(*term)
		if !ok {
			set.Fill(key)
			b.narrow(set)
			return set.Len()
		}
		if container := t.at(key, postings.ContainerDocs); container != nil {
			containers = append(containers, container)
		}
	}
	if b.s.containers = containers; len(containers) == 0 {
		return 0
	}
	return set.CountUnion(containers)
}
