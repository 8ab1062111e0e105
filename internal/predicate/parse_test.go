package predicate

import (
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var columns = map[string]Type{
	"n": TypeOf("TINYINT"), "big": TypeOf("BIGINT"), "s": TypeOf("STRING"), "d": TypeOf("decimal (4,2)"), "f": TypeOf("FLOAT"),
	"day": TypeOf("DATE"), "at": TypeOf("TIMESTAMP(3)"), "utc": TypeOf("TIMESTAMP(9) WITH LOCAL TIME ZONE"),
	"ok": TypeOf("BOOLEAN NOT NULL"), "list": TypeOf("ARRAY<INT>"),
}

func bindText(where string) (*Filter, error) {
	t, err := Parse(where)
	if err != nil {
		return nil, err
	}
	return Bind(t, columns)
}

func TestParseGivesTheCanonicalForm(t *testing.T) {
	for where, want := range map[string]string{
		"a=1 or b!=2 and not c<=-.5e3":            "a = 1 OR (b <> 2 AND NOT c <= -.5e3)",
		"a not between 1 and 2 and b is not null": "NOT a BETWEEN 1 AND 2 AND NOT b IS NULL",
		`"a b" not in ('it''s', null, true)`:      "NOT `a b` IN ('it''s', NULL, TRUE)",
		"match(body, 'lake') and match == 1":      "MATCH(body, 'lake') AND match = 1",
		"\ufeffdate > date '2020-01-02'\r\n":      "date > TIMESTAMP '2020-01-02'",
		"年份\u00a0like 'a%' or false":              "年份 LIKE 'a%' OR FALSE",
		"((a='x'and b=2) and where=3)":            "a = 'x' AND b = 2 AND where = 3",
	} {
		if got := must(Parse(where)).String(); got != want {
			t.Errorf("%s: got %s, want %s", where, got, want)
		}
	}
}

func TestSpellingsOfOneValueAreEqual(t *testing.T) {
	for column, spellings := range map[string][]string{
		"big": {"1200", "+1200", "01200", "1200.", "1200.00", "1.2E3", "12e+2", ".12e4", "120000e-2"},
		"n":   {"0", "-0", "0.0e999999999999"},
		"d":   {"-10.5", "-10.500", "-105e-1", "-0010.5"},
		"f":   {"'Infinity'", "'inf'", "'+Inf'"},
		"ok":  {"TRUE", "true"},
		"day": {"'2024-02-09'", "date'2024-2-9'", "'2024/02/09'", "'2024.2.09'", "' 2024-02-09 '", "'2024-02-09 00:00:00.000'", "'2024-02-09T0:00'"},
		"at":  {"'2024-02-09 09:30:00.25'", "'2024-02-09t9:30:00,250'", "TIMESTAMP '2024/2/9  09:30:00.250000000000'"},
		"utc": {
			"'2024-02-09 09:30:00'", "'2024-02-09T09:30:00Z'", "'2024-02-09t09:30z'", "'2024-02-09 09:30:00 UTC'",
			"'2024-02-09T10:30:00+01:00'", "'2024-02-09 10:30:00+01'", "'2024-02-09 15:00:00 +0530'", "'2024-02-08 23:00-10:30'",
		},
	} {
		want := must(bindText(column + " = " + spellings[0])).Condition.edges[0]
		for _, spelling := range spellings[1:] {
			if f, err := bindText(column + " = " + spelling); err != nil || f.Condition.edges[0] != want {
				t.Errorf("%s is not %s: %v", spelling, spellings[0], err)
			}
		}
	}
}

func TestBadFiltersSayWhy(t *testing.T) {
	for where, want := range map[string]string{
		"":                                       "expected a column, but the filter ends",
		"n = 1 n":                                "at character 7 of the filter: expected AND, OR or the end",
		"WHERE n = 1":                            "leave out the word WHERE",
		"s = 'x":                                 "never closed",
		`s = "x"`:                                "single quotes",
		"s = x":                                  "single quotes",
		"s = ‘x’":                                "curly quote",
		"s = 'it's'":                             "write it twice",
		`s = 'it\'s'`:                            "write it twice",
		"s = '\xff'":                             "not UTF-8",
		"m = 1":                                  `no column "m"; the columns are at, big`,
		"DAY IS NULL":                            `but there is "day"`,
		"n = 128":                                "128 does not fit the type TINYINT: it is out of range",
		"big = 9223372036854775808":              "out of range",
		"n < 1.5":                                "digits after the point",
		"n = 1e999999999999":                     "out of range",
		"n = '1'":                                "with no quotes",
		"s = 1":                                  "single quotes",
		"ok = 1":                                 "TRUE or FALSE",
		"d = 100":                                "out of range",
		"d = 0.125":                              "digits after the point",
		"f = 1e39":                               "out of range",
		"f = 'many'":                             "not a number",
		"day = 2021-02-01":                       "a date needs single quotes",
		"day = 20210201":                         "single quotes",
		"day = '01/02/2021'":                     "write the year first",
		"day = '2021-02-29'":                     "no such date",
		"day = '2021-02-01 10:00:00'":            "time of day",
		"at = '2021-02-01 10:00:00.0001'":        "digits after the point",
		"at = '2021-02-01T10:00:00Z'":            "time zone",
		"at = '2021-02-01 10:00:100'":            "as in '2024-02-29'",
		"at = '2021-02-01 10:00 PM'":             "as in '2024-02-29'",
		"utc = '2021-02-01 1:00:00.0000000001'":  "does not fit",
		"utc = '2021-02-01 10:00:00.0000000001'": "does not fit",
		"list = 1":                               "only IS NULL",
		"n LIKE '1%'":                            "LIKE needs a string",
		`s LIKE 'a\'`:                            "ends in a backslash",
	} {
		if _, err := bindText(where); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", where, err, want)
		}
	}
}

func TestAWholeFloatKeepsAllItsDigits(t *testing.T) {
	big := columns["big"]
	for value, want := range map[any]int64{float32(1 << 30): 1 << 30, float64(1 << 60): 1 << 60, float64(-1 << 63): -1 << 63, 1e18: 1e18} {
		if got, err := big.Value(value); err != nil || got.Int() != want {
			t.Errorf("%v: got %d, %v; want %d", value, got.Int(), err, want)
		}
	}
}
