package query_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

func newIndex(t *testing.T, options map[string]string, rows ...oracle.Row) *oracle.Index {
	t.Helper()
	index, err := oracle.New(options, rows)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

// sketch prints what the text syntax makes, more briefly than JSON does.
func sketch(q query.Query) string {
	leaf := func(kind, text, column string, distance int, boost float32) string {
		s := kind + "(" + strings.TrimPrefix(column+":", ":") + text + ")"
		if distance != 0 {
			s += fmt.Sprint("~", distance)
		}
		if boost != 0 {
			s += fmt.Sprint("^", boost)
		}
		return s
	}
	switch q := q.(type) {
	case *query.Match:
		return leaf([]string{query.Or: "any", query.And: "all"}[q.Operator], q.Text, q.Column, int(q.Fuzziness), q.Boost)
	case *query.Phrase:
		return leaf("phrase", q.Text, q.Column, q.Slop, q.Boost)
	case *query.Prefix:
		return leaf("prefix", q.Text, q.Column, 0, q.Boost)
	case *query.Wildcard:
		return leaf("wildcard", q.Text, q.Column, 0, q.Boost)
	case *query.MatchAll:
		return leaf("rows", "", "", 0, q.Boost)
	}
	b := q.(*query.Boolean)
	var parts []string
	for i, clauses := range [][]query.Query{b.Must, b.Should, b.MustNot} {
		for _, clause := range clauses {
			parts = append(parts, []string{"+", "", "-"}[i]+sketch(clause))
		}
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// checkReadings holds both parsers to the sketch of each text.
func checkReadings(t *testing.T, options, readings map[string]string) {
	t.Helper()
	index := newIndex(t, options)
	for text, want := range readings {
		q, err := query.Parse(text, index)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if strict, lenient := sketch(q), sketch(query.ParseLenient(text, index)); strict != want || lenient != want {
			t.Errorf("%s:\n strict %s\nlenient %s\n   want %s", text, strict, lenient, want)
		}
	}
}

func TestTextClauses(t *testing.T) {
	checkReadings(t, nil, map[string]string{
		`lake`:                "any(lake)",
		" data \t\u3000lake ": "any(data lake)",
		`lake +paimon -draft`: "[+any(paimon) any(lake) -any(draft)]",
		`"data lake"`:         "phrase(data lake)",
		`“data lake”~2^3`:     "phrase(data lake)~2^3",
		`"say \"hi\""`:        `phrase(say "hi")`,
		`run*`:                "prefix(run)",
		`app?e`:               "wildcard(app?e)",
		`*ing`:                "wildcard(*ing)",
		`colour~1`:            "any(colour)~1",
		`colour~`:             "any(colour)~-1",
		`colour^2~1`:          "any(colour)~1^2",
		`(red^2 fox)^1.5`:     "[any(red)^3 any(fox)^1.5]",
		`*`:                   "rows()",
		`e-mail os.Open`:      "[phrase(e-mail) phrase(os.Open)]",
		`+tcp/ip`:             "all(tcp/ip)",
		`\-draft run\*`:       "[any(-draft) any(run*)]",
	})
}

func TestTextOperators(t *testing.T) {
	checkReadings(t, nil, map[string]string{
		`x AND y`:           "[+any(x) +any(y)]",
		`x OR y`:            "any(x y)",
		`x OR y AND z`:      "[any(x) [+any(y) +any(z)]]",
		`(x OR y) AND z`:    "[+any(x y) +any(z)]",
		`x NOT y`:           "[any(x) -any(y)]",
		`x AND NOT y`:       "[+any(x) -any(y)]",
		`x AND NOT(y OR z)`: "[+any(x) -any(y z)]",
		`x OR NOT y`:        "[any(x) [+rows() -any(y)]]",
		`x NOT y AND NOT z`: "[any(x) -any(y z)]",
		`NOT NOT x`:         "[+rows() -[+rows() -any(x)]]",
		`x and y`:           "any(x and y)",
		`ANDROID ORE NOTE`:  "any(ANDROID ORE NOTE)",
		`-draft`:            "[+rows() -any(draft)]",
		`* -draft`:          "[+rows() -any(draft)]",
	})
}

func TestClauseWithNoTokensIsDropped(t *testing.T) {
	checkReadings(t, nil, map[string]string{
		`+the +lake`:         "any(lake)",
		`the AND lake`:       "any(lake)",
		`lake -the`:          "any(lake)",
		`+"to be" +(of) fox`: "any(fox)",
		`the`:                "any()",
		`-the`:               "any()",
		``:                   "any()",
	})
}

func TestPunctuationJustSearches(t *testing.T) {
	checkReadings(t, nil, map[string]string{
		`C++`:             "any(C++)",
		`what is a lake?`: "any(what is a lake)",
		`http://a.b/c`:    "any(http://a.b/c)",
		`http://a.b/c?d`:  "any(http://a.b/c?d)",
		`12:30`:           "any(12:30)",
		`C:\Users`:        `any(C:\Users)`,
		`--verbose`:       "any(--verbose)",
		`select * from`:   "any(select from)",
		`title:lake`:      "any(title:lake)",
	})
}

func TestTextFields(t *testing.T) {
	checkReadings(t, map[string]string{"text-fields": "title,body"}, map[string]string{
		`lake run*`:             "[any(lake) prefix(run)]",
		`title:index`:           "any(title:index)",
		`-title:"big lake" x`:   "[any(x) -phrase(title:big lake)]",
		`title:(x y body:z)`:    "[any(title:x y) any(body:z)]",
		`title:*`:               "prefix(title:)",
		`"data lake"`:           "[phrase(title:data lake) phrase(body:data lake)]",
		`author:smith title:of`: "any(author:smith)",
	})
	checkReadings(t, map[string]string{"text-fields": "body,tag", "fields.tag.tokenizer": "raw", "fields.tag.with-position": "false"}, map[string]string{
		`the`:         "all(tag:the)",
		`red fox`:     "[any(body:red fox) all(tag:red) all(tag:fox)]",
		`"red fox"`:   "phrase(body:red fox)",
		`tag:red\ fo`: "all(tag:red fo)",
	})
	checkReadings(t, map[string]string{"tokenizer": "ngram"}, map[string]string{
		`lake tarn`: "[phrase(lake) phrase(tarn)]",
		`lakes*`:    "[prefix(lakes) phrase(lakes)]",
	})
	checkReadings(t, map[string]string{"with-position": "false"}, map[string]string{`e-mail`: "all(e-mail)"})
}

func TestFaultsArePlacedOrReadAsWords(t *testing.T) {
	index := newIndex(t, nil)
	for _, c := range []struct {
		text           string
		offset         int
		cause, lenient string
	}{
		{`big "data lake`, 4, "never closed", "any(big data lake)"},
		{`12" pizza`, 2, "a quote inside a word", `any(12" pizza)`},
		{`x (y z`, 2, "never closed", "[any(x) any(y z)]"},
		{`x) y`, 1, "closes nothing", "any(x y)"},
		{`main()`, 4, "empty", "any(main)"},
		{`x AND`, 2, "needs a clause after it", "any(x AND)"},
		{`OR x`, 0, "needs a clause before it", "any(OR x)"},
		{`x NOT`, 2, "needs a clause after it", "any(x NOT)"},
		{`x - y`, 2, "right after it", "any(x - y)"},
		{`text: x`, 0, "right after its colon", "any(text: x)"},
		{`lake~3`, 4, "0, 1, 2 or nothing", "any(lake~3)"},
		{`x^y`, 1, "a number above 0", "any(x^y)"},
		{`x^0`, 1, "a number above 0", "any(x^0)"},
		{`x^2^3`, 1, "one ~ and one ^", "any(x^2^3)"},
		{`~5 km`, 0, "right before it", "any(~5 km)"},
		{`"x y"~z`, 5, "a whole number", "[phrase(x y) any(~z)]"},
		{`(x)~1`, 3, "cannot follow", "[any(x) any(~1)]"},
	} {
		_, err := query.Parse(c.text, index)
		if fault, ok := errors.AsType[*query.SyntaxError](err); !ok || fault.Offset != c.offset || !strings.Contains(fault.Cause, c.cause) {
			t.Errorf("%s: got %v, want %q at byte %d", c.text, err, c.cause, c.offset)
		}
		if got := sketch(query.ParseLenient(c.text, index)); got != c.lenient {
			t.Errorf("%s: lenient reading %s, want %s", c.text, got, c.lenient)
		}
	}
}

func TestTextPastALimit(t *testing.T) {
	index := newIndex(t, nil)
	for _, piece := range []string{"(", "NOT ", `""`, "x ", "+x ", "x OR ", "x AND ", "(x)", `"x"~y `} {
		for _, bytes := range []int{query.MaxBytes - 10, query.MaxBytes + 10} {
			text := strings.Repeat(piece, bytes/len(piece)) + "x"
			if _, err := query.Parse(text, index); err == nil || !strings.Contains(err.Error(), "limit") {
				t.Errorf("%d bytes of %s: got %.100v, want a limit", bytes, piece, err)
			}
			if err := query.Validate(query.ParseLenient(text, index)); (err != nil) != (bytes > query.MaxBytes) {
				t.Errorf("%d bytes of %s, lenient: %v", bytes, piece, err)
			}
		}
	}
}
