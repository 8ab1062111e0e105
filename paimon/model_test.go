package paimon

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/vector"
)

// A modelRow's text says whether its vector's first element is even.
type modelRow struct {
	Content string    `parquet:"content"`
	DT      string    `parquet:"dt"`
	Emb     []float32 `parquet:"emb,list"`
}

// A model makes random changes to a table, and keeps what its rows should be.
type model struct {
	*fixture
	random *rand.Rand
	parts  []*modelPart
}

// A modelPart is the files that share some rows.
type modelPart struct {
	first   int64
	rows    []modelRow
	deleted []uint32
	files   []record
}

func (m *model) draw(dt string, n int) (rows []modelRow) {
	for range n {
		x := m.random.IntN(20)
		rows = append(rows, modelRow{[]string{"even", "odd"}[x%2], dt, []float32{float32(x), 1}})
	}
	return rows
}

func (m *model) change(t *testing.T) {
	at, action := m.random.IntN(max(1, len(m.parts))), m.random.IntN(9)
	if action < 2 || len(m.parts) < 2 {
		p := &modelPart{first: m.NextRowID, rows: m.draw([]string{"a", "a", "b"}[m.random.IntN(3)], 1+m.random.IntN(5))}
		p.files = []record{tabletest.AddFile(m.Table, p.rows[0].DT, p.rows, record{"_WRITE_COLS": []string{"content", "dt", "emb"}})}
		m.parts = append(m.parts, p)
		m.Commit(p.files)
		return
	}
	p, before := m.parts[at], m.parts[max(0, at-1)]
	switch dt := p.rows[0].DT; {
	case action == 2:
		p.rows = m.draw(dt, len(p.rows))
		p.files = append(p.files, tabletest.AddFile(m.Table, dt, p.rows, record{"_FIRST_ROW_ID": p.first, "_WRITE_COLS": []string{"content", "emb"}}))
		m.Commit(p.files[len(p.files)-1:])
	case action == 3 && p.deleted == nil:
		p.deleted = []uint32{uint32(m.random.IntN(len(p.rows)))}
		m.DeleteRows(p.files[0], at%2 == 0, p.deleted...)
	case action < 6 && before != p && before.rows[0].DT == dt && before.first+int64(len(before.rows)) == p.first && len(before.deleted)+len(p.deleted) == 0:
		before.rows = append(before.rows, p.rows...)
		before.files = []record{tabletest.Compact(m.Table, dt, before.rows, slices.Concat(before.files, p.files)...)}
		m.parts = slices.Delete(m.parts, at, at+1)
	case action == 6 && at == 0:
		for i, file := range p.files {
			p.files[i] = tabletest.Removal(file)
		}
		m.Commit(p.files)
		m.parts = m.parts[1:]
	case action == 6:
		m.Expire()
	default:
		m.indexColumn(t, "content", []scalarindex.Kind{FullText, scalarindex.BTree}[m.random.IntN(2)])
		_, _ = m.indexVectors(vector.Flat, nil) // which is refused if every row is deleted
	}
}

func (m *model) rows(dt string) map[int64]modelRow {
	rows := map[int64]modelRow{}
	for _, p := range m.parts {
		for i, row := range p.rows {
			if (dt == "" || dt == row.DT) && !slices.Contains(p.deleted, uint32(i)) {
				rows[p.first+int64(i)] = row
			}
		}
	}
	return rows
}

// wantRows asks for the rows with even vectors in every way.
func wantRows(t *testing.T, table *Table, rows map[int64]modelRow) {
	t.Helper()
	all := slices.Sorted(maps.Keys(rows))
	even := slices.DeleteFunc(slices.Clone(all), func(id int64) bool { return rows[id].Content != "even" })
	nearest := func(ids []int64) string {
		return fmt.Sprint(slices.SortedStableFunc(slices.Values(ids), func(a, b int64) int { return int(rows[a].Emb[0] - rows[b].Emb[0]) }))
	}
	loading, cancel := context.WithCancel(ctx)
	words, vectors := must(table.Text(loading, TextOptions{Column: "content", Mode: Full})), must(table.Vector(loading, VectorOptions{Mode: Full}))
	cancel() // which must not outlast the loading
	wantEqual(t, slices.Sorted(slices.Values(find(words, "even"))), fmt.Sprint(even))
	search := func(opts vector.SearchOptions) (ids []int64) {
		opts.Limit = 1000
		for _, hit := range must(vectors.Search(ctx, []float32{0, 1}, opts)) {
			ids = append(ids, hit.RowID)
		}
		return ids
	}
	for _, where := range []scalar.Predicate{scalar.Equal("content", "even"), scalar.Not(scalar.Match("content", "odd"))} {
		wantEqual(t, search(vector.SearchOptions{PreFilter: must(table.Where(ctx, where, nil))}), nearest(even))
		wantEqual(t, scannedIDs(t, ScanOptions{}, planLines(t, table, PlanOptions{Where: where})...), fmt.Sprint(even))
	}
	wantEqual(t, search(vector.SearchOptions{}), nearest(all))

	// The mode fast leaves the same rows out of a search and a filter, if it trusts every file.
	if files := table.indexFiles(words.column, FullText); len(files) > 0 && len(must(table.divide(ctx, words.column, files)).unproven) == 0 {
		fast := slices.Sorted(slices.Values(find(must(table.Text(ctx, TextOptions{Mode: Fast})), "even")))
		wantEqual(t, scannedIDs(t, ScanOptions{}, planLines(t, table, PlanOptions{Where: scalar.Match("content", "even"), Mode: Fast})...), fmt.Sprint(fast))
	}
}

func TestEverySearchFollowsEveryChange(t *testing.T) {
	for seed := range uint64(map[bool]int{false: 2, true: 100}[faulttest.Stress]) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{fixture: vectorFixture(t), random: rand.New(rand.NewPCG(seed, 12))}
			m.Fields, m.Options[optionRowsPerShard] = append(m.Fields, record{"id": 1, "name": "content", "type": "STRING"}), "8"
			m.WriteSchema()
			m.NextRowID = int64(seed%2) * (1<<32 - 9) // where a bitmap starts its second part
			faulttest.NoLeaks(t, m.Dir)
			var tagged map[int64]modelRow
			for step := 0; step < 20 && !t.Failed(); step++ {
				m.change(t)
				opts, dt := OpenOptions{}, []string{"", "", "a"}[step%3]
				if dt != "" {
					opts.Partitions = []map[string]string{{"dt": dt}}
				}
				wantRows(t, must(Open(ctx, m.Dir, opts)), m.rows(dt))
				if _, id := m.Latest(); step == 12 {
					m.Write("tag/tag-v", m.Read(fmt.Sprint("snapshot/snapshot-", id)))
					tagged = m.rows("")
				}
			}
			wantRows(t, must(Open(ctx, m.Dir, OpenOptions{Tag: "v"})), tagged)
		})
	}
}
