package input

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"semicolons":           "id;title;price\n1;lake, small;1,5\n2;hill;2,5\n",
		"bars":                 "id|title\n1|lake, small\n2|hill\n",
		"a separator line":     "sep=;\nid;title\n1;lake, small\n2;hill\n",
		"a title":              "Places,,\n,,\nid,title,price\n1,\"lake, small\",3\n2,hill,4\n",
		"a comment":            "# exported today\nid,title\n1,\"lake, small\"\n2,hill\n",
		"blank rows":           "id,title\n\n1,\"lake, small\"\n,\n2,hill\n\n",
		"spaces":               "id, title\n1, \"lake, small\"\n2, hill \n",
		"a last separator":     "id,title,\n1,\"lake, small\",\n2,hill,\n",
		"two files joined":     "\ufeff\"id\",title\n1,\"lake, small\"\n\ufeff\"id\",title\n2,hill\n",
		"a line for a tab":     "sep=\\t\nid\ttitle\n1\tlake, small\n2\thill\n",
		"a comma in a name":    "id;title;price, net;tax\n1;lake, small\n2;hill;2\n",
		"CR, and then LF":      "id,title\r1,\"lake, small\"\n2,hill\n",
		"CR, and LF in quotes": "id,title,\"net\nprice\"\r1,\"lake, small\",\"1\n2\"\r2,hill,\"3\n4\"\r",
		"CRLF, then a column":  "id,title\r,n\n1,\"lake, small\"\r,3\n2,hill\r,4\n",
		"CR, then a gap":       "n,id,title\r,1,\"lake, small\"\r,2,hill\r",
		"a data frame's ids":   ",id,title\n0,1.0,\"lake, small\"\n1,2.0,hill\n",
	} {
		t.Run(name, func(t *testing.T) {
			readOne(t, "a.csv", content, Options{ID: "id"}).wantRows(t, "#1 title=lake, small", "#2 title=hill")
			readOne(t, "a.csv", content, Options{}).wantRows(t, "title=lake, small", "title=hill")
		})
	}
}

func TestADataFrameOfOneColumnLosesNoRow(t *testing.T) {
	readOne(t, "a.csv", ",text\nx,\ny,lake\n", Options{}).wantRows(t, "column1=x", "column1=y|text=lake")
	readOne(t, "a.csv", ",text\n\n0,lake\n\n1,hill\n", Options{}).wantRows(t, "text=lake", "text=hill")
	readOne(t, "a.csv", ",Places\n,\nn,text\n1,lake\n", Options{}).wantRows(t, "text=lake")
}

func TestASeparatorIsNotGuessedWhereTwoFit(t *testing.T) {
	readOne(t, "a.csv", "item;price, net\nfig;1,5\n", Options{}).wantError(t, `a.csv: both "," and ";" may be the separator`)
	readOne(t, "a.csv", "Doe, J;1,5\nRoe, R;2,5\n", Options{NoHeader: true}).wantError(t, "may be the separator")
	readOne(t, "a.csv", "\"a,b\";c\n\"d,e\";f\n", Options{NoHeader: true}).wantRows(t, "column1=a,b|column2=c", "column1=d,e|column2=f")
	readOne(t, "a.tsv", "1\ta, b, c\n2\td, e, f\n", Options{NoHeader: true}).wantRows(t, "column2=a, b, c", "column2=d, e, f")
	readOne(t, "a.tsv", "a, b\nc\nd\n", Options{NoHeader: true}).wantRows(t, "column1=a, b", "column1=c", "column1=d")
}

func TestAnEmptyLastCellDoesNotHideAShiftedRow(t *testing.T) {
	const start = "n,text,note\n1,a,b\n2,c,d\n"
	for _, text := range []string{`"He said "hi", and left"`, `"say \"hi, you\" twice"`} {
		readOne(t, "a.csv", start+"3,"+text+",\n", Options{}).wantError(t, "a.csv:4: a field in quotes has another quote")
	}
	readOne(t, "a.csv", start+"3,lake, small,\n", Options{}).wantRemark(t, "a.csv:4: the row has 4 fields")
	if r := readOne(t, "a.csv", "n,text\n1,a,\n2,\"b\" c,\n", Options{}); r.err != nil || len(r.remarks) > 0 {
		t.Errorf("a separator after every row gives %q, %v", r.remarks, r.err)
	}
}

func TestTypedQuotesAreText(t *testing.T) {
	readOne(t, "a.tsv", "n\ttext\n1\t5\" disk\n2\t\"Hi,\" he said\n", Options{}).wantRows(t, `text=5" disk`, `text="Hi," he said`)
}

func TestQuotesThatMayJoinTheRowsOfTSVNeedAChoice(t *testing.T) {
	const content = "n\ttext\n1\t\"Heroes\n2\ta disk of 5\"\n"
	for _, saved := range []string{content, strings.ReplaceAll(content, "\n", "\t\n"), strings.ReplaceAll(content, "\n", "\n\n")} {
		readOne(t, "a.tsv", saved, Options{}).wantError(t, "pass --no-quotes if they are text")
	}
	readOne(t, "a.tsv", "a\tb\tc\n1\t\"Heroes\n2\td\te\n3\t5\"\tf\n", Options{}).wantError(t, "a.tsv:2: the quotes here")
	readOne(t, "a.tsv", "a\tb\tc\nd\te\tf\n\"\t\"\tg\n", Options{}).wantError(t, "a.tsv:3: the quotes here")
	readOne(t, "a.tsv", "n\ttext\n1\t\"a\n\n\"\n2\t\"b\tc\"\n", Options{}).wantRows(t, "text=a\n\n", "text=b\tc")
	readOne(t, "a.tsv", content, Options{NoQuotes: true}).wantRows(t, `text="Heroes`, `text=a disk of 5"`)
	readOne(t, "a.tsv", content, Options{Format: CSV}).wantRows(t, "text=Heroes\n2\ta disk of 5")
	readOne(t, "a.tsv", "n\ttext\n1\t\"two\nlines\"\n", Options{}).wantRows(t, "text=two\nlines")
}

func TestTableOptionsOverruleTheGuess(t *testing.T) {
	readOne(t, "a.csv", "1,lake\n2,hill\n", Options{NoHeader: true}).wantRows(t, "column2=lake", "column2=hill")
	readOne(t, "a.csv", "1,a\n2,b,c\n3,d,e\n", Options{NoHeader: true}).wantRows(t, "column2=a", "column2=b|column3=c", "column2=d|column3=e")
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

// Each byte of a record in turn is the last of the head, and then of a chunk.
func TestARecordMayStraddleABuffer(t *testing.T) {
	for _, end := range []string{"\r\n", "\r", "\r\r\n"} { // Python writes the last on Windows
		start, record := "text,n"+end, `"é""`+end+`b",1`+end
		for _, edge := range []int{headBytes, chunkBytes} {
			for inside := range len(record) + 1 {
				long := strings.Repeat("x", edge-inside-len(start)-len(",0"+end))
				content := start + long + ",0" + end + record + `"c",2` + end
				r := read(t.Context(), Options{Format: CSV, Stdin: strings.NewReader(content)}, maxRowBytes, Stdin)
				r.wantRows(t, "text="+long, "text=é\"\nb", "text=c")
			}
		}
	}
}
