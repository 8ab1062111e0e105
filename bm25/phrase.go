package bm25

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// maxSlop is as good as any more, since no row has more tokens.
const maxSlop = 1<<30 - 1

// A phrase is scored as one term, whose frequency is how often its words line up.
type phrase struct {
	s      *search
	field  *field
	text   string
	words  []word // in the order of the query
	rarest []word // the same, by cost
	// anchor is the word of rarest whose positions are tried. With slop it is the first,
	// since the frequency counts those.
	anchor int
	slop   int
	weight float32
	out    sink
}

// A word is a term of a phrase.
type word struct {
	*term
	offset int // from the first word
	// twin is the last word before it that has its term, or 0 if there is only the first.
	twin int
	// caps says that the phrase is no more frequent than this word. With slop, one
	// occurrence of any word but the first can serve several matches.
	caps bool
}

func (s *search) phrase(q *query.Phrase) node {
	if q.Column == "" && len(s.Fields) > 1 {
		s.fetcher.Fail(fmt.Errorf("a phrase needs a column, since the index has %d fields", len(s.Fields)))
		return nil
	}
	f := s.column(cmp.Or(q.Column, s.Fields[0].Name))
	if f == nil {
		return nil
	}
	if !f.Positions {
		s.fetcher.Fail(fmt.Errorf("a phrase needs positions, and the field %q was indexed with with-position=false", f.Name))
		return nil
	}
	tokens := s.analyze(f, q.Text)
	p := s.phrases.take()
	*p = phrase{s: s, field: f, text: q.Text, words: p.words[:0], rarest: p.rarest[:0], slop: min(q.Slop, maxSlop)}
	var idf float32
	for i := range tokens {
		if t := s.lookUp(f, tokens[i].Term); t != nil {
			idf += f.idf(t.holders)
			p.words = append(p.words, word{term: t, offset: tokens[i].Position - tokens[0].Position, caps: i == 0 || p.slop == 0})
		}
	}
	if len(p.words) == 0 || len(p.words) < len(tokens) {
		s.phrases.giveBack()
		return nil
	}
	if p.weight = s.weigh(q.Boost, idf); len(p.words) == 1 {
		s.phrases.giveBack()
		p.words[0].weight = p.weight
		return p.words[0].term
	}
	if p.slop > 0 {
		p.findTwins(tokens)
	}
	if len(p.words) == 1 { // one term, repeated at one position
		p.words, p.slop = append(p.words, p.words[0]), 0
	}
	p.rarest = append(p.rarest, p.words...)
	slices.SortStableFunc(p.rarest, func(a, b word) int { return cmp.Compare(a.holders, b.holders) })
	p.anchor = slices.IndexFunc(p.rarest, func(w word) bool { return w.caps })
	return p
}

// findTwins links the words that have one term, and drops those that also have one offset.
func (p *phrase) findTwins(tokens []tokenize.Token) {
	last, words := make(map[string]int), p.words[:0]
	for i, w := range p.words {
		twin, known := last[tokens[i].Term]
		if !known || words[twin].offset != w.offset {
			w.twin, last[tokens[i].Term] = twin, len(words)
			words = append(words, w)
		}
	}
	p.words = words
}

func (p *phrase) cost() int64 { return p.rarest[0].holders }

func (p *phrase) bound(key int) float32 {
	least := nothing
	for _, w := range p.rarest {
		if bound := w.boundFor(key, p.weight); bound == absent {
			return absent
		} else if w.caps && bound < least {
			least = bound
		}
	}
	return least
}

func (p *phrase) guess(int) float32 { return 0 }

func (p *phrase) need(doc uint32) float32 {
	need := p.out.need(doc)
	switch bound := p.bound(int(doc >> 16)); {
	case bound == absent || bound < need:
		return nothing
	case !p.rarest[0].caps:
		return 0
	}
	return need
}

func (p *phrase) sift(b *postings.Batch) { p.out.sift(b) }

// lead intersects the words, drops the documents that could not score enough even if
// every occurrence lined up, and only then reads positions.
func (p *phrase) lead(from, to int, out sink) {
	p.out = out
	p.rarest[0].walk(from, to, p.weight, p, func(c *postings.Container, b *postings.Batch, _ float32) {
		need := out.need(firstDoc(b.Key) | uint32(b.Docs()[0]))
		if p.keepCandidates(c, b, need); !p.s.filter.selective {
			p.s.filter.apply(b)
		}
		frequencies := p.align(b)
		p.score(b, frequencies, b.Values())
		if b.AtLeast(need); b.N > 0 {
			out.take(b)
		}
	})
}

// keepCandidates narrows a batch of the rarest word's container, with ranks as values, to the
// documents that have all the words often enough to meet a need.
func (p *phrase) keepCandidates(rarest *postings.Container, b *postings.Batch, need float32) {
	for _, w := range p.rarest[1:] {
		if need <= 0 || !w.common() {
			keepMatches(b, w.term)
		}
	}
	if need <= 0 || b.N == 0 {
		return
	}
	scorer := p.field.scorer(b.Key, p.weight)
	if p.rarest[0].caps {
		scorer.Score(b, rarest, need)
	}
	for _, w := range p.rarest[1:] {
		c := w.at(b.Key, b.N)
		if c == nil || b.N == 0 {
			b.N = 0
			return
		}
		if b.KeepRanks(c.Probe(b.Docs(), b.Hits())); w.caps {
			scorer.Score(b, c, need)
		}
	}
}

// score writes the scores of a batch whose documents have the phrase so often.
func (p *phrase) score(b *postings.Batch, frequencies, scores []uint32) {
	if b.N == 0 {
		return
	}
	scorer := p.field.scorer(b.Key, p.weight)
	for i, doc := range b.Docs() {
		scores[i] = math.Float32bits(scorer.Of(frequencies[i], doc))
	}
}

func (p *phrase) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	b := p.s.batches.take()
	b.Load(key, docs)
	for _, w := range p.rarest {
		keepMatches(b, w.term)
	}
	own := p.align(b)
	if scores != nil {
		p.score(b, own, own)
	}
	hits = report(b, own, scores, hits)
	p.s.batches.giveBack()
	return hits
}

func (p *phrase) narrow(set *postings.Set) {
	if p.intersect(set); set.Len() > 0 {
		p.s.narrowBy(set, func(b *postings.Batch) { p.align(b) })
	}
}

// intersect keeps the documents that have all the words.
func (p *phrase) intersect(set *postings.Set) {
	for i := 0; i < len(p.rarest) && set.Len() > 0; i++ {
		p.rarest[i].narrow(set)
	}
}
