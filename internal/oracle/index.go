// Package oracle answers queries by brute force, so that tests have something to hold
// the engine to. It shares the engine's analyzers and query tree and nothing else: it
// scores every row, straight from the definitions, and sorts them.
//
// It also makes the random rows, queries and filters that such tests need.
package oracle

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tarn/tarn/internal/analysis"
	"github.com/tarn/tarn/tokenize"
)

// Row is one document. A field may have no value, or several.
type Row struct {
	ID     int64
	Values []Value
}

// Value is one text of a field.
type Value struct {
	Field, Text string
}

// Index is analysed rows. A document is a row's place in the order of ids.
type Index struct {
	options *tokenize.Options
	rows    []Row
	fields  []*field
}

type field struct {
	analyzer *tokenize.Analyzer
	native   bool // its text is not composed
	k1, b    float64
	lengths  []int // by document
	tokens   int   // the sum of lengths
	postings map[string][]posting
	written  map[spelling]bool
}

// posting is where one document holds a term. Positions never decrease.
type posting struct {
	document  int
	positions []int
}

// spelling is a word as a row wrote it, and the term that it became.
type spelling struct {
	word, term string
}

// New analyses rows, whose ids must differ.
func New(options map[string]string, rows []Row) (*Index, error) {
	parsed, err := tokenize.ParseOptions(options)
	if err != nil {
		return nil, err
	}
	x := &Index{options: parsed, rows: slices.Clone(rows)}
	slices.SortFunc(x.rows, func(a, b Row) int { return cmp.Compare(a.ID, b.ID) })
	for _, f := range parsed.Fields {
		x.fields = append(x.fields, &field{
			analyzer: f.Analyzer,
			native:   (*analysis.Analyzer)(f.Analyzer).Options()["native-analysis"] != "",
			k1:       float64(parsed.K1),
			b:        float64(parsed.B),
			lengths:  make([]int, len(rows)),
			postings: map[string][]posting{},
			written:  map[spelling]bool{},
		})
	}
	var tokens []tokenize.Token
	for document, row := range x.rows {
		next := make([]int, len(x.fields))
		for _, value := range row.Values {
			i, err := parsed.Field(value.Field)
			if err != nil {
				return nil, err
			}
			tokens = x.fields[i].analyzer.Tokens(tokens[:0], value.Text)
			next[i] = x.fields[i].add(document, value.Text, tokens, next[i])
		}
	}
	return x, nil
}

// add records a value that starts at position start, and returns where the next starts.
func (f *field) add(document int, text string, tokens []tokenize.Token, start int) int {
	end := start
	for _, token := range tokens {
		if token.Counted {
			f.lengths[document]++
			f.tokens++
		}
		if token.Dropped != 0 {
			continue
		}
		list := f.postings[token.Term]
		if len(list) == 0 || list[len(list)-1].document != document {
			list = append(list, posting{document: document})
			f.postings[token.Term] = list
		}
		last := &list[len(list)-1]
		last.positions = append(last.positions, start+token.Position)
		end = max(end, start+token.Position+f.width(text[token.Start:token.End]))
		if f.analyzer.Stems() {
			f.written[spelling{token.Written, token.Term}] = true
		}
	}
	return end + 1
}

// width returns how many positions a token takes up, given its text.
func (f *field) width(token string) int {
	if f.analyzer.Ordinal() || !(*analysis.Analyzer)(f.analyzer).CutsWords() {
		return 1
	}
	if !f.native {
		token = norm.NFC.String(token)
	}
	return utf8.RuneCountInString(token)
}

// kept returns the tokens of a query's text.
func (f *field) kept(text string) []tokenize.Token {
	return slices.DeleteFunc(f.analyzer.Tokens(nil, text), func(t tokenize.Token) bool { return t.Dropped != 0 })
}

// Options returns the parsed options.
func (x *Index) Options() *tokenize.Options { return x.options }

// Fields returns the names of the fields.
func (x *Index) Fields() []string {
	var names []string
	for _, f := range x.options.Fields {
		names = append(names, f.Name)
	}
	return names
}

// HasTokens reports whether a field keeps any token of text.
func (x *Index) HasTokens(name, text string) bool {
	i, err := x.options.Field(name)
	return err == nil && len(x.fields[i].kept(text)) > 0
}

// Terms returns how many rows hold each term of the field at an index in [Index.Fields].
func (x *Index) Terms(field int) map[string]int {
	rows := map[string]int{}
	for term, list := range x.fields[field].postings {
		rows[term] = len(list)
	}
	return rows
}
