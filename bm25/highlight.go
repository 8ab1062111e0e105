package bm25

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/tokenize"
)

// A Highlighter finds the words of a text that a query matched. It reads nothing, and is
// safe for concurrent use.
type Highlighter struct {
	markers []*marker // one for each set of options among the archives
}

// A marker has what a query matched in the archives that have some options.
type marker struct {
	options   *tokenize.Options
	canonical map[string]string // the same, once they were compared
	mu        sync.Mutex        // automata learn as they go
	fields    map[string]*marks
}

// marks are what to highlight in one field. Patterns and phrases are keyed by their meaning.
type marks struct {
	terms    map[string]bool
	patterns map[string][]*fst.Automaton
	phrases  map[string]*markedPhrase
}

// A markedPhrase has the terms of a phrase, and a matcher for them that has no tracks.
type markedPhrase struct {
	terms   []string
	matcher sloppyMatcher
}

// NewHighlighter returns the highlighter of a request's query.
func NewHighlighter(ctx context.Context, seg *segment.Segment, r *Request) (*Highlighter, error) {
	s := begin(ctx, seg, r)
	m := &marker{options: seg.Options, fields: make(map[string]*marks)}
	m.add(s.prepare(r, false))
	if err := s.end(r); err != nil {
		return nil, err
	}
	return &Highlighter{markers: []*marker{m}}, nil
}

// JoinHighlighters makes h, which may be zero, also find what other does, which was made for
// the same query on another archive. h may not be in use, and other is used up.
func JoinHighlighters(h, other *Highlighter) {
	for _, m := range other.markers {
		i := slices.IndexFunc(h.markers, m.sharesOptions)
		if i < 0 {
			h.markers = append(h.markers, m)
			continue
		}
		for name, theirs := range m.fields {
			ours := h.markers[i].marks(name)
			maps.Copy(ours.terms, theirs.terms)
			maps.Copy(ours.patterns, theirs.patterns)
			maps.Copy(ours.phrases, theirs.phrases)
		}
	}
}

func (h *marker) sharesOptions(other *marker) bool {
	for _, m := range []*marker{h, other} {
		if m.canonical == nil {
			m.canonical = m.options.Map()
		}
	}
	return maps.Equal(h.canonical, other.canonical)
}

func (h *marker) marks(field string) *marks {
	if h.fields[field] == nil {
		h.fields[field] = &marks{map[string]bool{}, map[string][]*fst.Automaton{}, map[string]*markedPhrase{}}
	}
	return h.fields[field]
}

// add notes what makes a node match. What excludes or demotes a row is left out.
func (h *marker) add(n node) {
	switch n := n.(type) {
	case *term:
		h.marks(n.field.Name).terms[n.text] = true
	case *boolean:
		for _, c := range n.clauses {
			h.add(c.node)
		}
	case *fuzzy:
		for _, t := range n.expansions {
			h.add(t)
		}
	case *demotion:
		h.add(n.node)
	case *constant:
		if n.field != nil {
			m := h.marks(n.field.Name)
			m.patterns[n.text] = n.automata
			for _, stem := range n.stems {
				m.terms[stem.term] = true
			}
		}
	case *phrase:
		var p markedPhrase
		p.matcher = sloppyMatcher{words: slices.Clone(n.words), slop: n.slop, ordinal: n.field.Step > 0}
		for i, w := range n.words {
			p.terms, p.matcher.words[i].term = append(p.terms, w.text), nil
		}
		h.marks(n.field.Name).phrases[fmt.Sprintf("%s~%d", n.text, n.slop)] = &p
	}
}

// Spans returns, in order, the bytes of a field's value that the query matched. The words
// of a phrase count only where they stand together.
func (h *Highlighter) Spans(field, text string) (spans []highlight.Span) {
	for _, m := range h.markers {
		spans = append(spans, m.spans(field, text)...)
	}
	slices.SortFunc(spans, func(a, b highlight.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return slices.Compact(spans)
}

func (h *marker) spans(field, text string) []highlight.Span {
	i, err := h.options.Field(field)
	if err != nil {
		return nil
	}
	m := h.fields[h.options.Fields[i].Name]
	if m == nil {
		return nil
	}
	if len(m.patterns) > 0 {
		h.mu.Lock()
		defer h.mu.Unlock()
	}
	return m.find(h.options.Fields[i].Analyzer, text)
}

func (m *marks) find(analyzer *tokenize.Analyzer, text string) []highlight.Span {
	var candidates []highlight.Span
	var marked []bool                         // for each candidate
	spots := make(map[string][]postings.Spot) // of the phrases' terms; a spot's owner is its candidate
	for _, p := range m.phrases {
		for _, term := range p.terms {
			spots[term] = nil
		}
	}
	automata := slices.Concat(slices.Collect(maps.Values(m.patterns))...)
	for t := range analyzer.TokensSeq(text) {
		if t.Dropped != tokenize.Kept {
			continue
		}
		alone := m.terms[t.Term] || accepts(automata, t.Term)
		earlier, inPhrase := spots[t.Term]
		if inPhrase {
			spots[t.Term] = append(earlier, postings.Spot(len(candidates))<<32|postings.Spot(t.Position))
		}
		if alone || inPhrase {
			candidates, marked = append(candidates, highlight.Span{Start: t.Start, End: t.End}), append(marked, alone)
		}
	}
	for _, p := range m.phrases {
		p.mark(spots, marked)
	}
	spans := candidates[:0]
	for i, span := range candidates {
		if marked[i] {
			spans = append(spans, span)
		}
	}
	return spans
}

func (p *markedPhrase) mark(spots map[string][]postings.Spot, marked []bool) {
	m := p.matcher
	for _, term := range p.terms {
		m.tracks = append(m.tracks, track{spots: spots[term]})
	}
	m.count(func() {
		for _, t := range m.tracks {
			marked[t.spots[t.pick]>>32] = true
		}
	})
}
