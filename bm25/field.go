package bm25

import (
	"math"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
)

// A field is a field of the archive under the statistics of a search.
type field struct {
	*segment.Field
	s       *search
	rows    int64
	average float32
	scale   *postings.Scale
	// stretch makes a stored bound hold under these statistics.
	stretch float32

	key   int
	norms postings.Norms // of that key
}

// field returns the search's view of field i.
func (s *search) field(i int) *field {
	stored := &s.Fields[i]
	at := grownTo(&s.fieldAt, i)
	if *at < s.fields.used && s.fields.all[*at].Field == stored {
		return s.fields.all[*at]
	}
	*at = s.fields.used
	f := s.fields.take()
	own := segment.Average(stored.Tokens, int64(s.Rows))
	*f = field{Field: stored, s: s, rows: int64(s.Rows), average: own, scale: stored.Scale, stretch: 1, key: -1}
	if s.statistics != nil && s.pass == searching {
		f.rows = s.statistics.rows
		if f.average = segment.Average(s.statistics.tokens[i], f.rows); f.average != own {
			f.scale = postings.NewScale(s.Options.K1, s.Options.B, f.average)
			if f.stretch = 1.00001; own > 0 { // the margin is for rounding
				f.stretch *= max(1, f.average/own)
			}
		}
	}
	return f
}

// idf returns the weight of a term that so many rows hold.
func (f *field) idf(holders int64) float32 {
	if f.s.matchesOnly {
		return 0
	}
	odds := (float32(max(f.rows-holders, 0)) + 0.5) / (float32(holders) + 0.5)
	return float32(math.Log(float64(1 + odds)))
}

func (f *field) normsOf(key int) postings.Norms {
	if f.key != key {
		f.key, f.norms = key, f.Norms(&f.s.fetcher, key)
	}
	return f.norms
}

func (f *field) scorer(key int, weight float32) postings.Scorer {
	return f.scale.Scorer(weight, f.normsOf(key))
}
