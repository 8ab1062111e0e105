package bm25

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
)

// An Explanation says how a score came about. If it has parts, they add up to it.
type Explanation struct {
	Score       float32        `json:"score"`
	Description string         `json:"description"`
	Parts       []*Explanation `json:"parts,omitempty"`
}

// String returns a line for each score, with its parts indented below it.
func (e *Explanation) String() string {
	var out strings.Builder
	e.write(&out, "")
	return strings.TrimSuffix(out.String(), "\n")
}

func (e *Explanation) write(out *strings.Builder, indent string) {
	fmt.Fprintf(out, "%s%.4f  %s\n", indent, e.Score, e.Description)
	for _, part := range e.Parts {
		part.write(out, indent+"  ")
	}
}

// Explain explains a row's score. It returns nil if the row does not match.
func Explain(ctx context.Context, seg *segment.Segment, r *Request, id int64) (*Explanation, error) {
	s := begin(ctx, seg, r)
	var e *Explanation
	if root := s.prepare(r, true); root != nil {
		s.openLists()
		if doc, ok := s.Doc(&s.fetcher, id); ok {
			e = s.explain(root, int(doc>>16), []uint16{uint16(doc)})
		}
	}
	if err := s.end(r); err != nil {
		return nil, err
	}
	return e, nil
}

// explain explains a node's score for the one document in doc.
func (s *search) explain(n node, key int, doc []uint16) *Explanation {
	score, hits := make([]uint32, 1), make([]postings.Hit, 1)
	if len(n.probe(key, doc, score, hits)) == 0 {
		return nil
	}
	e := &Explanation{Score: math.Float32frombits(score[0])}
	switch n := n.(type) {
	case *term:
		c := n.list.At(key)
		if c == nil {
			return nil
		}
		e.Description = fmt.Sprintf("%s:%q, in %d of %d rows: %s", n.field.Name, n.text, n.holders, n.field.rows,
			n.field.describe(n.weight, c.Frequency(hits[0]), key, doc[0]))
	case *phrase:
		b := s.batches.take()
		b.Load(key, doc)
		for _, frequency := range n.align(b) {
			e.Description = fmt.Sprintf("%s:%q as a phrase with slop %d: %s", n.field.Name, n.text, n.slop,
				n.field.describe(n.weight, frequency, key, doc[0]))
		}
		s.batches.giveBack()
	case *boolean:
		e.Description = "sum of"
		for _, c := range n.clauses {
			if part := s.explain(c.node, key, doc); part != nil {
				e.Parts = append(e.Parts, part)
			}
		}
	case *fuzzy:
		e.Description = fmt.Sprintf("the best of the %d terms near %q", len(n.expansions), n.text)
		for _, t := range n.expansions {
			if part := s.explain(t, key, doc); part != nil && part.Score == e.Score {
				e.Parts = []*Explanation{part}
			}
		}
	case *constant:
		if e.Description = "every row"; n.field != nil {
			e.Description = fmt.Sprintf("%s has a word that fits the %s", n.field.Name, n.text)
		}
	case *demotion:
		positive := s.explain(n.node, key, doc)
		if positive == nil || positive.Score == e.Score {
			return positive
		}
		loss := &Explanation{Score: e.Score - positive.Score, Description: fmt.Sprintf("times %g, since the negative query matches", n.factor)}
		e.Description, e.Parts = "sum of", []*Explanation{positive, loss}
	}
	return e
}

func (f *field) describe(weight float32, frequency uint32, key int, doc uint16) string {
	norm := f.normsOf(key)[doc]
	return fmt.Sprintf("weight %.4f × %.4f, for frequency %d at length %d (average %.1f)",
		weight, f.scale.Saturation(frequency, norm), frequency, postings.Length(norm), f.average)
}
