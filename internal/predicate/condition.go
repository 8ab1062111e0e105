package predicate

// A Condition is a set of values of one column, which may include null.
type Condition struct {
	Column string
	Type   Type
	// Query, if not nil, makes this a MATCH, which is the caller's to evaluate. The rows
	// that meet it are those that the query finds or, if Negated, all the others.
	Query   *string
	Negated bool
	Nulls   bool // whether null meets it

	edges   edges
	pattern pattern // which values within the edges must fit too or, if Negated, not fit
}

// Anything returns the condition that every row meets.
func Anything(t Type) *Condition { return &Condition{Type: t, Nulls: true, edges: everything} }

// Holds reports whether a value meets the condition.
func (c *Condition) Holds(v Value) bool {
	if !v.Valid {
		return c.Nulls
	}
	return c.edges.upTo(&v)%2 == 1 && c.Fits(v.Text)
}

// HasPattern reports whether a value within the Edges must also pass Fits.
func (c *Condition) HasPattern() bool { return c.pattern != nil }

// Fits reports whether a string passes the pattern, if there is one.
func (c *Condition) Fits(s string) bool { return c.pattern == nil || c.pattern.fits(s) != c.Negated }

// Empty reports whether nothing can meet the condition, not even null.
func (c *Condition) Empty() bool { return c.Query == nil && !c.Nulls && len(c.edges) == 0 }

// TakesAllValues reports whether everything meets the condition, except perhaps null.
func (c *Condition) TakesAllValues() bool {
	return c.pattern == nil && len(c.edges) == 1 && Compare(c.edges[0], Value{}) == 0
}

// Bounds is what is known of some values without reading them.
type Bounds struct {
	Min, Max Value // both null if all the values are
	HasNulls bool
}

// MayHold is false only if no value within some bounds meets the condition.
func (c *Condition) MayHold(b Bounds) bool {
	if b.HasNulls && c.Nulls || c.Query != nil {
		return true
	}
	below := c.edges.upTo(&b.Min)
	return b.Min.Valid && (below%2 == 1 || c.edges.upTo(&b.Max) > below)
}

// Edges returns the rising points at which the values that meet the condition start and stop
// in turn, its pattern aside. A value is included at a start, and not at a stop.
func (c *Condition) Edges() Values { return Values(c.edges) }

// Runs yields the runs of some values that meet the condition. There is at least one value.
func (c *Condition) Runs(values Values, yield func(from, to int)) {
	for edge, to := c.edges.upTo(&values[0])&^1, 0; edge < len(c.edges) && to < len(values); edge += 2 {
		from := values.Seek(to, c.edges[edge])
		if to = len(values); edge+1 < len(c.edges) {
			to = values.Seek(from, c.edges[edge+1])
		}
		if c.pattern == nil && from < to {
			yield(from, to)
		}
		for i := from; c.pattern != nil && i < to; i++ {
			if c.Fits(values[i].Text) {
				yield(i, i+1)
			}
		}
	}
}
