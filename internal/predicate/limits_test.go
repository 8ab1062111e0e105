package predicate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

// filled puts as many numbered items between a head and a tail as the limit on bytes allows.
func filled(head, item, tail string) string {
	text := []byte(head)
	for i := 0; len(text)+len(item)+len(tail)+8 < maxBytes; i++ {
		text = append(text, strings.ReplaceAll(item, "#", fmt.Sprint(i))...)
	}
	return string(text) + tail
}

func TestFiltersWithinTheLimitsWorkAndSurviveTheirTextForm(t *testing.T) {
	within := map[string]string{
		"brackets": strings.Repeat("(", maxLevels-1) + "n=1" + strings.Repeat(")", maxLevels-1),
		"NOTs":     strings.Repeat("NOT ", maxLevels-1) + "n=1",
		"clauses":  strings.Repeat("s LIKE'%_a'OR ", maxClauses-1) + "n=1",
		"pattern":  filled("s LIKE '", "%_", "b'"),
		"digits":   filled("d = 1.", "0", ""),
	}
	if faulttest.Stress {
		within["list"] = filled("big IN(", "#,", "0)")
		within["short list"] = filled("n IN(", "1,", "0)")
		within["dates"] = filled("day IN(", "DATE'2024-2-9',", "NULL)")
		within["ranges"] = filled("", "big BETWEEN # AND # OR ", "FALSE")
		within["deep list"] = filled(strings.Repeat("big>-1 AND(big<-1 OR(", maxLevels/2-1)+"big IN(", "#,", "0)"+strings.Repeat("))", maxLevels/2-1))
	}
	for name, where := range within {
		err := faulttest.Bounded(t, name, 2<<30, func() error {
			tree, err := Parse(where)
			if err == nil {
				tree, err = Restore(tree.String())
			}
			if err != nil {
				return err
			}
			f, err := Bind(tree, columns)
			if err == nil {
				f.Holds(func(c *Condition) bool { return c.Holds(Text(strings.Repeat("b", 100))) })
			}
			return err
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFiltersPastTheLimitsAreRefused(t *testing.T) {
	for where, want := range map[string]error{
		"s = '" + strings.Repeat("a", maxBytes) + "'":   errTooLong,
		strings.Repeat("(", maxBytes):                   errTooDeep,
		strings.Repeat("NOT ", maxLevels) + "n=1":       errTooDeep,
		strings.Repeat("n=1 OR ", maxClauses) + "n=1":   errManyClauses,
		strings.Repeat("TRUE OR ", maxClauses) + "TRUE": errManyClauses,
	} {
		err := faulttest.Bounded(t, want.Error(), 64<<20, func() error { _, err := Parse(where); return err })
		if !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", where, err, want)
		}
	}
}

func TestTreesBuiltInGoHaveTheSameLimits(t *testing.T) {
	one := Test(Equal, "n", 1)
	grown := func(times int, grow func(Tree) Tree) Tree {
		tree := one
		for range times {
			tree = grow(tree)
		}
		return tree
	}
	for name, c := range map[string]struct {
		tree Tree
		want error
	}{
		"added one by one": {grown(maxClauses-1, func(t Tree) Tree { return And(t, one) }), nil},
		"doubled":          {grown(100, func(t Tree) Tree { return Or(t, t) }), errManyClauses},
		"negated":          {grown(maxLevels, Not), errTooDeep},
		"long":             {Test(In, "s", strings.Repeat("a", maxBytes)), errTooLong},
	} {
		err := faulttest.Bounded(t, name, 128<<20, func() error { _, err := Bind(c.tree, columns); return err })
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
