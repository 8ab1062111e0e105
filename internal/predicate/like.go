package predicate

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// A pattern is that of a LIKE, cut at each %. In its pieces, anyCharacter stands for _.
type pattern []string

// anyCharacter is a byte that UTF-8 does not have.
const anyCharacter = 0xff

// compileLike returns the values that start as a pattern does and, unless that is all that
// it asks, the pattern.
func compileLike(like string) (edges, pattern, error) {
	var p pattern
	var piece []byte
	for i := 0; i < len(like); i++ {
		switch like[i] {
		case '%':
			if len(piece) > 0 || len(p) == 0 {
				p, piece = append(p, string(piece)), piece[:0]
			}
		case '_':
			piece = append(piece, anyCharacter)
		case '\\':
			if i++; i == len(like) {
				return nil, nil, errors.New(`the pattern ends in a backslash; write \\ for one`)
			}
			fallthrough
		default:
			piece = append(piece, like[i])
		}
	}
	p = append(p, string(piece))

	prefix := plainStart(p[0])
	within := everything
	if end := []byte(prefix); len(end) > 0 {
		end[len(end)-1]++
		within = edges{Text(prefix), Text(string(end))}
	}
	switch {
	case prefix != p[0]:
	case len(p) == 1:
		return compared(Equal, Text(prefix)), nil, nil
	case len(p) == 2 && p[1] == "":
		return within, nil, nil
	}
	return within, p, nil
}

// plainStart returns what comes before the first _ of a piece.
func plainStart(piece string) string {
	if i := strings.IndexByte(piece, anyCharacter); i >= 0 {
		return piece[:i]
	}
	return piece
}

// fits takes the first place for each piece in the middle, since a later one cannot help.
func (p pattern) fits(s string) bool {
	s, ok := cutPiece(s, p[0])
	if !ok || len(p) == 1 {
		return ok && s == ""
	}
	for _, piece := range p[1 : len(p)-1] {
		if s, ok = skipPiece(s, piece); !ok {
			return false
		}
	}
	for last := p[len(p)-1]; last != ""; last = last[:len(last)-1] {
		size := 1
		if s == "" {
			return false
		} else if b := last[len(last)-1]; b == anyCharacter {
			_, size = utf8.DecodeLastRuneInString(s)
		} else if b != s[len(s)-1] {
			return false
		}
		s = s[:len(s)-size]
	}
	return true
}

// cutPiece returns what follows a piece at the start of s.
func cutPiece(s, piece string) (rest string, found bool) {
	for i := range len(piece) {
		size := 1
		if s == "" {
			return "", false
		} else if piece[i] == anyCharacter {
			_, size = utf8.DecodeRuneInString(s)
		} else if piece[i] != s[0] {
			return "", false
		}
		s = s[size:]
	}
	return s, true
}

// skipPiece returns what follows the first place where s has a piece.
func skipPiece(s, piece string) (rest string, found bool) {
	for start := plainStart(piece); len(s) >= len(piece); {
		at := strings.Index(s, start)
		if at < 0 {
			break
		}
		if rest, found = cutPiece(s[at+len(start):], piece[len(start):]); found {
			return rest, true
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
	}
	return "", false
}
