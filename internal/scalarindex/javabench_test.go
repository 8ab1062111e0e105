//go:build peers

package scalarindex_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/scalar"
)

// A contest is one column of random values, of which Tarn and Java each build and search their own index.
type contest struct {
	kind           scalar.Kind
	typ            string
	rows, distinct int
	points         int // look-ups in a round

	java func(words ...any) string
	key  func(rank int) any
	path string
}

func BenchmarkBesideJava(b *testing.B) {
	for _, c := range []contest{
		{kind: scalar.BTree, typ: "INT", rows: 10_000_000, distinct: 10_000_000, points: 20_000},
		{kind: scalar.BTree, typ: "STRING", rows: 2_000_000, distinct: 2_000_000, points: 20_000},
		{kind: scalar.Bitmap, typ: "INT", rows: 10_000_000, distinct: 1000, points: 1000},
		{kind: scalar.Bitmap, typ: "STRING", rows: 2_000_000, distinct: 1000, points: 1000},
		{kind: scalar.RangeBitmap, typ: "INT", rows: 10_000_000, distinct: 100_000, points: 20},
		{kind: scalar.RangeBitmap, typ: "STRING", rows: 2_000_000, distinct: 100_000, points: 40},
	} {
		b.Run(string(c.kind)+"/"+c.typ, c.run)
	}
}

// addresses returns sorted web addresses, in which a few hosts are common.
func addresses(n int) []string {
	r := rand.New(rand.NewPCG(3, 4))
	word := func() string {
		letters := make([]byte, 5+r.IntN(5))
		for i := range letters {
			letters[i] = 'a' + byte(min(r.IntN(26), r.IntN(26)))
		}
		return string(letters)
	}
	hosts, all := make([]string, 1000), make([]string, n)
	for i := range hosts {
		hosts[i] = word()
	}
	zipf := rand.NewZipf(r, 1.1, 1, uint64(len(hosts)-1))
	for i := range all {
		all[i] = "https://" + hosts[zipf.Uint64()] + ".org/" + word() + "/" + word()
	}
	slices.Sort(all)
	return all
}

func (c *contest) run(b *testing.B) {
	c.java, c.key = startJava(b), func(rank int) any { return rank }
	c.path = filepath.Join(cmp.Or(os.Getenv("TARN_BENCH_FILES"), b.TempDir()), string(c.kind)+"-"+c.typ)
	if c.typ == "STRING" {
		keys := addresses(c.distinct)
		c.key = func(rank int) any { return strings.Clone(keys[rank]) } // side by side in memory, as Java gets them
	}
	c.java("format", c.kind, c.typ, c.rows)
	b.Run("build", c.build)
	if _, err := os.Stat(c.path + "-java"); err != nil {
		c.build(b)
	}
	c.java("open", c.path+"-java")

	r := rand.New(rand.NewPCG(5, 6))
	point := func() []any { return []any{c.key(r.IntN(c.distinct))} }
	span := func(width int) func() []any {
		return func() []any {
			first := r.IntN(c.distinct - width)
			return []any{c.key(first), c.key(first + width - 1)}
		}
	}
	b.Run("point", c.search("warm", "=", c.points, point))
	b.Run("in-20", c.search("warm", "IN", c.points/20, func() (values []any) {
		for range 20 {
			values = append(values, point()...)
		}
		return values
	}))
	b.Run("range-1%", c.search("warm", "BETWEEN", 10, span(c.distinct/100)))
	b.Run("range-50%", c.search("warm", "BETWEEN", 1, span(c.distinct/2)))
	if c.typ == "STRING" && c.kind != scalar.RangeBitmap { // of which Java's takes no prefix
		b.Run("prefix", c.search("warm", "STARTS", c.points/20, func() []any {
			key := point()[0].(string)
			return []any{key[:strings.Index(key, ".org/")+len(".org/ab")]}
		}))
	}
	b.Run("cold-point", c.search("cold", "=", min(c.points/5, 200), point))
}

// race reports each side's best round, so both are warm. They must find as many rows.
func race(b *testing.B, rounds, each int, ours func() uint64, theirs func() (time.Duration, uint64)) {
	tarn, java := time.Hour, time.Hour
	for range rounds {
		start := time.Now()
		found := ours()
		tarn = min(tarn, time.Since(start))
		took, theirFound := theirs()
		if java = min(java, took); found != theirFound {
			b.Fatalf("Tarn finds %d rows, and Java %d", found, theirFound)
		}
	}
	b.ReportMetric(float64(tarn)/float64(each), "ns/op")
	b.ReportMetric(float64(java)/float64(each), "java-ns/op")
	b.ReportMetric(float64(java)/float64(tarn), "x")
}

func (c *contest) build(b *testing.B) {
	// Go's collector must not be kept busy by millions of boxed values.
	r := rand.New(rand.NewPCG(1, 2))
	var integers []int
	var texts []string
	var lines []byte
	for range c.rows {
		value := c.key(r.IntN(c.distinct))
		if lines = fmt.Appendln(lines, value); c.typ == "INT" {
			integers = append(integers, value.(int))
		} else {
			texts = append(texts, value.(string))
		}
	}
	input := filepath.Join(b.TempDir(), "values")
	must(0, os.WriteFile(input, lines, 0o600))
	rounds := 3
	if c.kind == scalar.RangeBitmap { // one is so long that Java warms up within it
		rounds = 1
	}
	race(b, rounds, 1, func() uint64 {
		w := must(scalar.NewWriter(b.Context(), c.kind, scalar.Column{Type: c.typ}, scalar.WriterOptions{}))
		defer w.Close()
		out := must(os.Create(c.path))
		defer out.Close()
		for _, n := range integers {
			must(0, w.Add(n))
		}
		for _, text := range texts {
			must(0, w.Add(text))
		}
		must(w.WriteTo(out))
		return 0
	}, func() (took time.Duration, _ uint64) {
		must(fmt.Sscan(c.java("time-write", c.path+"-java", input), &took))
		return took, 0
	})
}

// search times some queries. A cold one opens the file anew, with an empty cache.
func (c *contest) search(heat, operator string, queries int, draw func() []any) func(*testing.B) {
	var literals []any
	for range queries {
		literals = append(literals, draw()...)
	}
	each := len(literals) / queries
	return func(b *testing.B) {
		size := must(os.Stat(c.path)).Size()
		open := func() (*scalar.Reader, *os.File) {
			file, opts := must(os.Open(c.path)), scalar.ReaderOptions{Cache: archive.NewCache(128 << 20)} // as Java's
			return must(scalar.Open(b.Context(), c.kind, scalar.Column{Name: "x", Type: c.typ}, file, size, opts)), file
		}
		index, file := open()
		defer func() { file.Close() }()
		race(b, 10, queries, func() (found uint64) {
			for values := range slices.Chunk(literals, each) {
				if heat == "cold" {
					file.Close()
					index, file = open()
				}
				found += must(index.Where(b.Context(), predicateOf(operator, values))).GetCardinality()
			}
			return found
		}, func() (took time.Duration, found uint64) {
			must(fmt.Sscan(c.java(append([]any{"time-" + heat, operator, each}, literals...)...), &took, &found))
			return took, found
		})
	}
}
