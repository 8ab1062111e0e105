package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tarn/tarn/bench/protocol"
)

const (
	scoreTolerance     = 1e-4 // relative: engines add in different orders, and Lucene rearranges BM25
	scoreFloor         = 1e-5 // absolute: in float32, the idf of a word that is in every row has only one good digit
	shownDisagreements = 8
)

// A disagreement lists the searches that two engines answered differently.
type disagreement struct{ searches []string }

func (d *disagreement) Error() string {
	return fmt.Sprintf("THE ENGINES DISAGREE on %d searches:\n\t%s", len(d.searches),
		strings.Join(d.searches[:min(len(d.searches), shownDisagreements)], "\n\t"))
}

// checkAnswers compares each engine's answers with those of the first that has any.
func checkAnswers(w io.Writer, t table, cells []*cell) error {
	var d disagreement
	compared := 0
	for _, c := range cells {
		var first *engine
		for _, e := range t.engines() {
			switch {
			case c.figures[e] == nil:
			case first == nil:
				first = e
			default:
				compared += len(c.search.Queries)
				d.compare(t.analysis, c, first, e)
				if first.ownScores() {
					first = e
				}
			}
		}
	}
	if len(d.searches) > 0 {
		fmt.Fprintf(w, "**The engines disagree in %d of %d comparisons, so these figures do not stand.**\n\n", len(d.searches), compared)
		return &d
	}
	if compared > 0 {
		fmt.Fprintf(w, "The answers agree in all %d comparisons.\n\n", compared)
	}
	return nil
}

func (d *disagreement) compare(a *analysis, c *cell, x, y *engine) {
	sameLengths := !a.uncounted || x.program.takesOptions == y.program.takesOptions
	sameScores := sameLengths && !c.class.ownScores && !x.ownScores() && !y.ownScores()
	for i, q := range c.search.Queries {
		if p, r := c.figures[x].Answers[i], c.figures[y].Answers[i]; !agree(p, r, sameScores) {
			d.searches = append(d.searches, fmt.Sprintf("%s, %s, %s: %s %+v, %s %+v", c.mode, c.name, q, x.label, p, y.label, r))
		}
	}
}

func agree(a, b protocol.Answer, sameScores bool) bool {
	near := func(x, y float32) bool {
		return math.Abs(float64(x-y)) <= max(scoreTolerance*float64(max(x, y)), scoreFloor)
	}
	return a.Hits == b.Hits && (!sameScores || near(a.First, b.First) && near(a.Last, b.Last))
}
