package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tarn/tarn/bench/protocol"
)

const worstCells = 3

// speedUp returns the best peer's mean over an engine's: infinite if no peer has figures.
func (c *cell) speedUp(e *engine, peers []*engine) float64 {
	best := math.Inf(1)
	for _, peer := range peers {
		if f := c.figures[peer]; f != nil {
			best = min(best, f.mean())
		}
	}
	return best / c.figures[e].mean()
}

func (f *figure) String() string { return number(f.mean()/1e3) + " / " + number(f.p99()/1e3) }

// A column of a table of searches shows something about one engine's figures.
type column struct {
	title  string
	engine *engine
	text   func(*cell, *figure) string
}

func (t table) columns(e *engine, cells []*cell) []column {
	i := slices.IndexFunc(cells, func(c *cell) bool { return c.figures[e] != nil })
	if i < 0 {
		return nil
	}
	first := cells[i].figures[e]
	columns := []column{{label(e, first.saved), e, func(_ *cell, f *figure) string {
		if e.cores > 0 {
			return number(f.mean() / 1e3)
		}
		return f.String()
	}}}
	if slices.Contains(t.subjects, e) {
		columns = append(columns, column{"ratio", e, func(c *cell, _ *figure) string { return ratio(c.speedUp(e, t.peers)) }})
	}
	if e == tarn {
		for _, name := range []string{protocol.Allocations, protocol.AllocatedBytes} {
			columns = append(columns, column{name, e, func(_ *cell, f *figure) string { return number(f.Counters[name]) }})
		}
	}
	return columns
}

func printSearches(w io.Writer, t table, cells []*cell) {
	if len(cells) == 0 {
		return
	}
	if t.subjects[0].reads.Cold {
		printCold(w, t, cells)
	} else {
		printWarm(w, t, cells)
	}
	for _, e := range t.subjects {
		printSummary(w, e, t.peers, cells)
	}
}

// printCold gives each engine a row of its own, to make room for what it read.
func printCold(w io.Writer, t table, cells []*cell) {
	counters := []string{protocol.Rounds, protocol.Requests, protocol.KilobytesRead}
	if t.subjects[0].reads.Shards > 0 {
		counters = counters[1:] // rounds in different shards need not wait for each other
	}
	rows := [][]string{slices.Concat([]string{"Class", "Engine", "Queries", "Time", "ratio"}, counters, []string{"Peak MiB"})}
	for _, c := range cells {
		for _, e := range t.engines() {
			f := c.figures[e]
			if f == nil {
				continue
			}
			row := []string{c.name, label(e, f.saved), strconv.Itoa(len(f.Nanos)), f.String(), ratio(c.speedUp(e, t.peers))}
			for _, name := range counters {
				row = append(row, number(f.Counters[name]))
			}
			rows = append(rows, append(row, mebibytes(f.Peak)))
		}
	}
	fmt.Fprintf(w, "Microseconds to open, find the top %s and close, as mean / 99th percentile, with %v added to each read.\n\n",
		t.modes[0], time.Duration(t.subjects[0].reads.DelayNanos))
	printTable(w, 2, rows)
}

func printWarm(w io.Writer, t table, cells []*cell) {
	var columns []column
	for _, e := range t.engines() {
		columns = append(columns, t.columns(e, cells)...)
	}
	rows := [][]string{{"Mode", "Class", "Queries"}}
	for _, column := range columns {
		rows[0] = append(rows[0], column.title)
	}
	for _, c := range cells {
		row := []string{c.mode.String(), c.name, strconv.Itoa(len(c.search.Queries))}
		for _, column := range columns {
			text := absent
			if f := c.figures[column.engine]; f != nil {
				text = column.text(c, f)
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	if t.subjects[0].cores > 0 {
		fmt.Fprint(w, "Microseconds that pass for each search, with a thread searching on each core.\n\n")
	} else {
		fmt.Fprint(w, "Microseconds, as mean / 99th percentile. A ratio is the best peer's mean over that on its left.\n\n")
	}
	printTable(w, 2, rows)
}

// printSummary gives the geometric mean of an engine's ratios, and the worst of them.
func printSummary(w io.Writer, e *engine, peers []*engine, cells []*cell) {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool {
		return c.figures[e] == nil || math.IsInf(c.speedUp(e, peers), 0)
	})
	if len(cells) == 0 {
		return
	}
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.speedUp(e, peers), b.speedUp(e, peers)) })
	var logs float64
	var worst []string
	for i, c := range cells {
		logs += math.Log(c.speedUp(e, peers))
		if i < worstCells {
			worst = append(worst, fmt.Sprintf("%s (%s, %s)", ratio(c.speedUp(e, peers)), c.mode, c.name))
		}
	}
	fmt.Fprintf(w, "**%s: geometric mean %s.** Worst: %s.\n\n", e.label, ratio(math.Exp(logs/float64(len(cells)))), strings.Join(worst, "; "))
}
