//go:build peers

package scalarindex_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/wheretest"
	"github.com/tarn/tarn/scalar"
)

// startJava returns what sends a command to peers/ScalarPeer.java, which .ci/scalar puts on the CLASSPATH.
func startJava(t testing.TB) func(words ...any) string {
	cmd := exec.Command("java", "-Xmx3g", "ScalarPeer")
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return func(words ...any) string {
		texts := make([]string, len(words))
		for i, word := range words {
			switch word := word.(type) {
			case nil:
				texts[i] = "NULL"
			case time.Time:
				texts[i] = word.Format("2006-01-02T15:04:05.999999999")
			default:
				texts[i] = fmt.Sprint(word)
			}
		}
		must(io.WriteString(in, strings.Join(texts, "\t")+"\n"))
		return strings.TrimSpace(must(out.ReadString('\n')))
	}
}

func predicateOf(operator string, values []any) scalar.Predicate {
	switch operator {
	case "=":
		return scalar.Equal("x", values[0])
	case "<>":
		return scalar.NotEqual("x", values[0])
	case "<":
		return scalar.Less("x", values[0])
	case ">":
		return scalar.Greater("x", values[0])
	case "BETWEEN":
		return scalar.Between("x", values[0], values[1])
	case "IN":
		return scalar.In("x", values...)
	}
	return scalar.IsNull("x")
}

func TestPeerJavaAndTarnReadEachOther(t *testing.T) {
	java := startJava(t)
	eachFormat(t, func(t *testing.T, r *rand.Rand, kind scalarindex.Kind, typ predicate.Type) {
		for round, compression := range []string{"none", "zstd", "lz4", "none"} {
			values, path := randomValues(r, typ, 2000), filepath.Join(t.TempDir(), "index")
			switch round {
			case 3:
				values = make([]any, 5)
			case 2: // long runs of rows, which version 2 keeps as bitmaps
				values = append(values, slices.Repeat(values[:1], 3000)...)
			}
			java("format", kind, typ, len(values), kind+"-index.compression", compression, "chunk-size", "100b",
				"btree-index.block-size", "500b", "bitmap-index.dictionary-block-size", "200b",
				"btree-index.file-version", 1+min(round, 1), "btree-index.bloom-filter.enabled", round == 1)
			java(append([]any{"write", path}, values...)...)
			theirMeta, _ := os.ReadFile(path + ".meta") // a range bitmap has none
			checkAgainstScan(t, r, must(open(t, kind, typ, must(os.ReadFile(path)), scalarindex.ReaderOptions{})), typ, values, theirMeta)

			file, meta := build(t, kind, typ, values, scalarindex.WriterOptions{Compression: compression, BlockSize: 300})
			if theirMeta != nil && !bytes.Equal(meta, theirMeta) {
				t.Errorf("the metadata is %x, and Java's %x", meta, theirMeta)
			}
			path += "-ours"
			must(0, os.WriteFile(path, file, 0o600))
			must(0, os.WriteFile(path+".meta", meta, 0o600))
			java("open", path)
			ours := must(open(t, kind, typ, file, scalarindex.ReaderOptions{}))
			for _, operator := range slices.Repeat([]string{"=", "<>", "<", ">", "BETWEEN", "IN", "IS NULL"}, 4) {
				// Java takes -0 to be below 0.
				literals := slices.DeleteFunc(randomValues(r, typ, 20), func(v any) bool { return v == nil || fmt.Sprint(v) == "-0" })[:2]
				slices.SortFunc(literals, wheretest.Compare)
				p := predicateOf(operator, literals)
				if got, want := java(append([]any{"find", operator}, literals...)...), fmt.Sprint(must(ours.Where(t.Context(), "x", predicate.Tree(p))).ToArray()); got != want {
					t.Fatalf("%s: Java finds %.200s, want %.200s", p, got, want)
				}
			}
		}
	})
}

