package analysis

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	porter2 "github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	lowerNorwegian "github.com/kljensen/snowball/norwegian"
	lowerSwedish "github.com/kljensen/snowball/swedish"

	"github.com/tarn/tarn/internal/analysis/greek"
)

// A language is a stemmer and a stop list.
type language struct {
	name, code string
	stem       func(word string) string

	loadStopWords sync.Once
	stopWords     map[string]bool
}

//go:embed stopwords/*.txt
var stopLists embed.FS

var english = &language{name: "english", code: "en", stem: englishStem}

var languages = []*language{
	{name: "arabic", stem: snowball(arabic.Stem)},
	{name: "danish", stem: snowball(danish.Stem)},
	{name: "dutch", stem: snowball(dutch.Stem)},
	english,
	{name: "finnish", stem: snowball(finnish.Stem)},
	{name: "french", code: "fr", stem: snowball(french.Stem)},
	{name: "german", code: "de", stem: snowball(german.Stem)},
	{name: "greek", stem: greek.Stem},
	{name: "hungarian", stem: snowball(hungarian.Stem)},
	{name: "italian", code: "it", stem: snowball(italian.Stem)},
	{name: "norwegian", stem: scandinavian(lowerNorwegian.Stem, snowball(norwegian.Stem))},
	{name: "portuguese", code: "pt", stem: snowball(portuguese.Stem)},
	{name: "romanian", stem: snowball(romanian.Stem)},
	{name: "russian", code: "ru", stem: snowball(russian.Stem)},
	{name: "spanish", code: "es", stem: snowball(spanish.Stem)},
	{name: "swedish", stem: scandinavian(lowerSwedish.Stem, snowball(swedish.Stem))},
	{name: "tamil", stem: snowball(tamil.Stem)},
	{name: "turkish", stem: snowball(turkish.Stem)},
}

func findLanguage(name string) (*language, error) {
	for _, l := range languages {
		if strings.EqualFold(name, l.name) || name != "" && strings.EqualFold(name, l.code) {
			return l, nil
		}
	}
	var names []string
	for _, l := range languages {
		names = append(names, l.name)
	}
	return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

func (l *language) stopList() map[string]bool {
	l.loadStopWords.Do(func() {
		list, _ := stopLists.ReadFile("stopwords/" + l.name + ".txt") // five languages have none
		l.stopWords = map[string]bool{}
		for word := range strings.FieldsSeq(string(list)) {
			l.stopWords[word] = true
		}
	})
	return l.stopWords
}

func snowball(run func(*snowballstem.Env) bool) func(string) string {
	return func(word string) string {
		env := snowballstem.NewEnv(word)
		run(env)
		return env.Current()
	}
}

// englishStem spares the stemmer the many words, names and numbers, whose last byte ends none of its
// suffixes. In those it could only drop a first apostrophe, or lower-case a Y.
func englishStem(word string) string {
	if word == "" || strings.IndexByte("cdegilmnrsty'", word[len(word)-1]) < 0 && !strings.ContainsAny(word, "'Y") {
		return word
	}
	return snowball(porter2.Stem)(word)
}

// scandinavian uses kljensen's stemmer for the words on which it is exact: those that it does not
// lower-case or trim by itself.
func scandinavian(lower func(word string, stemStopWords bool) string, general func(string) string) func(string) string {
	return func(word string) string {
		if word == strings.ToLower(strings.TrimSpace(word)) {
			return lower(word, true)
		}
		return general(word)
	}
}
