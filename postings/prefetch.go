package postings

import "github.com/tarn/tarn/postings/internal/kernel"

// A search of rare words spends most of its time waiting for memory, since each step within a
// container depends on the one before. Prefetching lets those waits overlap.

// A table of a container is asked for whole if it is at most bytesPerDoc for each document that
// will be read, and at most maxPrefetch. Past that, the unused bytes cost more than the waits.
const (
	bytesPerDoc = 256
	maxPrefetch = 8 << 10
)

// Prefetch says that about so many documents of the current container are to be read, and
// whether their frequencies are too. It takes the same to hold for the next container.
func (l *List) Prefetch(docs int, frequencies bool) {
	if !kernel.CanPrefetch {
		return
	}
	containers, end := l.part.containers, min(l.container+2, len(l.part.containers))
	for i := max(l.prefetched, l.container); i < end; i++ {
		containers[i].prefetch(min(docs*bytesPerDoc, maxPrefetch), frequencies)
	}
	l.prefetched = end
}

func (c *Container) prefetch(most int, frequencies bool) {
	switch {
	case c.kind == array:
		kernel.Prefetch(c.array())
	case c.kind == split:
		if kernel.Prefetch(c.starts()[:]); c.Len() <= most {
			kernel.Prefetch(c.part.data[c.data:][:c.size+c.size/8])
		}
	case kernel.BitmapBytes <= most:
		if kernel.Prefetch(c.bitmap()[:]); frequencies {
			kernel.Prefetch(c.ranks()[:])
		}
	}
	if frequencies && c.Len() <= most {
		kernel.Prefetch(c.part.extras[c.rank:][:c.size])
	}
}

// Prefetch asks for the memory that Expand or Match will read for some hits, at least one.
func (r *Positions) Prefetch(l *List, c *Container, hits []Hit) {
	if !kernel.CanPrefetch {
		return
	}
	i := c.pageOf(hits[0])
	if pg, first := l.loadPage(c.part, i), c.part.pages[i].rank; pg != nil {
		kernel.PrefetchPositions(pg.data, pg.groups, c.part.extras[first:], int(c.rank)-first, hits)
	}
}
