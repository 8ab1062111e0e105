package main

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"math"
	"math/rand/v2"

	"github.com/tarn/tarn/bench/protocol"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// A cell is one list of searches, and each engine's figures for it.
type cell struct {
	name     string
	mode     mode
	class    class
	search   protocol.Search // with the queries as Paimon's JSON
	analysed []json.RawMessage
	figures  map[*engine]*figure
}

// request returns the cell's searches as an engine takes them, or nil if it does not.
func (c *cell) request(e *engine) *protocol.Search {
	if c.class.without == e.program || c.mode == counting && e.program.cannotCount {
		return nil
	}
	search := c.search
	search.Workers = e.cores
	if !e.program.takesOptions {
		search.Queries = c.analysed
	}
	return &search
}

// checkedQueries is how many of each class a check runs.
const checkedQueries = 30

// cells returns the cells of a table that the flags choose and that have queries.
func (s *driver) cells(t table, data *dataset) ([]*cell, error) {
	source, err := newQuerySource(data, t.analysis, s.datasets.webQueries(t.data), s.seed)
	if err != nil {
		return nil, err
	}
	most := cmp.Or(t.queries, math.MaxInt)
	if s.check {
		most = min(most, checkedQueries)
	}
	var classes []cell
	for _, class := range t.classes {
		c, err := source.cell(class, most)
		if err != nil {
			return nil, err
		}
		if len(c.analysed) > 0 {
			classes = append(classes, c)
		}
	}
	var cells []*cell
	for _, m := range t.modes {
		filtered, err := withFilters(classes, t.filters, data)
		if err != nil {
			return nil, err
		}
		for _, c := range filtered {
			c.mode, c.search.Limit, c.figures = m, int(m), map[*engine]*figure{}
			if m == everyMatch {
				c.search.Limit = data.Rows
			}
			if s.modes.has(m.String()) && s.class.MatchString(c.name) {
				cells = append(cells, &c)
			}
		}
	}
	return cells, nil
}

func withFilters(classes []cell, filters []filter, data *dataset) ([]cell, error) {
	if len(filters) == 0 {
		return classes, nil
	}
	var cells []cell
	for _, f := range filters {
		path, err := f.file(data)
		if err != nil {
			return nil, err
		}
		for _, c := range classes {
			c.name, c.search.Filter = f.String()+", "+c.name, path
			if f.deletes {
				c.search.DeletedOf = data.Rows
			}
			cells = append(cells, c)
		}
	}
	return cells, nil
}

// A querySource makes the queries of any class for one dataset, the same ones for the same seed.
type querySource struct {
	seed         uint64
	rows         []string
	web          map[string][]string
	words, terms *tokenize.Analyzer
}

// drawsPerQuery bounds the search for rows that have what a class needs.
const drawsPerQuery = 50

func newQuerySource(data *dataset, a *analysis, web map[string][]string, seed uint64) (source *querySource, err error) {
	source = &querySource{seed: seed, web: web}
	if source.words, err = newAnalyzer(a.words); err != nil {
		return nil, err
	}
	if source.terms, err = newAnalyzer(a.options); err != nil {
		return nil, err
	}
	source.rows, err = data.sampledRows()
	return source, err
}

func (s *querySource) cell(class class, most int) (cell, error) {
	c := cell{name: class.name, class: class}
	if class.draw != nil {
		most = min(most, cmp.Or(class.size, drawnQueries))
	}
	for q := range s.candidates(class, most) {
		translator := translator{analyzer: s.terms}
		node := translator.node(q)
		if translator.unfit {
			continue
		}
		text, err := q.MarshalJSON()
		if err != nil {
			return c, err
		}
		analysed, err := json.Marshal(node)
		if err != nil {
			return c, err
		}
		c.search.Queries, c.analysed = append(c.search.Queries, text), append(c.analysed, analysed)
		if len(c.analysed) == most {
			break
		}
	}
	return c, nil
}

func (s *querySource) candidates(class class, wanted int) func(yield func(query.Query) bool) {
	return func(yield func(query.Query) bool) {
		if class.draw == nil {
			for _, text := range s.web[class.webTag] {
				if !yield(class.fromWeb(text)) {
					return
				}
			}
			return
		}
		random := rand.New(rand.NewPCG(s.seed, uint64(crc32.ChecksumIEEE([]byte(class.name)))))
		for range drawsPerQuery * wanted {
			row := newRow(s.rows[random.IntN(len(s.rows))], s.words, random)
			if q := class.draw(row); !row.lacking && !yield(q) {
				return
			}
		}
	}
}
