package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/parallel"
)

const (
	snippetWidth = 200 // characters: two or three lines
	// rowsAtOnce is how many stored rows are fetched together: enough to share
	// rounds of reads, few enough that a huge --limit needs little memory.
	rowsAtOnce = 256
)

// A shownHit is a hit with all that is printed of it.
type shownHit struct {
	RowID       int64               `json:"row_id"`
	Score       float32             `json:"score"`
	Row         engine.Row          `json:"row"`
	Snippets    map[string]string   `json:"snippets,omitempty"`
	Explanation *engine.Explanation `json:"explanation,omitempty"`
}

type hitPrinter struct {
	*answer
	stored, indexed []string
	highlighter     spanFinder
}

func (a *answer) printHits(ctx context.Context, hits []engine.Hit) (err error) {
	p := hitPrinter{answer: a, stored: slices.Clone(a.index.Stored()), indexed: a.index.Fields()}
	if len(hits) > 0 && (a.snippets || !a.asJSON) {
		if p.highlighter, err = a.index.SpanFinder(ctx, a.query); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(hits, rowsAtOnce) {
		rows, err := p.fetchRows(ctx, batch)
		if err != nil {
			return err
		}
		snippets, err := p.findSnippets(ctx, rows)
		if err != nil {
			return err
		}
		for i, hit := range batch {
			shown := shownHit{RowID: hit.RowID, Score: hit.Score, Row: rows[i]}
			if a.explain {
				if shown.Explanation, err = a.index.Explain(ctx, a.query, hit.RowID); err != nil {
					return err
				}
			}
			if err := p.print(shown, snippets[i]); err != nil {
				return err
			}
		}
		if err := a.Out.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (p *hitPrinter) fetchRows(ctx context.Context, hits []engine.Hit) ([]engine.Row, error) {
	rows, err := p.index.RowsOf(ctx, hits)
	for _, field := range slices.Concat(rows...) { // archives may store different columns
		if !slices.Contains(p.stored, field.Name) {
			p.stored = append(p.stored, field.Name)
		}
	}
	return rows, err
}

// findSnippets gives each row a snippet for each stored column, if any are
// shown. It uses every core, since analysing long texts costs more than the search.
func (p *hitPrinter) findSnippets(ctx context.Context, rows []engine.Row) ([][]highlight.Snippet, error) {
	snippets := make([][]highlight.Snippet, len(rows))
	if p.highlighter == nil {
		return snippets, nil
	}
	return snippets, parallel.Each(ctx, len(rows), runtime.GOMAXPROCS(0), func(_ context.Context, i int) error {
		snippets[i] = p.snippetsOf(rows[i])
		return nil
	})
}

func (p *hitPrinter) snippetsOf(row engine.Row) (snippets []highlight.Snippet) {
	for _, name := range p.stored {
		snippets = append(snippets, p.snippet(row, name))
	}
	return snippets
}

func (p *hitPrinter) print(hit shownHit, snippets []highlight.Snippet) error {
	p.printed = true
	if !p.asJSON {
		p.printText(hit, snippets)
		return nil
	}
	hit.Snippets = map[string]string{}
	for i, snippet := range snippets {
		if len(snippet.Spans) > 0 {
			hit.Snippets[p.stored[i]] = snippet.HTML()
		}
	}
	return p.JSON(hit)
}

func (p *hitPrinter) printText(hit shownHit, snippets []highlight.Snippet) {
	fmt.Fprintf(p.Out, "%s  %s\n", p.Stdout.Paint(console.Bold, fmt.Sprint("row ", hit.RowID)), p.Stdout.Paint(console.Cyan, "score "+roundScore(hit.Score)))
	labelWidth := 0
	for _, name := range p.stored {
		labelWidth = max(labelWidth, console.Columns(console.Clean(name)))
	}
	for i, name := range p.stored {
		text := snippets[i].Terminal(p.Stdout.Color)
		if text == "" {
			continue
		}
		label := "  "
		if len(p.stored) > 1 {
			label += console.Pad(p.Stdout.Paint(console.Faint, name), labelWidth+2)
		}
		fmt.Fprintln(p.Out, label+p.Stdout.Wrap(text, console.Columns(label)))
	}
	p.printExplanation(hit.Explanation, 1)
	if len(p.stored) > 0 || p.explain {
		fmt.Fprintln(p.Out)
	}
}

func (p *hitPrinter) printExplanation(e *engine.Explanation, depth int) {
	if e == nil {
		return
	}
	fmt.Fprintf(p.Out, "%s%s %s\n", strings.Repeat("  ", depth), p.Stdout.Paint(console.Cyan, roundScore(e.Score)), console.Clean(e.Description))
	for _, part := range e.Parts {
		p.printExplanation(part, depth+1)
	}
}

func roundScore(score float32) string { return fmt.Sprintf("%#.5g", score) }

// snippet returns the best part of a column, with a list's values side by side.
func (p *hitPrinter) snippet(row engine.Row, name string) highlight.Snippet {
	const between = ", "
	var values []string
	var spans []highlight.Span
	offset := 0
	for _, field := range row {
		if field.Name != name {
			continue
		}
		if slices.Contains(p.indexed, name) {
			for _, span := range p.highlighter(name, field.Text) {
				spans = append(spans, highlight.Span{Start: offset + span.Start, End: offset + span.End})
			}
		}
		values = append(values, field.Text)
		offset += len(field.Text) + len(between)
	}
	return highlight.Best(strings.Join(values, between), spans, snippetWidth)
}
