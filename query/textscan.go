package query

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quotes has curly ones, because phones and input methods write them.
const quotes = `"“”`

// suffix is what ~ and ^ add to a clause.
type suffix struct {
	distance int // edits of a word, slop of a phrase, or Auto
	boost    float32
}

// sign steps over a plus or minus that starts a clause. In --verbose and (a)-b none does.
func (p *parser) sign() sign {
	before, _ := utf8.DecodeLastRuneInString(p.text[:p.at])
	if !startsWithAny(p.rest(), "+-") || p.at > 0 && before != '(' && !unicode.IsSpace(before) {
		return optionalClause
	}
	written, after := p.rest()[:1], p.rest()[1:]
	if endsClause(after) {
		p.fail(p.at, written+" needs a clause right after it")
		return optionalClause
	}
	if startsWithAny(after, "+-") {
		return optionalClause
	}
	p.at++
	if written == "+" {
		return requiredClause
	}
	return excludedClause
}

// field steps over a name and a colon, if the index has a field of that name.
func (p *parser) field() *field {
	if startsWithAny(p.rest(), quotes) {
		return nil // or a run of phrases would be scanned to its end for each of them
	}
	word := firstWord(p.rest())
	colon := indexAny(word, ":")
	if colon < 0 {
		return nil
	}
	name := unescape(word[:colon])
	for _, f := range p.fields {
		if f.name != name {
			continue
		}
		if endsClause(p.rest()[colon+1:]) {
			p.fail(p.at, "a field needs a clause right after its colon")
			return nil
		}
		p.at += colon + 1
		return f
	}
	return nil
}

// phrase reads a quoted text. Of a quote that is never closed it reads the quote alone.
func (p *parser) phrase() *clause {
	open := p.at
	if !startsWithAny(p.rest(), quotes) {
		return nil
	}
	p.skipCharacter()
	end := indexAny(p.rest(), quotes)
	if end < 0 {
		p.fail(open, "this quote is never closed")
		return nil
	}
	c := &clause{form: phraseForm, text: p.rest()[:end]}
	p.at += end
	p.skipCharacter()
	p.suffixAfter(c)
	return c
}

func (p *parser) skipCharacter() {
	_, size := utf8.DecodeRuneInString(p.rest())
	p.at += size
}

func (p *parser) word() *clause {
	start, word := p.at, firstWord(p.rest())
	p.at += len(word)
	if i := indexAny(word, quotes); i >= 0 {
		p.fail(start+i, `a quote inside a word needs a \ before it`)
	}
	c := &clause{form: wordForm, text: word}
	if i := indexAny(word, "~^"); i >= 0 {
		c.text = word[:i]
		if err := c.readSuffix(word[i:]); err != nil {
			p.fail(start+i, err.Error())
			c.text = word
		}
	}
	c.text = trimQuestion(c.text)
	return c
}

// suffixAfter reads the suffix of a phrase or group. A bad one is left to be read as a word.
func (p *parser) suffixAfter(c *clause) {
	if !startsWithAny(p.rest(), "~^") {
		return
	}
	written := firstWord(p.rest())
	if err := c.readSuffix(written); err != nil {
		p.fail(p.at, err.Error())
		return
	}
	p.at += len(written)
}

// readSuffix gives c the suffix that is written, if all of it suits c.
func (c *clause) readSuffix(written string) (err error) {
	if c.form == wordForm && c.text == "" {
		return errors.New(written[:1] + " needs a clause right before it")
	}
	if strings.Count(written, "~") > 1 || strings.Count(written, "^") > 1 {
		return errors.New("a clause takes one ~ and one ^")
	}
	var s suffix
	if _, after, ok := strings.Cut(written, "~"); ok {
		number, _, _ := strings.Cut(after, "^")
		if s.distance, err = c.distanceOf(number); err != nil {
			return err
		}
	}
	if _, after, ok := strings.Cut(written, "^"); ok {
		number, _, _ := strings.Cut(after, "~")
		boost, err := strconv.ParseFloat(number, 32)
		if err != nil || boost == 0 || strings.Trim(number, ".0123456789") != "" {
			return errors.New("^ needs a number above 0")
		}
		s.boost = float32(boost)
	}
	c.suffix = s
	return nil
}

func (c *clause) distanceOf(number string) (int, error) {
	n, err := strconv.ParseUint(number, 10, 31)
	switch {
	case c.form == phraseForm && err != nil:
		return 0, errors.New("~ after a phrase needs a whole number")
	case c.form == phraseForm:
		return int(n), nil
	case c.form == groupForm || indexAny(c.text, "*?") >= 0:
		return 0, errors.New("~ cannot follow brackets or a pattern")
	case number == "":
		return int(Auto), nil
	case err != nil || n > 2:
		return 0, errors.New("~ after a word takes 0, 1, 2 or nothing")
	}
	return int(n), nil
}

// trimQuestion cuts a word at a question mark that only punctuation follows.
func trimQuestion(word string) string {
	body := strings.TrimRightFunc(word, func(r rune) bool { return r != '*' && !inWord(r) })
	if i := indexAny(word[len(body):], "?"); i >= 0 {
		return word[:len(body)+i]
	}
	return word
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func endsWord(r rune) bool {
	return r == '(' || r == ')' || unicode.IsSpace(r)
}

func firstWord(s string) string {
	if end := indexFunc(s, endsWord); end >= 0 {
		return s[:end]
	}
	return s
}

func startsWithWord(s, word string) bool {
	after, ok := strings.CutPrefix(s, word)
	return ok && (endsClause(after) || after[0] == '(')
}

// endsClause reports whether no clause starts at the very start of s.
func endsClause(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return s == "" || r == ')' || unicode.IsSpace(r)
}

func startsWithAny(s, set string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune(set, r)
}
