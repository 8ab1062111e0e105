//go:build peers

package reference

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

var languages = []string{
	"arabic", "danish", "dutch", "english", "finnish", "french", "german", "greek", "hungarian",
	"italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "tamil", "turkish",
}

// noStopList holds the languages for which the native engine refuses to remove stop words.
var noStopList = []string{"arabic", "greek", "romanian", "tamil", "turkish"}

// maxListBytes keeps the two longest word lists, which run to millions of words, to their start.
const maxListBytes = 16 << 20

var (
	fortuneBreak   = regexp.MustCompile(`\n%\r?\n`)
	paragraphBreak = regexp.MustCompile(`\n(\.[^\n]*\n)+`) // a manual page's requests
	colours        = regexp.MustCompile("\x1b\\[[0-9;]*m|\\\\f[BIPR]")
)

// prose returns real text, a fortune or a paragraph of a manual page at a time.
func prose(t *testing.T, language string) []string {
	t.Helper()
	switch language {
	case "english":
		return passages(t, "fortunes/usr/share/games/fortunes/*.u8", fortuneBreak)
	case "german":
		return passages(t, "fortunes-de/usr/share/games/fortunes/de/*.u8", fortuneBreak)
	case "russian":
		return passages(t, "fortunes-ru/usr/share/games/fortunes/ru/*.u8", fortuneBreak)
	case "french":
		return passages(t, "manpages-fr/usr/share/man/fr/man[1-8]/*.gz", paragraphBreak)
	default:
		return append(passages(t, "fortunes-zh/usr/share/games/fortunes/*.u8", fortuneBreak),
			passages(t, "manpages-zh/usr/share/man/zh_CN/man[1-8]/*.gz", paragraphBreak)...)
	}
}

func passages(t *testing.T, pattern string, separator *regexp.Regexp) []string {
	t.Helper()
	var all []string
	for _, text := range readFiles(t, pattern) {
		all = append(all, separator.Split(colours.ReplaceAllString(text, ""), -1)...)
	}
	return all
}

// wordList returns at most n words of Snowball's list for a language.
func wordList(t *testing.T, language string, n int) []string {
	t.Helper()
	return thin(strings.Fields(readFiles(t, "snowball-data/usr/share/snowball/data/"+language+"/voc.txt*")[0]), n)
}

// joinEvery makes a text of each n words.
func joinEvery(words []string, n int) []string {
	var texts []string
	for chunk := range slices.Chunk(words, n) {
		texts = append(texts, strings.Join(chunk, " "))
	}
	return texts
}

// thin returns at most n items, evenly spaced.
func thin(items []string, n int) []string {
	kept := make([]string, min(n, len(items)))
	for i := range kept {
		kept[i] = items[i*len(items)/len(kept)]
	}
	return kept
}

// readFiles returns the text of Debian's files.
func readFiles(t *testing.T, pattern string) []string {
	t.Helper()
	var texts []string
	for _, name := range must(filepath.Glob(installed + "debian/" + pattern))(t) {
		if _, err := os.Stat(name); err == nil { // some are links into other packages
			texts = append(texts, readFile(t, name))
		}
	}
	if len(texts) == 0 {
		t.Fatalf("no file matches %s: run .ci/reference", pattern)
	}
	return texts
}

// readFile returns a file's text as both engines take it: valid, in NFC and without NUL.
func readFile(t *testing.T, name string) string {
	t.Helper()
	data := must(os.ReadFile(name))(t)
	if strings.HasSuffix(name, ".gz") {
		data = must(io.ReadAll(io.LimitReader(must(gzip.NewReader(bytes.NewReader(data)))(t), maxListBytes)))(t)
	}
	return norm.NFC.String(strings.ToValidUTF8(strings.ReplaceAll(string(data), "\x00", " "), " "))
}