// BenchmarkBesideJava prints a table. Each side builds its own file of 10 million random INTs
// and queries that. Every figure is the best of some rounds, so both sides are warm.
func BenchmarkBesideJava(b *testing.B) {
	const rows = 10_000_000
	typ := predicate.TypeOf("INT")
	for kind, distinct := range map[scalarindex.Kind]int{scalarindex.BTree: rows, scalarindex.Bitmap: 1000, scalarindex.RangeBitmap: 100_000} {
		b.Run(string(kind), func(b *testing.B) {
			java, r, path := startJava(b), rand.New(rand.NewPCG(1, 2)), filepath.Join(b.TempDir(), "index")
			values := make([]int32, rows)
			for i := range values {
				values[i] = int32(r.IntN(distinct))
			}
			must(0, os.WriteFile(path+".values", must(binary.Append(nil, binary.BigEndian, values)), 0o600))
			java("format", kind, typ, rows)
			builds := 3
			if kind == scalarindex.RangeBitmap { // one is so long that Java warms up within it
				builds = 1
			}
			report := func(task string, rounds, each int, ours func() uint64, theirs func() (time.Duration, uint64)) {
				tarn, peer := time.Hour, time.Hour
				for range rounds {
					start := time.Now()
					found := ours()
					tarn = min(tarn, time.Since(start))
					took, theirFound := theirs()
					if peer = min(peer, took); found != theirFound {
						b.Fatalf("%s: Tarn finds %d rows, and Java %d", task, found, theirFound)
					}
				}
				fmt.Printf("| %s | %s | %v | %v | %.1fx |\n", kind, task, tarn/time.Duration(each), peer/time.Duration(each), float64(peer)/float64(tarn))
			}

			report("build", builds, 1, func() uint64 {
				w, out := must(scalarindex.NewWriter(b.Context(), kind, typ, scalarindex.WriterOptions{})), must(os.Create(path))
				defer w.Close()
				defer out.Close()
				for _, v := range values {
					must(0, w.Append(predicate.Int(int64(v))))
				}
				must(w.WriteTo(out))
				return 0
			}, func() (time.Duration, uint64) {
				var sorting, writing time.Duration
				must(fmt.Sscan(java("time-write", path+"-java", path+".values"), &sorting, &writing))
				b.Logf("Java sorted in %v and wrote in %v", sorting, writing)
				return sorting + writing, 0
			})

			file := must(os.Open(path))
			defer file.Close()
			// The cache is as large as Java's.
			index := must(scalarindex.Open(b.Context(), kind, typ, file, must(file.Stat()).Size(), scalarindex.ReaderOptions{Cache: archive.NewCache(128 << 20)}))
			java("open", path+"-java")
			points := map[scalarindex.Kind]int{scalarindex.BTree: 20_000, scalarindex.Bitmap: 1000, scalarindex.RangeBitmap: 40}[kind]
			for _, task := range []struct {
				name, operator       string
				each, queries, width int
			}{
				{"point", "=", 1, points, 0}, {"IN of 20", "IN", 20, points / 20, 0},
				{"range of 1%", "BETWEEN", 2, 10, distinct / 100}, {"range of 50%", "BETWEEN", 2, 1, distinct / 2},
			} {
				var literals []any
				for len(literals) < task.each*task.queries {
					v := r.IntN(distinct - task.width)
					if literals = append(literals, v); task.width > 0 {
						literals = append(literals, v+task.width-1)
					}
				}
				report(task.name, 5, task.queries, func() (found uint64) {
					for some := range slices.Chunk(literals, task.each) {
						found += must(index.Where(b.Context(), "x", predicate.Tree(predicateOf(task.operator, some)))).GetCardinality()
					}
					return found
				}, func() (took time.Duration, found uint64) {
					must(fmt.Sscan(java(append([]any{"time-find", task.operator, task.each}, literals...)...), &took, &found))
					return took, found
				})
			}
		})
	}
}
