package query

import (
	"slices"
	"strings"
	"unicode"
)

// sign says what a clause means to the group that it stands in.
type sign int

const (
	optionalClause sign = iota
	requiredClause
	excludedClause
)

type form int

const (
	wordForm form = iota
	phraseForm
	groupForm
)

// clause is a piece of the text syntax, as it was written.
type clause struct {
	form  form
	sign  sign
	field *field    // nil unless one was named
	text  string    // of a word or phrase, escapes and all
	parts []*clause // of a group
	suffix
}

func groupOf(parts ...*clause) *clause {
	return &clause{form: groupForm, parts: parts}
}

// parser reads this grammar, in which AND binds tighter than OR:
//
//	group   = { either }
//	either  = both { "OR" both }
//	both    = signed { "AND" signed }
//	signed  = "NOT" signed | [ "+" | "-" ] [ field ":" ] primary
//	primary = ( word | phrase | "(" group ")" ) suffix
//
// It notes the first fault and reads on, so the strict and lenient forms cannot disagree.
type parser struct {
	text    string
	at      int
	fields  []*field
	clauses int
	fault   *SyntaxError
	limit   error
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) fail(at int, cause string) {
	if p.fault == nil || at < p.fault.Offset {
		p.fault = &SyntaxError{p.text, at, cause}
	}
}

func (p *parser) giveUp(limit error) {
	p.limit, p.at = limit, len(p.text)
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
}

// group reads up to the end of the text or, below the top, to a closing bracket.
func (p *parser) group(depth int) *clause {
	group := groupOf()
	for p.skipSpace(); p.rest() != ""; p.skipSpace() {
		switch {
		case p.rest()[0] != ')':
			group.parts = append(group.parts, p.either(depth))
		case depth > 0:
			return group
		default:
			p.fail(p.at, "this bracket closes nothing")
			p.at++
		}
	}
	return group
}

func (p *parser) either(depth int) *clause {
	parts := []*clause{p.both(depth)}
	for p.operator("OR") {
		parts = append(parts, p.both(depth))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	chain := chainOf(parts)
	for i, part := range parts {
		if part.sign == excludedClause || part.isStar() {
			parts[i] = groupOf(part) // stands for what it would mean alone
		} else {
			part.sign = optionalClause
		}
	}
	return chain
}

func (p *parser) both(depth int) *clause {
	parts := []*clause{p.signed(depth)}
	for p.operator("AND") {
		parts = append(parts, p.signed(depth))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	chain := chainOf(parts)
	// "NOT a AND NOT b" is "NOT (a OR b)", and so narrows the clauses beside it.
	onlyExcludes := !slices.ContainsFunc(parts, func(c *clause) bool { return c.sign != excludedClause })
	for _, part := range parts {
		if onlyExcludes {
			chain.sign, part.sign = excludedClause, optionalClause
		} else if part.sign == optionalClause {
			part.sign = requiredClause
		}
	}
	return chain
}

// chainOf groups the operands of AND or OR. A plus on any of them requires the whole.
func chainOf(parts []*clause) *clause {
	chain := groupOf(parts...)
	if slices.ContainsFunc(parts, func(c *clause) bool { return c.sign == requiredClause }) {
		chain.sign = requiredClause
	}
	return chain
}

// operator steps over name if it is next and a clause follows it.
func (p *parser) operator(name string) bool {
	p.skipSpace()
	if !startsWithWord(p.rest(), name) {
		return false
	}
	after := strings.TrimLeftFunc(p.rest()[len(name):], unicode.IsSpace)
	if endsClause(after) || startsWithWord(after, "AND") || startsWithWord(after, "OR") {
		p.fail(p.at, name+" needs a clause after it")
		return false
	}
	p.at = len(p.text) - len(after)
	return true
}

func (p *parser) signed(depth int) *clause {
	if p.clauses++; p.clauses > MaxClauses {
		p.giveUp(errManyClauses)
	}
	if depth > MaxDepth {
		p.giveUp(errTooDeep)
	}
	if p.operator("NOT") {
		c := p.signed(depth + 1)
		if c.sign == excludedClause {
			c = groupOf(c)
		}
		c.sign = excludedClause
		return c
	}
	for _, name := range [...]string{"AND", "OR"} {
		if startsWithWord(p.rest(), name) {
			p.fail(p.at, name+" needs a clause before it")
		}
	}
	sign, field := p.sign(), p.field()
	c := p.primary(depth)
	c.sign, c.field = sign, field
	return c
}

func (p *parser) primary(depth int) *clause {
	open := p.at
	if !strings.HasPrefix(p.rest(), "(") {
		if c := p.phrase(); c != nil {
			return c
		}
		return p.word()
	}
	p.at++
	c := p.group(depth + 1)
	if p.rest() == "" {
		p.fail(open, "this bracket is never closed")
		return c
	}
	if len(c.parts) == 0 {
		p.fail(open, "these brackets are empty")
	}
	p.at++
	p.suffixAfter(c)
	return c
}
