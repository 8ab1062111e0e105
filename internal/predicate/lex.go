package predicate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenName // in double quotes or backticks
	tokenString
	tokenNumber
	tokenSymbol
)

type token struct {
	kind       tokenKind
	text       string // without its quotes
	start, end int
}

// A lexer has one token in view. After its first failure that token is the end.
type lexer struct {
	input string
	token
	err error
}

// fail does nothing with a nil error.
func (l *lexer) fail(err error) {
	if err != nil {
		l.err, l.token = cmp.Or(l.err, err), token{start: len(l.input), end: len(l.input)}
	}
}

func (l *lexer) failf(format string, args ...any) {
	if l.err == nil {
		l.fail(fmt.Errorf("at character %d of the filter: %s", utf8.RuneCountInString(l.input[:l.start])+1, fmt.Sprintf(format, args...)))
	}
}

// advance brings the next token into view, and returns the text of the one that was.
func (l *lexer) advance() string {
	passed := l.text
	rest := strings.TrimLeftFunc(l.input[l.end:], unicode.IsSpace)
	l.start = len(l.input) - len(rest)
	take := func(kind tokenKind, n int) { l.token = token{kind, rest[:n], l.start, l.start + n} }
	switch first, size := utf8.DecodeRuneInString(rest); {
	case rest == "":
		take(tokenEnd, 0)
	case first == '\'':
		l.takeQuoted(tokenString, rest)
	case first == '"' || first == '`':
		l.takeQuoted(tokenName, rest)
	case strings.ContainsRune("‘’“”", first):
		l.failf("%c is a curly quote; use a straight one, '", first)
	case numberLength(rest) > 0:
		take(tokenNumber, numberLength(rest))
	case wordLength(rest) > 0:
		take(tokenWord, wordLength(rest))
	case len(rest) > 1 && slices.Contains([]string{"<=", ">=", "<>", "!=", "=="}, rest[:2]):
		take(tokenSymbol, 2)
	default:
		take(tokenSymbol, size)
	}
	return passed
}

// takeQuoted reads up to the closing mark. A mark that is doubled stands for itself.
func (l *lexer) takeQuoted(kind tokenKind, rest string) {
	mark := rest[:1]
	for at := 1; ; at++ {
		n := strings.Index(rest[at:], mark)
		if n < 0 {
			l.failf("this %s is never closed", mark)
			return
		}
		if at += n + 1; !strings.HasPrefix(rest[at:], mark) {
			l.token = token{kind, strings.ReplaceAll(rest[1:at-1], mark+mark, mark), l.start, l.start + at}
			return
		}
	}
}

// accept passes a keyword or symbol, if that is in view.
func (l *lexer) accept(word string) bool {
	found := (l.kind == tokenWord || l.kind == tokenSymbol) && strings.EqualFold(l.text, word)
	if found {
		l.advance()
	}
	return found
}

func (l *lexer) expect(word string) {
	if !l.accept(word) {
		l.unexpected(word)
	}
}

func (l *lexer) unexpected(wanted string) {
	if l.kind == tokenEnd {
		l.failf("expected %s, but the filter ends", wanted)
	} else {
		l.failf("expected %s, not %.40q", wanted, l.input[l.start:l.end])
	}
}

func isReserved(word string) bool {
	return slices.ContainsFunc([]string{"AND", "OR", "NOT", "NULL", "TRUE", "FALSE"}, func(reserved string) bool {
		return strings.EqualFold(word, reserved)
	})
}

// wordLength returns the length of the name or keyword that starts s, or 0.
func wordLength(s string) int {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return i
		}
	}
	return len(s)
}

// numberLength returns the length of the number that starts s, or 0.
func numberLength(s string) int {
	skip := func(at int, set string, most int) int {
		for ; most > 0 && at < len(s) && strings.IndexByte(set, s[at]) >= 0; most-- {
			at++
		}
		return at
	}
	const digits = "0123456789"
	end := skip(skip(skip(skip(0, "+-", 1), digits, len(s)), ".", 1), digits, len(s))
	if !strings.ContainsAny(s[:end], digits) {
		return 0
	}
	if e := skip(end, "eE", 1); e > end {
		if sign := skip(e, "+-", 1); skip(sign, digits, 1) > sign {
			return skip(sign, digits, len(s))
		}
	}
	return end
}
