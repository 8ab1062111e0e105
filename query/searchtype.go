package query

// These are Paimon's five search types. An empty column means what it does in the
// query that each returns.

// AllWords is the search type MATCH_ALL: rows that hold every token of text.
func AllWords(column, text string) *Match {
	return &Match{Text: text, Column: column, Operator: And}
}

// AnyWord is the search type MATCH_ANY: rows that hold a token of text.
func AnyWord(column, text string) *Match {
	return &Match{Text: text, Column: column}
}

// ExactPhrase is the search type PHRASE: rows that hold the tokens of text in order.
func ExactPhrase(column, text string) *Phrase {
	return &Phrase{Text: text, Column: column}
}

// StartsWith is the search type PREFIX: rows with a term that starts with prefix.
func StartsWith(column, prefix string) *Prefix {
	return &Prefix{Text: prefix, Column: column}
}

// FitsPattern is the search type WILDCARD: rows with a term that fits pattern.
func FitsPattern(column, pattern string) *Wildcard {
	return &Wildcard{Text: pattern, Column: column}
}
