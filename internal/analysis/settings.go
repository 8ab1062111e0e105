package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/analysis/jieba"
)

type tokenizer uint8

const (
	simpleTokenizer tokenizer = iota
	whitespaceTokenizer
	rawTokenizer
	ngramTokenizer
	jiebaTokenizer
)

var tokenizerNames = []string{"default", "whitespace", "raw", "ngram", "jieba"}

// KeyOrdinalPosition is a key that has a second spelling.
const KeyOrdinalPosition = "jieba.ordinal-position"

const (
	keyTokenizer       = "tokenizer"
	keyStopWords       = "stop-words"
	keyRemoveStopWords = "remove-stop-words"

	gramLimit = 255
	noLimit   = math.MaxInt32
)

// settings are the options of one analyzer.
type settings struct {
	tokenizer        tokenizer
	native           bool // see native.go
	minGram, maxGram int
	prefixOnly       bool
	searchMode       bool
	ordinalPosition  bool
	userWords        []jieba.Word
	maxLength        int
	lowerCase        bool
	stem             bool
	language         *language
	removeStopWords  bool
	stopWords        []string // sorted, and lower-cased like text
	folding          bool
	withPositions    bool
}

func defaultSettings(t tokenizer) settings {
	words := t != rawTokenizer && t != ngramTokenizer
	s := settings{
		tokenizer: t, minGram: 3, maxGram: 3, searchMode: true, ordinalPosition: true, maxLength: 40,
		lowerCase: true, stem: words, language: english, removeStopWords: words, folding: true, withPositions: true,
	}
	if t == rawTokenizer {
		s.maxLength = noLimit
	}
	return s
}

// A setting reads and writes one key.
type setting struct {
	key    string
	parse  func(s *settings, value string) error
	format func(s *settings) string
}

// settingsTable is applied in order: the tokenizer brings its defaults, and stop words depend on lower-case.
var settingsTable = []setting{
	{keyTokenizer, parseTokenizer, func(s *settings) string { return tokenizerNames[s.tokenizer] }},
	flag("native-analysis", func(s *settings) *bool { return &s.native }),
	number("ngram.min-gram", gramLimit, func(s *settings) *int { return &s.minGram }),
	number("ngram.max-gram", gramLimit, func(s *settings) *int { return &s.maxGram }),
	flag("ngram.prefix-only", func(s *settings) *bool { return &s.prefixOnly }),
	flag("jieba.search-mode", func(s *settings) *bool { return &s.searchMode }),
	flag(KeyOrdinalPosition, func(s *settings) *bool { return &s.ordinalPosition }),
	{"jieba.user-words", parseUserWords, func(s *settings) string { return jieba.FormatWords(s.userWords) }},
	number("max-token-length", noLimit, func(s *settings) *int { return &s.maxLength }),
	flag("lower-case", func(s *settings) *bool { return &s.lowerCase }),
	flag("stem", func(s *settings) *bool { return &s.stem }),
	{"language", parseLanguage, func(s *settings) string { return s.language.name }},
	flag(keyRemoveStopWords, func(s *settings) *bool { return &s.removeStopWords }),
	{keyStopWords, parseStopWords, func(s *settings) string { return strings.Join(s.stopWords, ";") }},
	flag("ascii-folding", func(s *settings) *bool { return &s.folding }),
	flag("with-position", func(s *settings) *bool { return &s.withPositions }),
}

// Keys are those of an analyzer's options.
var Keys = func() (keys []string) {
	for _, s := range settingsTable {
		keys = append(keys, s.key)
	}
	return keys
}()

// parse reads the options of the index, overridden by a field's own.
func (s *settings) parse(index, own map[string]string) error {
	*s = defaultSettings(simpleTokenizer)
	for _, setting := range settingsTable {
		value, ok := own[setting.key]
		if !ok {
			value, ok = index[setting.key]
		}
		if !ok {
			continue
		}
		if err := setting.parse(s, value); err != nil {
			return fmt.Errorf("option %s: %w", setting.key, err)
		}
	}
	if s.minGram > s.maxGram {
		return fmt.Errorf("option ngram.min-gram: %d is above ngram.max-gram, which is %d", s.minGram, s.maxGram)
	}
	if len(s.stopWords) > 0 && !s.removeStopWords {
		if optedOut := own[keyRemoveStopWords] != "" || own[keyTokenizer] != ""; !optedOut || own[keyStopWords] != "" {
			return errors.New("option stop-words needs remove-stop-words=true")
		}
		s.stopWords = nil
	}
	return nil
}

// Options returns the options that have an effect and are not the defaults.
func (a *Analyzer) Options() map[string]string {
	s := a.settings
	defaults := defaultSettings(s.tokenizer)
	if !s.stem && !s.removeStopWords {
		s.language = defaults.language
	}
	formatted := map[string]string{}
	if s.tokenizer != simpleTokenizer {
		formatted[keyTokenizer] = tokenizerNames[s.tokenizer]
	}
	for _, setting := range settingsTable {
		if owner, _, ok := strings.Cut(setting.key, "."); ok && owner != tokenizerNames[s.tokenizer] {
			continue
		}
		if value := setting.format(&s); value != setting.format(&defaults) {
			formatted[setting.key] = value
		}
	}
	return formatted
}

func flag(key string, field func(*settings) *bool) setting {
	parse := func(s *settings, value string) error {
		on := strings.EqualFold(value, "true")
		if !on && !strings.EqualFold(value, "false") {
			return fmt.Errorf("%q is neither true nor false", value)
		}
		*field(s) = on
		return nil
	}
	return setting{key, parse, func(s *settings) string { return strconv.FormatBool(*field(s)) }}
}

// number makes a setting for a positive number. With noLimit, all larger numbers mean the same.
func number(key string, limit uint64, field func(*settings) *int) setting {
	parse := func(s *settings, value string) error {
		n, err := strconv.ParseUint(strings.TrimPrefix(value, "+"), 10, 64)
		if err != nil || n == 0 {
			return fmt.Errorf("%q is not a whole number above 0", value)
		}
		if n > limit && limit != noLimit {
			return fmt.Errorf("%d is above the limit of %d", n, limit)
		}
		*field(s) = int(min(n, limit))
		return nil
	}
	return setting{key, parse, func(s *settings) string { return strconv.Itoa(*field(s)) }}
}

func parseTokenizer(s *settings, value string) error {
	name := strings.ToLower(value)
	if name == "simple" {
		name = "default"
	}
	i := slices.Index(tokenizerNames, name)
	if i < 0 {
		return fmt.Errorf("%q is not one of simple, %s", value, strings.Join(tokenizerNames, ", "))
	}
	*s = defaultSettings(tokenizer(i))
	return nil
}

func parseLanguage(s *settings, value string) (err error) {
	s.language, err = findLanguage(value)
	return err
}

func parseUserWords(s *settings, value string) (err error) {
	value, _ = s.compose(value)
	s.userWords, err = jieba.ParseWords(SplitList(value, ";\n"))
	return err
}

func parseStopWords(s *settings, value string) error {
	if !s.native {
		value, _ = compose(value)
		// Some small letters compose where their capitals do not, and the list has to read back the same.
		value, _ = compose(s.lower(value))
	}
	s.stopWords = SplitList(value, ";")
	slices.Sort(s.stopWords)
	s.stopWords = slices.Compact(s.stopWords)
	return nil
}

// SplitList returns the trimmed items of a list, less the empty ones.
func SplitList(list, separators string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
