package scalar

import "unicode/utf8"

// maxDepth bounds the nesting of a predicate, and so the stack of all that walks one.
const maxDepth = 200

// Parse reads a predicate in the syntax of SQL's WHERE clause. An error names the place.
func Parse(where string) (Predicate, error) {
	p := parser{lexer: lexer{input: where}}
	if !utf8.ValidString(where) {
		p.failf("it is not UTF-8")
	}
	p.advance()
	predicate := p.or()
	if p.kind != tokenEnd {
		p.unexpected("AND, OR or the end")
	}
	if predicate.depth() > maxDepth {
		p.failTooDeep()
	}
	if p.err != nil {
		return Predicate{}, p.err
	}
	return predicate, nil
}

func (p Predicate) depth() (deepest int) {
	for _, part := range p.parts {
		deepest = max(deepest, part.depth())
	}
	return deepest + 1
}

type parser struct {
	lexer
	depth int
}

func (p *parser) failTooDeep() { p.failf("it is nested more than %d deep", maxDepth) }

func list[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}

func (p *parser) or() Predicate  { return Or(list(p, "OR", p.and)...) }
func (p *parser) and() Predicate { return And(list(p, "AND", p.factor)...) }

func (p *parser) factor() Predicate {
	if p.depth++; p.depth > maxDepth {
		p.failTooDeep()
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		return Not(p.factor())
	case p.accept("TRUE"):
		return And()
	case p.accept("FALSE"):
		return Or()
	case p.accept("("):
		inner := p.or()
		p.expect(")")
		return inner
	}
	before := p.lexer
	if p.accept("MATCH") && p.accept("(") {
		column := p.column()
		p.expect(",")
		query := p.string()
		p.expect(")")
		return Match(column, query)
	}
	p.lexer = before // a column may be called match
	return p.test(p.column())
}

// test reads what follows a column's name.
func (p *parser) test(column string) Predicate {
	for _, op := range []operator{opEqual, opNotEqual, opLess, opLessOrEqual, opGreater, opGreaterOrEqual} {
		if p.accept(string(op)) || op == opEqual && p.accept("==") || op == opNotEqual && p.accept("!=") {
			return test(op, column, p.value())
		}
	}
	is := p.accept("IS")
	negated := p.accept("NOT")
	var result Predicate
	switch {
	case is:
		p.expect("NULL")
		result = IsNull(column)
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		result = Between(column, low, p.value())
	case p.accept("IN"):
		p.expect("(")
		result = In(column, list(p, ",", p.value)...)
		p.expect(")")
	case p.accept("LIKE"):
		result = Like(column, p.string())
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

func (p *parser) string() string {
	if p.kind != tokenString {
		p.unexpected("a string in single quotes")
	}
	return p.advance()
}

func (p *parser) value() any {
	switch {
	case p.kind == tokenNumber:
		return Number(p.advance())
	case p.kind == tokenString:
		return p.advance()
	case p.accept("NULL"):
		return nil
	case p.accept("TRUE"):
		return true
	case p.accept("FALSE"):
		return false
	case p.accept("DATE"), p.accept("TIMESTAMP"):
		return literal{formTime, p.string()}
	}
	p.unexpected("a value, such as 7 or 'text' in single quotes")
	return nil
}
