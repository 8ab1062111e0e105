package main

import (
	"path/filepath"
	"testing"
)

func TestReleasedFoldersAndTablesOpen(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(repository, "testdata", "released", "*", "README.md"))
	if len(pages) == 0 {
		t.Fatal("no released version was found")
	}
	for _, page := range pages {
		runConsole(t, filepath.Dir(page), readText(t, page))
	}
}
