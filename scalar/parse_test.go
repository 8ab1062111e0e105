package scalar_test

import (
	"strings"
	"testing"

	"github.com/tarn/tarn/scalar"
)

func TestParseGivesTheCanonicalForm(t *testing.T) {
	for where, want := range map[string]string{
		"a=1 or b!=2 and not c<=-.5e3":            "a = 1 OR (b <> 2 AND NOT c <= -.5e3)",
		"a not between 1 and 2 and b is not null": "NOT (a >= 1 AND a <= 2) AND NOT b IS NULL",
		`"a b" not in ('it''s', null, true)`:      "NOT `a b` IN ('it''s', NULL, TRUE)",
		"match(body, 'lake') and match == 1":      "MATCH(body, 'lake') AND match = 1",
		"date > date '2020-01-02'\r\n":            "date > TIMESTAMP '2020-01-02'",
		"年份\u00a0like 'a%' or false":              "年份 LIKE 'a%' OR FALSE",
	} {
		if got := must(scalar.Parse(where)).String(); got != want {
			t.Errorf("%s: got %s, want %s", where, got, want)
		}
	}
}

func TestBadFiltersSayWhy(t *testing.T) {
	columns := map[string]scalar.Type{}
	for name, typ := range map[string]string{"n": "TINYINT", "s": "STRING", "d": "DECIMAL(4, 2)", "day": "DATE", "at": "TIMESTAMP(3)", "f": "FLOAT", "list": "ARRAY"} {
		columns[name] = scalar.TypeOf(typ)
	}
	for where, want := range map[string]string{
		"":                                "expected a column, but the filter ends",
		"n = 1 n":                         "at character 7 of the filter: expected AND, OR or the end",
		"s = 'x":                          "never closed",
		`s = "x"`:                         "single quotes",
		"s = ‘x’":                         "curly quote",
		strings.Repeat("(", 1e6):          "nested more than 200",
		"m = 1":                           `no column "m"`,
		"n = 128":                         "128 does not fit the type TINYINT",
		"n < 1.5":                         "does not fit",
		"n = 1e999999999":                 "does not fit",
		"n = '1'":                         "does not fit",
		"s = 1":                           "does not fit",
		"d = 100":                         "does not fit",
		"d = 0.125":                       "does not fit",
		"f = 1e39":                        "does not fit",
		"day = '2021-02-29'":              "does not fit",
		"day = '2021-02-01 10:00:00'":     "does not fit",
		"at = '2021-02-01 10:00:00.0001'": "does not fit",
		"at = '2021-02-01T10:00:00Z'":     "does not fit",
		"list = 1":                        "does not fit",
		"n LIKE '1%'":                     "LIKE needs a string",
		`s LIKE 'a\'`:                     "ends in a backslash",
	} {
		p, err := scalar.Parse(where)
		if err == nil {
			_, err = scalar.Bind(p, columns)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", where, err, want)
		}
	}
}
