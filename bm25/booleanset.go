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
		united := set.Len() == postings.ContainerDocs || set.Len()*(len(b.clauses)+2) > b.unionCost()
		if united {
			u := b.s.unite(set)
			for _, c := range b.clauses {
				if !c.required {
					u.add(c.node)
				}
			}
			u.narrow()
		}
		if !united || b.minShould > 1 {
			b.s.narrowBy(set, b.keepEnough)
		}
	}
	for i := 0; i < len(b.excluded) && set.Len() > 0; i++ {
		scratch := b.s.takeSet()
		set.AndNot(covering(b.excluded[i], set, scratch))
		b.s.giveBackSet(scratch)
	}
}

// unionCost estimates the work of uniting the optional clauses in one container, in probes.
func (b *boolean) unionCost() int {
	const bitmapCost = 300 // of any pass over one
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
		return t.list.At(set.Key())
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
		if container := t.list.At(key); container != nil {
			containers = append(containers, container)
		}
	}
	if b.s.containers = containers; len(containers) == 0 {
		return 0
	}
	return set.CountUnion(containers)
}
