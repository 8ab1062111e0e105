// Package greek stems Modern Greek by the algorithm of Ntais ("Development of a Stemmer for the Greek
// Language", 2006) and Saroukos ("Enhancing a Greek language stemmer", 2008), in the Snowball
// version that rust-stemmers 1.2.0 carries.
package greek

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A rule removes the longest of its suffixes, then makes the first of its repairs that fits.
// All lists are separated by spaces.
type rule struct {
	suffixes        string
	repairs         []repair
	keepsInflection bool // an inflection may still be removed after this rule
	doubles         bool // see double
}

// A repair fits if what is left is one of its stems or ends in one of its tails.
type repair struct {
	stems, tails string
	always       bool
	cut          int // bytes to remove
	add          string
}

// Stem returns the stem of word, in lower case and without accents. It may be empty.
func Stem(word string) string {
	word = strings.Map(plainLetter, word)
	if utf8.RuneCountInString(word) < 3 {
		return word
	}
	if word == "αγαμε" { // the one word that is spared although it is all suffix
		return "αγαμ"
	}
	inflected := true
	for _, noun := range irregular {
		if stem, found := cutLongest(word, noun.forms); found {
			word, inflected = stem+noun.stem, false
			break
		}
	}
	for i := range rules {
		if stem, found := cutLongest(word, rules[i].suffixes); found {
			word, inflected = rules[i].repair(stem), inflected && rules[i].keepsInflection
		}
	}
	if inflected {
		word, _ = cutLongest(word, inflections)
	}
	word, _ = cutLongest(word, comparatives)
	return word
}

func (r *rule) repair(stem string) string {
	for _, fix := range r.repairs {
		head, hasTail := cutLongest(stem, fix.tails)
		if !hasTail && !fix.always && !isListed(stem, fix.stems) {
			continue
		}
		word := stem[:len(stem)-fix.cut] + fix.add
		if hasTail && r.doubles && isListed(head, r.repairs[len(r.repairs)-1].stems) {
			return double(word, 2*len(stem)-len(head), fix.add)
		}
		return word
	}
	return stem
}

// double puts an ending in a second time. In three rules this version of the algorithm, having
// repaired a tail, goes on to test what precedes the tail against its stems: πιανε becomes πιαανν.
// Terms must equal its terms, so that is kept, except where it would write past the word's end.
func double(word string, at int, ending string) string {
	if at > len(word) {
		return word
	}
	return word[:at] + ending + word[at:]
}

func cutLongest(word, suffixes string) (stem string, found bool) {
	longest := 0
	for suffix := range strings.SplitSeq(suffixes, " ") {
		if len(suffix) > longest && strings.HasSuffix(word, suffix) {
			longest = len(suffix)
		}
	}
	return word[:len(word)-longest], longest > 0
}

func isListed(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// plainLetter lower-cases a Greek letter and takes its accent off.
func plainLetter(r rune) rune {
	const (
		marked = "άέήίόύώΆΈΉΊΌΎΏϊΐϋΰΪΫς"
		plain  = "αεηιουωαεηιουωηηυυιυσ" // two bytes a letter, as above
	)
	if i := strings.IndexRune(marked, r); i >= 0 {
		r, _ = utf8.DecodeRuneInString(plain[i:])
	} else if r >= 'Α' && r <= 'Ω' {
		r = unicode.ToLower(r)
	}
	return r
}
