package query

import "strings"

// member reads the value of key into b, which is a query at the given depth.
func (c *cursor) member(b *body, key string, depth int) (err error) {
	clause := func() (Query, error) { return c.query(depth + 1) }
	switch key {
	case "query":
		b.match.Text, err = c.text()
	case "column":
		if !c.null() {
			b.match.Column, err = c.column()
		}
	case "columns":
		err = appendEach(c, &b.columns, c.column)
	case "boost":
		b.match.Boost, err = c.boost()
	case "boosts":
		err = appendEach(c, &b.boosts, c.boost)
	case "type":
		b.crossFields, err = true, c.crossFields()
	case "operator":
		b.match.Operator, err = c.operator()
	case "fuzziness":
		b.match.Fuzziness, err = c.fuzziness()
	case "max_expansions":
		b.match.MaxExpansions, err = c.count(1)
	case "prefix_length":
		b.match.PrefixLength, err = c.count(0)
	case "minimum_should_match":
		b.match.MinimumShouldMatch, err = c.count(0)
	case "slop":
		b.slop, err = c.count(0)
	case "must", "should", "must_not":
		err = appendEach(c, b.boolean.clauses(key), clause)
	case "queries":
		err = c.each(func() error { return c.pair(&b.boolean, depth) })
	case "positive":
		b.boost.Positive, err = clause()
	case "negative":
		b.boost.Negative, err = clause()
	case "negative_boost":
		b.boost.NegativeBoost = new(float32)
		*b.boost.NegativeBoost, err = c.float()
	}
	return err
}

// column trims a name, as Paimon's native engine does.
func (c *cursor) column() (string, error) {
	name, err := c.text()
	return strings.TrimSpace(name), err
}

// boost refuses zero, which only in Go stands for 1.
func (c *cursor) boost() (float32, error) {
	boost, err := c.float()
	if err == nil && boost == 0 {
		err = badBoost("", boost)
	}
	return boost, err
}

func (c *cursor) crossFields() error {
	name, err := c.text()
	if err == nil && name != "cross_fields" {
		err = faultAt("", `must be "cross_fields", not %.60q`, name)
	}
	return err
}

func (c *cursor) operator() (Operator, error) {
	switch name, err := c.text(); {
	case err != nil:
		return Or, err
	case strings.EqualFold(name, "or"):
		return Or, nil
	case strings.EqualFold(name, "and"):
		return And, nil
	default:
		return Or, faultAt("", `must be "Or" or "And", not %.60q`, name)
	}
}

func (c *cursor) fuzziness() (Fuzziness, error) {
	if c.null() {
		return Auto, nil
	}
	if c.peek() != '"' {
		edits, err := c.count(0)
		return Fuzziness(edits), err
	}
	name, err := c.text()
	if err == nil && !strings.EqualFold(name, "auto") {
		err = faultAt("", `must be 0, 1, 2 or "auto", not %.60q`, name)
	}
	return Auto, err
}

// pair reads a clause in the form ["Must", query] and adds it to q.
func (c *cursor) pair(q *Boolean, depth int) error {
	if err := c.enter('[', `a list such as ["Must", query]`); err != nil {
		return err
	}
	name, err := c.text()
	if err != nil {
		return within("[0]", err)
	}
	clauses := q.clauses(strings.ToLower(name))
	if clauses == nil {
		return faultAt("[0]", `must be "Must", "Should" or "MustNot", not %.60q`, name)
	}
	clause, err := c.query(depth + 1)
	if err != nil {
		return within("[1]", err)
	}
	if c.more() {
		return faultAt("", "must end after its query")
	}
	*clauses = append(*clauses, clause)
	return nil
}

// clauses returns the list with a lower-case name, or nil.
func (q *Boolean) clauses(name string) *[]Query {
	switch name {
	case "must":
		return &q.Must
	case "should":
		return &q.Should
	case "must_not", "mustnot":
		return &q.MustNot
	}
	return nil
}
