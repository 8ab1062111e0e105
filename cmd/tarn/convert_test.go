package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
)

// TestForeignScripts gives its scripts two archives in the format of Paimon's native engine.
func TestForeignScripts(t *testing.T) {
	row := func(id int64, text string) []oracle.Row {
		return []oracle.Row{{ID: id, Values: []oracle.Value{{Field: "text", Text: text}}}}
	}
	spec := fixture.Spec{Fields: []string{"text"}, Tokenizer: "default", English: true}
	index := fixture.New(spec, row(7, "lakes of data"), row(3, "a data lake, if willing"))
	native := index.Pack()
	index.Tantivy = "tantivy v0.27.0, index_format v8"
	newer := index.Pack()

	testscript.Run(t, testscript.Params{
		Dir:  "testdata/foreign",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "damage": damage},
		Setup: func(env *testscript.Env) error {
			return errors.Join(
				os.WriteFile(filepath.Join(env.WorkDir, "native.index"), native, 0o666),
				os.WriteFile(filepath.Join(env.WorkDir, "newer.index"), newer, 0o666),
			)
		},
	})
}
