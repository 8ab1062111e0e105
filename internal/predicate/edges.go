package predicate

import "slices"

// edges is a set of values, as the rising points at which it starts and stops in turn.
// A value is in it if an odd number of them are at or below the value.
type edges []Value

// everything starts at the zero Value, which is at or below all others.
var everything = edges{{}}

// compared returns the values that stand in some relation to v.
func compared(op Operator, v Value) edges {
	switch op {
	case NotEqual:
		return edges{v, v.next()}.complement()
	case Less:
		return edges{v}.complement()
	case LessOrEqual:
		return edges{v.next()}.complement()
	case Greater:
		return edges{v.next()}
	case GreaterOrEqual:
		return edges{v}
	}
	return edges{v, v.next()}
}

// listed returns the set of some values, which it sorts.
func listed(values []Value) edges {
	slices.SortFunc(values, Compare)
	e := make(edges, 0, 2*len(values))
	for _, v := range slices.Compact(values) {
		if n := len(e); n > 0 && e[n-1] == v { // the string before, with a zero byte more
			e[n-1] = v.next()
		} else {
			e = append(e, v, v.next())
		}
	}
	return e
}

// upTo counts the edges at or below a value. A scan of a column calls it for every row.
func (e edges) upTo(v *Value) int {
	from, to := 0, len(e)
	for from < to {
		middle := int(uint(from+to) / 2)
		if at := &e[middle]; at.High < v.High || at.High == v.High && Compare(*at, *v) <= 0 {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}

func (e edges) complement() edges {
	if len(e) > 0 && Compare(e[0], Value{}) == 0 {
		return e[1:]
	}
	return slices.Concat(everything, e)
}

// combine returns the union of one or more sets, or else their intersection.
func combine(sets []edges, union bool) edges {
	if len(sets) == 1 {
		return sets[0]
	}
	a, b := combine(sets[:len(sets)/2], union), combine(sets[len(sets)/2:], union)
	result := make(edges, 0, len(a)+len(b))
	for i, j := 0, 0; i < len(a) || j < len(b); {
		order := len(b) - j - (len(a) - i) // right if either has run out
		if i < len(a) && j < len(b) {
			order = Compare(a[i], b[j])
		}
		var at Value
		if order <= 0 {
			at, i = a[i], i+1
		}
		if order >= 0 {
			at, j = b[j], j+1
		}
		inside := i & j & 1
		if union {
			inside = (i | j) & 1
		}
		if inside != len(result)&1 {
			result = append(result, at)
		}
	}
	return result
}
