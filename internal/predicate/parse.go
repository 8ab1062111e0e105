package predicate

import (
	"strings"
	"unicode/utf8"
)

// Parse reads a tree in the syntax of SQL's WHERE clause. An error names the place.
func Parse(where string) (Tree, error) { return parse(where, maxBytes) }

// Restore reads what Tree.String wrote, which can be longer than what Parse was given.
func Restore(where string) (Tree, error) { return parse(where, 8*maxBytes) }

func parse(where string, longest int) (Tree, error) {
	if len(where) > longest {
		return Tree{}, errTooLong
	}
	p := parser{lexer: lexer{input: strings.TrimPrefix(where, "\ufeff")}}
	if !utf8.ValidString(where) {
		p.failf("it is not UTF-8")
	}
	p.advance()
	t := p.or()
	if p.kind != tokenEnd {
		p.unexpected("AND, OR or the end")
	}
	if p.fail(t.checkLimits()); p.err != nil {
		return Tree{}, p.err
	}
	return t, nil
}

type parser struct {
	lexer
	depth, clauses int
}

func list[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}

func (p *parser) or() Tree  { return Or(list(p, "OR", p.and)...) }
func (p *parser) and() Tree { return And(list(p, "AND", p.factor)...) }

func (p *parser) factor() Tree {
	if p.depth++; p.depth > maxLevels {
		p.fail(errTooDeep)
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		return Not(p.factor())
	case p.accept("("):
		inner := p.or()
		p.expect(")")
		return inner
	}
	return p.clause()
}

func (p *parser) clause() Tree {
	if p.clauses++; p.clauses > maxClauses {
		p.fail(errManyClauses)
	}
	switch {
	case p.accept("TRUE"):
		return And()
	case p.accept("FALSE"):
		return Or()
	}
	before := p.lexer
	if p.accept("MATCH") && p.accept("(") {
		column := p.column()
		p.expect(",")
		query := p.string()
		p.expect(")")
		return test(Match, column, query)
	}
	p.lexer = before // a column may be called match
	return p.test(p.column())
}

// test reads what follows a column's name.
func (p *parser) test(column string) Tree {
	for _, op := range []Operator{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual} {
		if p.accept(string(op)) || op == Equal && p.accept("==") || op == NotEqual && p.accept("!=") {
			return test(op, column, p.value())
		}
	}
	is := p.accept("IS")
	negated := p.accept("NOT")
	var result Tree
	switch {
	case is:
		p.expect("NULL")
		result = test(IsNull, column)
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		result = test(Between, column, low, p.value())
	case p.accept("IN"):
		p.expect("(")
		result = test(In, column, list(p, ",", p.value)...)
		p.expect(")")
	case p.accept("LIKE"):
		result = test(Like, column, p.string())
	case strings.EqualFold(column, "WHERE"):
		p.failf("leave out the word WHERE")
	default:
		p.unexpected("a comparison, BETWEEN, IN, IS NULL or LIKE")
	}
	if negated {
		return Not(result)
	}
	return result
}

func (p *parser) column() string {
	if p.kind != tokenName && (p.kind != tokenWord || isReserved(p.text)) {
		p.unexpected("a column")
	}
	return p.advance()
}

func (p *parser) string() literal {
	if p.kind != tokenString {
		p.unexpected("a string in single quotes")
	}
	text := p.advance()
	if p.kind == tokenWord && p.input[p.start-1] == '\'' && !isReserved(p.text) {
		p.failf("to put a quote in a string, write it twice, as in 'it''s'")
	}
	return literal{form: formString, text: text}
}

func (p *parser) value() literal {
	switch {
	case p.kind == tokenNumber:
		number := p.advance()
		if len(number) == len("2024") && p.kind == tokenNumber && p.text[0] == '-' {
			p.failf("a date needs single quotes, as in '2024-02-29'")
		}
		return literal{form: formNumber, text: number}
	case p.kind == tokenString:
		return p.string()
	case p.accept("NULL"):
		return literalOf(nil)
	case p.accept("TRUE"):
		return literalOf(true)
	case p.accept("FALSE"):
		return literalOf(false)
	case p.accept("DATE"), p.accept("TIMESTAMP"):
		return literal{form: formTime, text: p.string().text}
	}
	p.unexpected("a value, such as 7 or 'text' in single quotes")
	return literal{}
}
