package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	absent    = "–"
	savedMark = " (saved)"
	savedNote = "Figures marked as saved come from an earlier run, so ratios to them are only a guide.\n\n"
)

func printHeading(w io.Writer, t table, data *dataset) {
	fmt.Fprintf(w, "## %s\n\n%d rows, %.1f MB of text, %s analysis.\n\n", t.name, data.Rows, float64(data.Bytes)/1e6, t.analysis.name)
}

// printTable writes Markdown that also lines up as plain text. The first columns are labels.
func printTable(w io.Writer, labels int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], len([]rune(text)), 3)
		}
	}
	rule := make([]string, len(widths))
	for i := range widths {
		if rule[i] = strings.Repeat("-", widths[i]); i < labels {
			widths[i] = -widths[i]
		} else {
			rule[i] = rule[i][1:] + ":"
		}
	}
	for _, row := range slices.Insert(rows, 1, rule) {
		for i, text := range row {
			fmt.Fprintf(w, "| %*s ", widths[i], text)
		}
		fmt.Fprintln(w, "|")
	}
	fmt.Fprintln(w)
	if strings.Contains(fmt.Sprint(rows), savedMark) {
		fmt.Fprint(w, savedNote)
	}
}

// number keeps three digits, and all that stand before the point.
func number(x float64) string {
	decimals := 0
	for limit := 100.0; x < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func ratio(x float64) string {
	if math.IsInf(x, 0) {
		return absent
	}
	return number(x) + "x"
}

func mebibytes(bytes int64) string {
	if bytes == 0 {
		return absent
	}
	return strconv.FormatInt(bytes>>20, 10)
}

func label(e *engine, saved bool) string {
	if saved {
		return e.label + savedMark
	}
	return e.label
}

func printBuilds(w io.Writer, t table, builds map[*engine]*build) {
	bestTime, bestSize := math.Inf(1), math.Inf(1)
	for _, e := range t.peers {
		if b := builds[e]; b != nil {
			bestTime, bestSize = min(bestTime, b.Time.Seconds()), min(bestSize, float64(b.Size))
		}
	}
	rows := [][]string{{"Build", "Seconds", "Peak MiB", "Index MB", "Speed to best peer", "Size to smallest peer"}}
	// The other subjects read the first one's index.
	for _, e := range t.engines()[:len(t.peers)+1] {
		b := builds[e]
		if b == nil {
			continue
		}
		row := []string{label(e, b.saved), number(b.Time.Seconds()), mebibytes(b.Peak), fmt.Sprintf("%.2f", float64(b.Size)/1e6), "", ""}
		if e == t.subjects[0] && !math.IsInf(bestTime, 0) {
			row[4], row[5] = ratio(bestTime/b.Time.Seconds()), fmt.Sprintf("%.1f%%", 100*float64(b.Size)/bestSize)
		}
		rows = append(rows, row)
	}
	printTable(w, 1, rows)
}
