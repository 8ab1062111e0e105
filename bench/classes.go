package main

import (
	"strings"

	"github.com/tarn/tarn/query"
)

// A class is a kind of query. It takes its text from web queries, or draws it from the rows.
type class struct {
	name string

	webTag  string
	fromWeb func(text string) query.Query
	draw    func(*row) query.Query
	size    int // how many to draw, if not drawnQueries

	ownScores bool     // each engine defines the scores in its own way
	without   *program // a peer that defines the matches in its own way
}

const drawnQueries = 100

func or(text string) query.Query { return &query.Match{Column: textField, Text: text} }
func and(text string) query.Query {
	return &query.Match{Column: textField, Text: text, Operator: query.And}
}
func phrase(text string) query.Query { return &query.Phrase{Column: textField, Text: text} }

var (
	webAnd     = class{name: "web-and", webTag: "intersection", fromWeb: and}
	webPhrase  = class{name: "web-phrase", webTag: "phrase", fromWeb: phrase}
	webOr      = class{name: "web-or", webTag: "union", fromWeb: or}
	textTerm   = class{name: "text-term", draw: func(r *row) query.Query { return and(r.distinct(1, 1)) }}
	textAnd    = class{name: "text-and", draw: func(r *row) query.Query { return and(r.distinct(2, 4)) }}
	textOr     = class{name: "text-or", draw: func(r *row) query.Query { return or(r.distinct(2, 4)) }}
	textLongOr = class{name: "text-long-or", draw: func(r *row) query.Query { return or(r.distinct(8, 16)) }}
	textPhrase = class{name: "text-phrase", draw: func(r *row) query.Query { return phrase(r.adjacent(2, 4)) }}

	textClasses     = []class{textTerm, textAnd, textOr, textLongOr, textPhrase}
	coreClasses     = append([]class{webAnd, webPhrase, webOr}, textClasses...)
	filteredClasses = append([]class{webOr}, textClasses...)

	mixedClass = class{name: "text-mixed", size: 500, draw: func(r *row) query.Query {
		return textClasses[r.random.IntN(len(textClasses))].draw(r)
	}}
)

var twoWords = class{name: "two-words", draw: func(r *row) query.Query { return or(r.distinct(2, 2)) }}

var coldClasses = []class{
	twoWords,
	{name: "three-words", draw: func(r *row) query.Query { return and(r.distinct(3, 3)) }},
	textLongOr,
	textPhrase,
}

var shapeClasses = []class{
	{name: "and-of-ors", draw: func(r *row) query.Query {
		return &query.Boolean{Must: []query.Query{or(r.distinct(2, 3)), or(r.distinct(2, 3))}}
	}},
	{name: "or-of-ands", draw: func(r *row) query.Query {
		return &query.Boolean{Should: []query.Query{and(r.distinct(2, 2)), and(r.distinct(2, 2))}}
	}},
	{name: "must-and-should", draw: func(r *row) query.Query {
		return &query.Boolean{Must: []query.Query{or(r.distinct(1, 1))}, Should: []query.Query{or(r.distinct(2, 3))}}
	}},
	{name: "phrase-or-words", draw: func(r *row) query.Query {
		return &query.Boolean{Should: []query.Query{phrase(r.adjacent(2, 2)), or(r.distinct(2, 2))}}
	}},
	{name: "must-not", draw: func(r *row) query.Query {
		return &query.Boolean{Must: []query.Query{or(r.distinct(2, 3))}, MustNot: []query.Query{or(r.distinct(1, 1))}}
	}},
	{name: "boost", size: 25, draw: func(r *row) query.Query {
		return &query.Boost{Positive: or(r.distinct(2, 3)), Negative: or(r.distinct(1, 1))}
	}},
	{name: "two-fields", draw: func(r *row) query.Query {
		return &query.MultiMatch{Columns: []string{titleField, textField}, Text: r.titleWord() + " " + r.distinct(1, 3)}
	}},
	{name: "slop-2-words", ownScores: true, draw: func(r *row) query.Query { return sloppy(r, 2) }},
	{name: "slop-3-words", ownScores: true, without: tantivyProgram, draw: func(r *row) query.Query { return sloppy(r, 3) }},
	{name: "50-words", size: 15, draw: func(r *row) query.Query { return or(r.distinct(50, 50)) }},
}

// sloppy leaves out the second of a run of words. Engines treat a repeated word differently, so it has none.
func sloppy(r *row, words int) query.Query {
	run := r.distinctRun(words + 1)
	return &query.Phrase{Column: textField, Text: run[0] + " " + strings.Join(run[2:], " "), Slop: words}
}

// maxExpansions is Lucene's limit on clauses. Fuzzy words are long enough to stay below it,
// so that every engine finds every match.
const maxExpansions = 1024

var expansionClasses = []class{
	fuzzyClass("fuzzy-1", 1, 5),
	fuzzyClass("fuzzy-2", 2, 7),
	{name: "prefix", ownScores: true, draw: func(r *row) query.Query {
		return &query.Prefix{Column: textField, Text: string(r.longWord(5)[:r.between(3, 5)])}
	}},
	{name: "wildcard-inner", ownScores: true, draw: func(r *row) query.Query {
		word := r.longWord(6)
		return &query.Wildcard{Column: textField, Text: string(word[:2]) + "*" + string(word[len(word)-2:])}
	}},
	{name: "wildcard-one", ownScores: true, draw: func(r *row) query.Query {
		word := r.longWord(5)
		word[r.between(1, len(word)-1)] = '?'
		return &query.Wildcard{Column: textField, Text: string(word)}
	}},
	{name: "wildcard-leading", ownScores: true, size: 8, draw: func(r *row) query.Query {
		word := r.longWord(6)
		return &query.Wildcard{Column: textField, Text: "*" + string(word[len(word)-4:])}
	}},
}

// fuzzyClass misspells words of at least so many letters.
func fuzzyClass(name string, edits query.Fuzziness, letters int) class {
	return class{name: name, ownScores: true, draw: func(r *row) query.Query {
		word := r.longWord(letters)
		word[r.random.IntN(len(word))] = rune(r.between('a', 'z'))
		return &query.Match{Column: textField, Text: string(word), Fuzziness: edits, MaxExpansions: maxExpansions}
	}}
}
