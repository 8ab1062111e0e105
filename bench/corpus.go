package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tarn/tarn/internal/input"
)

const webQueriesFile = "queries.jsonl"

// A corpus is the user's files. Its exported fields identify what is prepared from it.
type corpus struct {
	Files               []corpusFile
	Column, TitleColumn string
}

type corpusFile struct {
	Path          string
	Size, Changed int64
}

// findCorpus takes a file, a glob, or a folder of JSON Lines.
func findCorpus(pattern, column, titleColumn string) (*corpus, error) {
	pattern, err := filepath.Abs(pattern)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		pattern = filepath.Join(pattern, "*.jsonl*")
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	c := &corpus{Column: column, TitleColumn: titleColumn}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.Name() != webQueriesFile {
			c.Files = append(c.Files, corpusFile{path, info.Size(), info.ModTime().UnixNano()})
		}
	}
	if len(c.Files) == 0 {
		return nil, fmt.Errorf("no corpus file matches %s", pattern)
	}
	return c, nil
}

// read yields each row that has text as its title, a tab and its text.
func (c *corpus) read(yield func(row string)) error {
	ctx := context.Background()
	var paths []string
	for _, file := range c.Files {
		paths = append(paths, file.Path)
	}
	options := input.Options{Text: []string{c.Column}}
	in, err := input.Open(ctx, paths, options)
	if err == nil && slices.Contains(in.Unused(), c.TitleColumn) {
		in.Close()
		options.Store = []string{c.TitleColumn}
		in, err = input.Open(ctx, paths, options)
	}
	if err != nil {
		return err
	}
	defer in.Close()
	columns, _ := in.Columns()
	return in.Read(ctx, func(row *input.Row) error {
		var title, text []string
		for _, value := range row.Values {
			if value.Column == columns[0] {
				text = append(text, value.Text)
			} else {
				title = append(title, value.Text)
			}
		}
		if row.HasText {
			yield(clean(strings.Join(title, " ")) + "\t" + clean(strings.Join(text, " ")))
		}
		return nil
	})
}

// clean puts text on one line, and removes what engines would analyse differently:
// unnormalised accents, and the letters that they lower-case in different ways.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case r == 'İ':
			return 'I'
		case r == 'Σ' || r == 'ς':
			return 'σ'
		}
		return r
	}, norm.NFC.String(text))
}

// readWebQueries returns the queries' words by their first tag. Without a path, it looks beside the corpus.
func readWebQueries(path string, c *corpus) (map[string][]string, error) {
	optional := path == ""
	if optional {
		path = filepath.Join(filepath.Dir(c.Files[0].Path), webQueriesFile)
	}
	file, err := os.Open(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	syntax := strings.NewReplacer("+", "", `"`, "")
	queries := map[string][]string{}
	lines := bufio.NewScanner(file)
	for line := 1; lines.Scan(); line++ {
		var q struct {
			Query string
			Tags  []string
		}
		if err := json.Unmarshal(lines.Bytes(), &q); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		if len(q.Tags) == 0 {
			return nil, fmt.Errorf("%s:%d: the query has no tags", path, line)
		}
		queries[q.Tags[0]] = append(queries[q.Tags[0]], clean(syntax.Replace(q.Query)))
	}
	return queries, lines.Err()
}
