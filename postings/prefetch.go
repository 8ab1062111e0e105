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

// maxPrefetchHits is the most hits whose positions are asked for. More overlap their own waits.
const maxPrefetchHits = 64

// Prefetch says that about so many documents of the current container are to be read, and
// whether their frequencies are too. It takes the same to hold for the next container.
func (l *List) Prefetch(docs int, frequencies bool) {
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

// PrefetchPositions asks for the memory that Expand or Match will read for some hits, at least
// one, of the current container. It expects as many hits in the next.
func (l *List) PrefetchPositions(c *Container, hits []Hit) {
	i := c.pageOf(hits[0])
	pg, first := l.loadPage(c.part, i), c.part.pages[i].rank
	if pg == nil {
		return
	}
	hits = hits[:min(len(hits), maxPrefetchHits)]
	kernel.PrefetchPositions(pg.data, pg.groups, c.part.extras[first:], int(c.rank)-first, hits)
	if l.container+1 < len(l.part.containers) {
		if next := &l.part.containers[l.container+1]; next.Len() <= min(len(hits)*bytesPerDoc, maxPrefetch/2) {
			pg.prefetch(int(next.rank)-first, int(next.rank+next.size)-first)
		}
	}
}

// prefetch asks for the groups from one rank of the page up to another, and for the same share
// of its data.
func (pg *page) prefetch(from, to int) {
	n := len(pg.groups)
	if from, to = from/kernel.GroupSize, min(to/kernel.GroupSize, n); from < to {
		kernel.Prefetch(pg.groups[from:to])
		size := int64(len(pg.data))
		start, end := size*int64(from)/int64(n), size*int64(to)/int64(n)
		kernel.Prefetch(pg.data[start:min(end, start+maxPrefetch)])
	}
}
