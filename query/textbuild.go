package query

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
)

// scope is what a clause inherits from the groups around it.
type scope struct {
	field *field // nil for all
	boost float32
	// binding is set under a plus, a minus or AND, where a word of several tokens
	// decides which rows match and so has to be there in full.
	binding bool
}

func (s scope) enter(c *clause) scope {
	s.field = cmp.Or(c.field, s.field)
	s.binding = s.binding || c.sign != optionalClause
	if c.boost != 0 {
		s.boost = min(max(cmp.Or(s.boost, 1)*c.boost, math.SmallestNonzeroFloat32), math.MaxFloat32)
	}
	return s
}

// builder turns clauses into queries. A nil query is a clause that was dropped.
type builder struct {
	fields []*field
	// So that many clauses over many fields stop at a limit: the queries made for single
	// fields, and the fewest tokens that the clauses so far could have.
	leaves, tokens int
}

func (b *builder) limit() error {
	switch {
	case b.leaves > MaxClauses:
		return errManyClauses
	case b.tokens > MaxTokens:
		return errManyTokens
	}
	return nil
}

func (b *builder) build(c *clause, s scope) Query {
	s = s.enter(c)
	switch {
	case c.form == groupForm:
		return b.group(c.parts, s)
	case c.form == phraseForm:
		return b.phrase(c, s)
	case c.isStar() && s.field == nil:
		return &MatchAll{Boost: s.boost}
	}
	return b.eachField(s, func(t target) Query { return t.word(c, s.binding) })
}

// isStar reports whether c is a pattern that anything fits.
func (c *clause) isStar() bool {
	return c.form == wordForm && c.text != "" && strings.Trim(c.text, "*") == ""
}

func (b *builder) group(parts []*clause, s scope) Query {
	var q Boolean
	var plain []string
	var star Query
	plainAt := 0
	for _, part := range parts {
		if part.isPlain(s.binding) {
			if plain == nil {
				plainAt = len(q.Should)
			}
			plain = append(plain, part.text)
			continue
		}
		switch built := b.build(part, s); {
		case built == nil:
		case part.sign == excludedClause:
			q.MustNot = append(q.MustNot, built)
		case part.isStar() && s.enter(part).field == nil:
			star = built
		case part.sign == requiredClause:
			q.Must = append(q.Must, built)
		default:
			q.Should = append(q.Should, built)
		}
	}
	if plain != nil {
		joined := strings.Join(plain, " ")
		if words := b.eachField(s, func(t target) Query { return t.plainWords(plain, joined) }); words != nil {
			q.Should = slices.Insert(q.Should, plainAt, words)
		}
	}

	switch positive := slices.Concat(q.Must, q.Should); {
	case len(positive) == 1 && q.MustNot == nil:
		return positive[0]
	case len(positive) > 0: // a star among other words, as in "select * from", is punctuation
	case q.MustNot == nil:
		return star
	default:
		q.Must = []Query{cmp.Or[Query](star, &MatchAll{Boost: s.boost})}
	}
	return &q
}

// isPlain reports whether c is a word that can share a Match with its neighbours.
func (c *clause) isPlain(binding bool) bool {
	return c.form == wordForm && c.sign == optionalClause && c.field == nil && c.suffix == suffix{} &&
		c.text != "" && !strings.ContainsAny(c.text, `*?\`) && !isCompound(c.text) && operatorFor(c.text, binding) == Or
}

// phrase searches the fields that have positions. If none has, the search says so.
func (b *builder) phrase(c *clause, s scope) Query {
	text := unescape(c.text)
	positions := slices.ContainsFunc(b.fieldsIn(s), func(f *field) bool { return f.positions })
	return b.eachField(s, func(t target) Query {
		if positions && !t.positions {
			return nil
		}
		return t.phrase(text, c.distance)
	})
}

func (b *builder) fieldsIn(s scope) []*field {
	if s.field != nil {
		return []*field{s.field}
	}
	return b.fields
}

// eachField returns the sum of what in makes for each field of the scope. It names no
// column where that means the same.
func (b *builder) eachField(s scope, in func(target) Query) Query {
	if b.tokens += len(b.fieldsIn(s)); b.limit() != nil {
		return nil
	}
	if s.field == nil && len(b.fields) > 0 {
		first := in(target{field: b.fields[0], boost: s.boost})
		differs := func(f *field) bool {
			return !searchesAllFields(first) || !reflect.DeepEqual(first, in(target{field: f, boost: s.boost}))
		}
		if !slices.ContainsFunc(b.fields[1:], differs) {
			return first
		}
	}
	var sum []Query
	for _, f := range b.fieldsIn(s) {
		q := in(target{f, f.name, s.boost})
		if several, ok := q.(*Boolean); ok {
			sum = append(sum, several.Should...)
		} else if q != nil {
			sum = append(sum, q)
		}
		if b.leaves+len(sum) > MaxClauses {
			break
		}
	}
	b.leaves += len(sum)
	return anyOf(sum...)
}

func searchesAllFields(q Query) bool {
	switch q.(type) {
	case *Match, *Prefix, *Wildcard:
		return true
	}
	return false
}

// anyOf returns the sum of the queries that are not nil.
func anyOf(queries ...Query) Query {
	switch queries = slices.DeleteFunc(queries, func(q Query) bool { return q == nil }); len(queries) {
	case 0:
		return nil
	case 1:
		return queries[0]
	}
	return &Boolean{Should: queries}
}
