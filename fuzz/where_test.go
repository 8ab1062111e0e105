package fuzz

import (
	"testing"

	"github.com/tarn/tarn/internal/predicate"
)

func FuzzWhere(f *testing.F) {
	f.Add("n >= 2020 AND s IN ('en', 'it''s', NULL)")
	f.Add("NOT (d BETWEEN -1.5 AND 2e1 OR `a b` IS NOT NULL) OR s NOT LIKE 'a\\%_%'")
	f.Add("MATCH(s, 'lake') AND t < TIMESTAMP '2020-01-02 03:04:05.678' AND TRUE")
	columns := map[string]predicate.Type{}
	for name, typ := range map[string]string{"n": "INT", "s": "STRING", "d": "DECIMAL(30, 2)", "t": "TIMESTAMP(6)", "a b": "DOUBLE"} {
		columns[name] = predicate.TypeOf(typ)
	}
	f.Fuzz(func(t *testing.T, where string) {
		p, err := predicate.Parse(where)
		if err != nil {
			return
		}
		again, err := predicate.Restore(p.String())
		if err != nil || again.String() != p.String() {
			t.Fatalf("%q prints as %q, which parses as %q, %v", where, p, again, err)
		}
		_, first := predicate.Bind(p, columns)
		if _, second := predicate.Bind(again, columns); (first == nil) != (second == nil) {
			t.Fatalf("%q binds with %v, and its printed form with %v", where, first, second)
		}
	})
}
