package engine_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestEngineLinksNoCloudParquetOrCommandLineLibrary(t *testing.T) {
	allowed := []string{
		"github.com/tarn/tarn",
		"github.com/RoaringBitmap/roaring/v2",
		"github.com/bits-and-blooms/bitset",
		"github.com/blevesearch/mmap-go",
		"github.com/blevesearch/snowballstem",
		"github.com/blevesearch/vellum",
		"github.com/go-ego/gse",
		"github.com/klauspost/compress",
		"github.com/kljensen/snowball",
		"github.com/zeebo/xxh3",
		"golang.org/x/sync",
		"golang.org/x/sys",
		"golang.org/x/text",
	}
	out := must(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{with .Module}}{{.Path}}{{end}}", ".").Output())
	for line := range strings.Lines(string(out)) {
		name, module, _ := strings.Cut(strings.TrimSpace(line), " ")
		if module != "" && !slices.Contains(allowed, module) || slices.Contains([]string{"net/http", "os/exec"}, name) {
			t.Errorf("engine links %s", name)
		}
	}
}
