package input

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"semicolons":         "id;title;price\n1;lake, small;1,5\n2;hill;2,5\n",
		"bars":               "id|title\n1|lake, small\n2|hill\n",
		"a separator line":   "sep=;\nid;title\n1;lake, small\n2;hill\n",
		"a title":            "Places,,\n,,\nid,title,price\n1,\"lake, small\",3\n2,hill,4\n",
		"a comment":          "# exported today\nid,title\n1,\"lake, small\"\n2,hill\n",
		"blank rows":         "id,title\n\n1,\"lake, small\"\n,\n2,hill\n\n",
		"spaces":             "id, title\n1, \"lake, small\"\n2, hill \n",
		"a last separator":   "id,title,\n1,\"lake, small\",\n2,hill,\n",
		"a data frame's ids": ",id,title\n0,1.0,\"lake, small\"\n1,2.0,hill\n",
	} {
		t.Run(name, func(t *testing.T) {
			readOne(t, "a.csv", content, Options{ID: "id"}).wantRows(t, "#1 title=lake, small", "#2 title=hill")
			readOne(t, "a.csv", content, Options{}).wantRows(t, "title=lake, small", "title=hill")
		})
	}
}

func TestTypedQuotesAreText(t *testing.T) {
	readOne(t, "a.tsv", "n\ttext\n1\t5\" disk\n2\t\"Hi,\" he said\n", Options{}).wantRows(t, `text=5" disk`, `text="Hi," he said`)
}

func TestQuotesThatMayJoinTheRowsOfTSVNeedAChoice(t *testing.T) {
	const content = "n\ttext\n1\t\"Heroes\n2\ta disk of 5\"\n"
	readOne(t, "a.tsv", content, Options{}).wantError(t, "a.tsv:2: this line and the next may each be a row")
	readOne(t, "a.tsv", content, Options{NoQuotes: true}).wantRows(t, `text="Heroes`, `text=a disk of 5"`)
	readOne(t, "a.tsv", content, Options{Format: CSV}).wantRows(t, "text=Heroes\n2\ta disk of 5")
	readOne(t, "a.tsv", "n\ttext\n1\t\"two\nlines\"\n", Options{}).wantRows(t, "text=two\nlines")
}

func TestTableOptionsOverruleTheGuess(t *testing.T) {
	readOne(t, "a.csv", "1,lake\n2,hill\n", Options{NoHeader: true}).wantRows(t, "column2=lake", "column2=hill")
	readOne(t, "a.csv", "a,b\nn,text\n1,lake\n", Options{HeaderLine: 2}).wantRows(t, "text=lake")
	readOne(t, "a.csv", "n:text\n1:a,b\n", Options{Separator: ':'}).wantRows(t, "text=a,b")
}

func TestTableFaultsNameTheirLine(t *testing.T) {
	for want, content := range map[string]string{
		"a.csv:3: a quote opens a field that is never closed":         "n,text\n1,a\n2,\"b\n3,c\n",
		"a.csv:2: a quote opens a field, but the next one, on line 3": "n,text\n1,\"a\n2,\"b\"\n",
		`a.csv:3: field 3 ("c") is under no column`:                   "n,text\n1,a\n2,b,c\n3,d\n",
		"a.csv: there are no rows":                                    "n,text\n",
		"a.csv:1: this line starts with a number":                     "1,a\n2,b\n",
	} {
		readOne(t, "a.csv", content, Options{}).wantError(t, want)
	}
	readOne(t, "a.csv", "n,text\n1,a\n", Options{Text: []string{"body"}}).wantError(t, `a.csv:1: there is no column "body"; the columns are "n", "text"`)
	readOne(t, "a.csv", "text,n\na,1\nb\n", Options{}).wantRemark(t, "a.csv:3: the row has 1 of the 2 fields")
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	pieces := []string{"a", "é", " ", `"`, ",", ";", "\t", "|", "\n", "#"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		cell := func() (text string) {
			for range random.IntN(6) {
				text += pieces[random.IntN(len(pieces))]
			}
			return text + "x" + strings.Trim(pieces[random.IntN(len(pieces))], " ") // it leaves a last space unquoted
		}
		records, want := [][]string{{"a", "b"}}, []string(nil)
		for range 1 + random.IntN(8) {
			a, b := cell(), cell()
			records, want = append(records, []string{a, b}), append(want, "a="+a+"|b="+b)
		}
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma, w.UseCRLF = rune(",;\t|"[seed%4]), seed%3 == 0
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		read(t.Context(), Options{Format: CSV, Stdin: strings.NewReader(content.String())}, maxRowBytes, "-").wantRows(t, want...)
		if t.Failed() {
			t.Fatalf("seed %d: %q", seed, content.String())
		}
	}
}
