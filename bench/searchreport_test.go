package main

import (
	"strings"
	"testing"
)

func TestRatiosAreToTheBetterPeerOfEachCell(t *testing.T) {
	timed := func(name string, tarnNanos, luceneNanos, tantivyNanos int64) *cell {
		return &cell{name: name, mode: 10, figures: map[*engine]*figure{
			tarn: {Nanos: []int64{tarnNanos}}, lucene: {Nanos: []int64{luceneNanos}}, tantivy: {Nanos: []int64{tantivyNanos}},
		}}
	}
	var got strings.Builder
	printSummary(&got, tarn, libraries, []*cell{timed("a", 100, 800, 5000), timed("b", 100, 900, 200)})
	if want := "**Tarn: geometric mean 4.00x.** Worst: 2.00x (10, b); 8.00x (10, a).\n\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
