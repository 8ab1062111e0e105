package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
)

// An inspection is what "tarn inspect" says of an archive. Of a folder it gives
// the totals and the shards, in place of the fields and sections.
type inspection struct {
	extent
	Options  map[string]string  `json:"options"`
	Stored   []string           `json:"stored"`
	Fields   []inspectedField   `json:"fields,omitempty"`
	Sections []inspectedSection `json:"sections,omitempty"`
	Shards   []inspectedShard   `json:"shards,omitempty"`
}

type inspectedShard struct {
	Name string `json:"name"`
	extent
}

type extent struct {
	Rows       int64  `json:"rows"`
	FirstRowID *int64 `json:"first_row_id,omitempty"`
	LastRowID  *int64 `json:"last_row_id,omitempty"`
	Bytes      int64  `json:"bytes"`
	Foreign    bool   `json:"foreign,omitempty"` // Bytes are then those after conversion
}

func (e *extent) add(info engine.Info) {
	e.Rows, e.Bytes, e.Foreign = e.Rows+info.Rows, e.Bytes+info.Bytes, e.Foreign || info.Foreign
	if info.Rows > 0 && (e.FirstRowID == nil || info.FirstRowID < *e.FirstRowID) {
		e.FirstRowID = &info.FirstRowID
	}
	if info.Rows > 0 && (e.LastRowID == nil || info.LastRowID > *e.LastRowID) {
		e.LastRowID = &info.LastRowID
	}
}

type inspectedField struct {
	Name      string      `json:"name"`
	Terms     int64       `json:"terms"`
	Tokens    int64       `json:"tokens"`
	Commonest []termCount `json:"commonest"`
}

type termCount struct {
	Term string `json:"term"`
	Rows int64  `json:"rows"`
}

type inspectedSection struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

func (found *inspection) print(c *console.Console) {
	rows := humanize.Comma(found.Rows)
	if found.Rows > 0 {
		rows += fmt.Sprintf(", with ids from %d to %d", *found.FirstRowID, *found.LastRowID)
	}
	size := console.Size(found.Bytes)
	if found.Foreign {
		size += ", once converted from the format of Paimon's native engine"
	}
	var options []string
	for _, key := range slices.Sorted(maps.Keys(found.Options)) {
		options = append(options, key+"="+found.Options[key])
	}
	line := func(label, value string) []string {
		return []string{c.Stdout.Paint(console.Bold, label), console.Clean(value)}
	}
	c.Table("ll", nil, [][]string{
		line("rows", rows),
		line("size", size),
		line("options", strings.TrimSpace(strings.Join(options, " ")+" (the rest are defaults)")),
		line("stored", cmp.Or(strings.Join(found.Stored, ", "), "nothing")),
	})
	if found.Shards != nil {
		found.printShards(c)
	} else {
		found.printContents(c)
	}
}

func (found *inspection) printShards(c *console.Console) {
	var shards [][]string
	for _, shard := range found.Shards {
		ids := ""
		if shard.Rows > 0 {
			ids = fmt.Sprintf("%d to %d", *shard.FirstRowID, *shard.LastRowID)
		}
		shards = append(shards, []string{console.Clean(shard.Name), humanize.Comma(shard.Rows), ids, humanize.Comma(shard.Bytes)})
	}
	fmt.Fprintln(c.Out)
	c.Table("lrrr", []string{"shard", "rows", "ids", "bytes"}, shards)
}

func (found *inspection) printContents(c *console.Console) {
	var fields, sections, terms [][]string
	for _, field := range found.Fields {
		name := console.Clean(field.Name)
		fields = append(fields, []string{name, humanize.Comma(field.Terms), humanize.Comma(field.Tokens)})
		for _, term := range field.Commonest {
			terms = append(terms, []string{name, showTerm(term.Term), humanize.Comma(term.Rows)})
		}
	}
	for _, section := range found.Sections {
		share := fmt.Sprintf("%.1f%%", 100*float64(section.Bytes)/float64(found.Bytes))
		sections = append(sections, []string{console.Clean(section.Name), humanize.Comma(section.Bytes), share})
	}
	fmt.Fprintln(c.Out)
	c.Table("lrr", []string{"field", "terms", "tokens"}, fields)
	fmt.Fprintln(c.Out)
	c.Table("lrr", []string{"section", "bytes", "share"}, sections)
	if len(terms) > 0 {
		fmt.Fprintln(c.Out)
		c.Table("llr", []string{"field", "commonest term", "rows"}, terms)
	}
}

// showTerm quotes a term only if it has characters that could not be seen otherwise.
func showTerm(term string) string {
	if quoted := strconv.Quote(term); len(quoted) != len(term)+2 || strings.Contains(term, " ") {
		return quoted
	}
	return term
}
