//go:build peers

package scalarindex_test

import (
	"bufio"
	"bytes"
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

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/wheretest"
	"github.com/tarn/tarn/scalar"
)

// startJava returns what sends a command to scalar/peers/ScalarPeer.java, which .ci/scalar puts on the CLASSPATH.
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
	case "STARTS":
		return scalar.Like("x", values[0].(string)+"%")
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
