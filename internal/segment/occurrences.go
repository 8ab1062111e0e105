package segment

import (
	"math"
	"slices"

	"github.com/tarn/tarn/postings"
)

// occurrencesAtOnce keeps what is being encoded in the second-level cache.
const occurrencesAtOnce = 4096

// A share is how many occurrences of a term one run has.
type share struct {
	run   int
	count int64
}

// An occurrenceReader reads the occurrences of one term after another from the runs.
type occurrenceReader struct {
	*finisher
	sources []*runField
	windows []window
	buf     []postings.Occurrence
	heads   [][]postings.Occurrence // by run, if they interleave: read but not yet given
}

func newOccurrenceReader(f *finisher, sources []*runField) *occurrenceReader {
	r := &occurrenceReader{finisher: f, sources: sources, heads: make([][]postings.Occurrence, len(sources))}
	for _, source := range sources {
		r.windows = append(r.windows, window{extent: source.occurrences, size: f.budget.readAhead(len(sources))})
	}
	return r
}

// read gives add the next term's occurrences, in order and some at a time.
func (r *occurrenceReader) read(shares []share, add func([]postings.Occurrence) error) (err error) {
	if r.interleaved && len(shares) > 1 {
		return r.merge(shares, add)
	}
	r.buf = r.buf[:0]
	for i := range shares {
		for s := &shares[i]; s.count > 0; {
			if len(r.buf) == occurrencesAtOnce {
				if err := add(r.buf); err != nil {
					return err
				}
				r.buf = r.buf[:0]
			}
			if r.buf, err = r.fill(r.buf, s, occurrencesAtOnce); err != nil {
				return err
			}
		}
	}
	return add(r.buf)
}

// merge is read for runs whose documents interleave. It reads ahead in each, and sorts
// what lies before the point up to which all are known.
func (r *occurrenceReader) merge(shares []share, add func([]postings.Occurrence) error) (err error) {
	ahead := r.budget.readAhead(len(r.sources)) / 32
	for known := postings.Occurrence(0); known != math.MaxUint64; {
		known = math.MaxUint64
		for i := range shares {
			s, head := &shares[i], &r.heads[shares[i].run]
			if *head, err = r.fill(*head, s, ahead); err != nil {
				return err
			}
			if s.count > 0 {
				known = min(known, (*head)[len(*head)-1])
			}
		}
		r.buf = r.buf[:0]
		for _, s := range shares {
			head, n := r.heads[s.run], 0
			for n < len(head) && head[n] <= known {
				n++
			}
			r.buf = append(r.buf, head[:n]...)
			r.heads[s.run] = head[:copy(head, head[n:])]
		}
		slices.Sort(r.buf)
		if err := add(r.buf); err != nil {
			return err
		}
	}
	return nil
}

// fill appends occurrences from a share until dst has limit of them or it has no more.
func (r *occurrenceReader) fill(dst []postings.Occurrence, s *share, limit int) ([]postings.Occurrence, error) {
	run, source, w := r.runs[s.run], r.sources[s.run], &r.windows[s.run]
	n, size := int(min(s.count, int64(limit-len(dst)))), source.occurrenceSize()
	data, err := w.peek(n * size)
	if err != nil {
		return nil, err
	}
	w.unread, s.count = data[n*size:], s.count-int64(n)
	dst = slices.Grow(dst, n)[:len(dst)+n]
	out, first := dst[len(dst)-n:], uint64(run.firstDoc)<<32
	if size == 8 {
		for i := range out {
			out[i] = first + le.Uint64(data[8*i:])
		}
	} else {
		shift := uint(source.positionBits) & 31
		for i := range out {
			o := uint64(le.Uint32(data[4*i : 4*i+4]))
			out[i] = first + o>>shift<<32 + o&(1<<shift-1)
		}
	}
	if run.docs != nil {
		for i, o := range out {
			out[i] = uint64(le.Uint32(run.docs[4*(o>>32):]))<<32 | o&math.MaxUint32
		}
	}
	return dst, nil
}
