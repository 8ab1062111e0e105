package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/query"
)

const repository = "../.."

// eachPage runs a subtest on the text of each page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	for _, page := range []string{"README.md", "CHANGELOG.md", "bench/README.md"} {
		pages = append(pages, filepath.Join(repository, page))
	}
	for _, path := range pages {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, readText(t, path)) })
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// fenced returns the contents of a page's code blocks in one language.
func fenced(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// A typed command is what follows "$ " in a console block, and the lines up to the next.
// It goes on past a line that ends in a backslash, and through a here-document.
var typedCommand = regexp.MustCompile(`(?s)^((?:[^\n]*\\\n)*(?:[^\n]*<<'EOF'[^\n]*\n.*?\nEOF\n|[^\n]*\n))(.*)$`)

// shown matches the output that a page shows, in which a line "…" stands for any lines.
func shown(output string) *regexp.Regexp {
	return regexp.MustCompile(`^` + regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(regexp.QuoteMeta(output), `(?s:.*)`) + `$`)
}

// runConsole runs a page's console blocks in a folder. One that shows "tarn: …" must fail with that.
func runConsole(t *testing.T, dir, page string) {
	for _, typed := range regexp.MustCompile(`(?m)^\$ `).Split(strings.Join(fenced(page, "console"), ""), -1)[1:] {
		parts := typedCommand.FindStringSubmatch(typed)
		line, want := parts[1], parts[2]
		var stdout, stderr strings.Builder
		shell := exec.CommandContext(t.Context(), "sh", "-ec", line)
		shell.Dir, shell.Stdout, shell.Stderr = dir, &stdout, &stderr
		err := shell.Run()
		got, refusal := stdout.String(), strings.HasPrefix(want, "tarn: ")
		if refusal {
			got = stderr.String()
		}
		if (err != nil) != refusal || !shown(want).MatchString(got) {
			t.Fatalf("$ %s%s%s(error: %v), but the page shows\n%s", line, &stdout, &stderr, err, want)
		}
	}
}

func TestTheManualsCommandsPrintWhatItShows(t *testing.T) {
	eachPage(t, func(t *testing.T, _, page string) {
		t.Parallel()
		dir := t.TempDir()
		tabletest.Sample(filepath.Join(dir, "articles"), "A tarn is a mountain lake.", "A data lake holds tables of data.", "Rivers run to the sea.")
		runConsole(t, dir, page)
	})
}

func TestTheManualsGoIsFromExamples(t *testing.T) {
	unindent := func(code string) string { return regexp.MustCompile(`(?m)^\s+`).ReplaceAllString(code, "") }
	var examples string
	err := filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "build" || entry.Name() == ".git"):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "example") && strings.HasSuffix(path, "_test.go"):
			examples += unindent(readText(t, path))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	eachPage(t, func(t *testing.T, _, page string) {
		for _, code := range fenced(page, "go") {
			if !strings.Contains(examples, unindent(code)) {
				t.Errorf("no example has\n%s", code)
			}
		}
	})
}

func TestTheManualsJSONQueriesParse(t *testing.T) {
	queries := fenced(readText(t, filepath.Join(repository, "docs", "queries.md")), "json")
	if len(queries) == 0 {
		t.Fatal("the page has no JSON")
	}
	for _, text := range queries {
		if _, err := query.ParseJSON([]byte(text)); err != nil {
			t.Errorf("%s%v", text, err)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	eachPage(t, func(t *testing.T, path, page string) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor != "" && !anchors(readText(t, target))[anchor] {
				t.Errorf("%s has no heading for #%s", target, anchor)
			}
		}
	})
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) map[string]bool {
	names := map[string]bool{}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")] = true
	}
	return names
}
