package bm25

import "github.com/tarn/tarn/postings"

// A visitor takes some documents of a container, with their ranks as values, and the need
// that they passed.
type visitor func(c *postings.Container, b *postings.Batch, need float32)

// walk visits those of the term's documents that pass a gate and a selective filter,
// and whose blocks could meet the gate's need at some weight.
func (t *term) walk(from, to int, weight float32, g gate, visit visitor) {
	s := t.field.s
	w := walker{s: s, batch: s.batches.take(), weight: weight * t.field.stretch, gate: g}
	for c := t.next(from, to); c != nil; c = t.next(c.Key()+1, to) {
		decoded := 0
		if w.need = g.need(firstDoc(c.Key())); w.worthwhile(c) {
			allowed := s.filter.leader(c.Key())
			first, end := c.Ranks(allowed)
			if allowed != nil && c.Outnumbers(allowed.Len(), first, end, w.weight, w.need) {
				w.probe(c, allowed, visit)
			} else {
				if w.need <= 0 || c.Len() < 4*postings.BlockSize { // all of it is likely to be read
					t.list.Prefetch(end-first, true)
				}
				decoded = w.decode(c, first, end, visit)
			}
		}
		s.work.BlocksScored += int64(decoded+postings.BlockSize-1) / postings.BlockSize
		s.work.BlocksSkipped += int64(c.Len()-decoded) / postings.BlockSize
	}
	s.batches.giveBack()
}

// A walker is the state of a walk. Its visitor is passed beside it, where it does not escape.
type walker struct {
	s            *search
	batch        *postings.Batch
	weight, need float32
	gate         gate
}

func (w *walker) worthwhile(c *postings.Container) bool {
	return w.weight*c.Best() >= w.need && !w.s.fetcher.Stopped()
}

// decode lets the container lead, from one rank up to another. It returns how many postings it decoded.
func (w *walker) decode(c *postings.Container, from, to int, visit visitor) (decoded int) {
	for b := w.batch; ; {
		if from = c.Gather(b, from, to, w.weight, w.need); b.N == 0 {
			return decoded
		}
		last := lastDoc(b)
		if decoded += b.N; w.s.filter.selective {
			w.s.filter.apply(b)
		}
		if w.pass(c, visit); from == to {
			return decoded
		}
		if w.need = w.gate.need(last); !w.worthwhile(c) {
			return decoded
		}
	}
}

// probe lets the documents that the filter allows lead, which is quicker if they are fewer.
func (w *walker) probe(c, allowed *postings.Container, visit visitor) {
	for b, cursor := w.batch, 0; w.worthwhile(c); {
		if cursor = allowed.Next(b, cursor); b.N == 0 {
			return
		}
		last := lastDoc(b)
		b.KeepRanks(c.Probe(b.Docs(), b.Hits()))
		w.s.filter.dropDeleted(b)
		w.pass(c, visit)
		w.need = w.gate.need(last)
	}
}

// pass visits what the gate leaves of the batch.
func (w *walker) pass(c *postings.Container, visit visitor) {
	if w.gate.sift(w.batch); w.batch.N > 0 {
		w.s.work.RowsScored += int64(w.batch.N)
		visit(c, w.batch, w.need)
	}
}

// next returns the first container with a key from one up to another, or nil.
func (t *term) next(from, to int) *postings.Container {
	if from+1 == to {
		return t.list.At(from)
	}
	if from < to {
		if c := t.list.Seek(from); c != nil && c.Key() < to {
			return c
		}
	}
	return nil
}
