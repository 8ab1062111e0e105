package input

import "testing"

func TestJSONRows(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		opts    Options
		want    []string
	}{
		"escapes":           {`{"text": "a\n\u00e9\ud83d\ude00\""}`, Options{}, []string{"text=a\né😀\""}},
		"null and missing":  {`{"text": null} {} {"text": ""}`, Options{}, []string{"", "", "text="}},
		"an indented array": {"[\n {\n  \"text\": \"a\"\n },\n {\"text\": \"b\"}\n]", Options{}, []string{"text=a", "text=b"}},
		"lists and objects": {`{"tags": ["a", "b"], "by": [{"name": "c", "age": 3}]}`, Options{}, []string{"tags=a|tags=b|by.name=c"}},
		"a number as text":  {`{"text": "a"} {"text": 1.50}`, Options{}, []string{"text=a", "text:1.50"}},
		"stored as written": {`{"text": "a", "at": {"x": [1, 2]}}`, Options{Store: []string{"at"}}, []string{`text=a|at:{"x":[1,2]}`}},
		"text or an object": {`{"at": "a"} {"at": [{"x": 1}, "b"]}`, Options{Store: []string{"at"}}, []string{"at=a", `at:{"x":1}|at=b`}},
		"half a surrogate":  {`{"text": "\ud83d"} {"text": "\ud83d\u0041b"}`, Options{}, []string{"text=\ufffd", "text=\ufffdAb"}},
		"ids past 2^53":     {`{"id": 9007199254740993, "t": "a"} {"id": "7", "t": "b"}`, Options{ID: "id"}, []string{"#9007199254740993 t=a", "#7 t=b"}},
		"keys spelled anew": {`{"Text": "a"} {"text ": "b"}`, Options{Text: []string{"text"}}, []string{"text=a", "text=b"}},
		"keys side by side": {`{"Text": "a", "text": "b"}`, Options{Text: []string{"text"}}, []string{"text=b"}},
	} {
		t.Run(name, func(t *testing.T) { readOne(t, "a.jsonl", c.content, c.opts).wantRows(t, c.want...) })
	}
}

func TestJSONFaultsNameTheirLine(t *testing.T) {
	const good = `{"id": 1, "text": "a"}` + "\n"
	for want, second := range map[string]string{
		`a.jsonl:2: invalid JSON: invalid character`:            `{"id": 2, "text": "b"` + "\n" + good,
		`a.jsonl:4: invalid JSON`:                               "\n\nwords\n",
		`a.jsonl:2: invalid JSON: the file ends in the middle`:  `{"id": 2, "text": "b`,
		`a.jsonl:2: invalid JSON: it has no NaN`:                `{"id": 2, "price": NaN}`,
		`a.jsonl:2: a row must be a JSON object`:                `"b"`,
		`a.jsonl:2: column "id": "-2" is not a row id`:          `{"id": -2}`,
		`a.jsonl:2: column "id": "1e17" is not a row id`:        `{"id": 1e17}`,
		`a.jsonl:2: the row has no id in the column "id"`:       `{"text": "b"}`,
		`a.jsonl:2: the column "id" has more than one row id`:   `{"id": [2, 3]}`,
		`a.jsonl:2: the column "text" holds an object; name a `: `{"id": 2, "text": {"en": "b"}}`,
	} {
		readOne(t, "a.jsonl", good+second, Options{ID: "id", Text: []string{"text"}}).wantError(t, want)
	}
	readOne(t, "a.jsonl", good, Options{Text: []string{"body"}}).wantError(t, `a.jsonl: there is no column "body"; the columns are "id", "text"`)
	readOne(t, "a.jsonl", `{"n": 1}`, Options{}).wantError(t, "no column holds text")
	readOne(t, "a.jsonl", "", Options{}).wantError(t, "a.jsonl: there are no rows")
}

func TestTextThatIsNotUTF8IsPointedOut(t *testing.T) {
	for _, text := range []string{"caf\xe9", "caf\xe9\\n"} {
		readOne(t, "a.jsonl", `{"text": "`+text+`"}`, Options{}).wantRemark(t, "a.jsonl:1: bytes that are not UTF-8")
	}
}

func TestRowsInsideOneObjectArePointedOut(t *testing.T) {
	for _, content := range []string{`{"data": [{"text": "a"}, {"text": "b"}]}`, `{"text": {"0": "a", "1": "b"}}`} {
		readOne(t, "a.json", content, Options{}).wantRemark(t, "a.json: the whole file is one object")
	}
}

func TestAnObjectThatIsIndexedWholeIsPointedOut(t *testing.T) {
	readOne(t, "a.jsonl", `{"at": "a"} {"at": {"x": 1}}`, Options{Store: []string{"at"}}).wantRemark(t, "keys and all")
}
