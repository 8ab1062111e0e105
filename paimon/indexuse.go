package paimon

import (
	"slices"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/tablefile"
)

// An indexUse says which global indexes answer for some rows.
type indexUse struct {
	// Indexes has an element for each column of the filter that is indexed anywhere in the table.
	Indexes []columnIndex `json:"indexes,omitempty"`
	// Analyzers has the options for the unindexed rows of each column of a MATCH.
	Analyzers map[string]map[string]string `json:"analyzers,omitempty"`
	Fast      bool                         `json:"fast,omitempty"`
}

type columnIndex struct {
	subject
	// Exhaustive has the rows that are not covered checked against the data in every mode, since
	// Paimon may find them: in an index of another type, or in a file that Tarn cannot trust.
	Exhaustive bool                   `json:"exhaustive,omitempty"`
	Covered    [][2]int64             `json:"covered,omitempty"` // first and last ids
	Files      []tablefile.IndexEntry `json:"files,omitempty"`   // without those that their keys rule out
}

// A subject is what one sort of index is about.
type subject struct {
	Column string `json:"column"`
	Text   bool   `json:"text,omitempty"`
}

func subjectOf(c *predicate.Condition) subject { return subject{c.Column, c.Query != nil} }

func (u *indexUse) indexFor(c *predicate.Condition) *columnIndex {
	if i := slices.IndexFunc(u.Indexes, func(x columnIndex) bool { return x.subject == subjectOf(c) }); i >= 0 {
		return &u.Indexes[i]
	}
	return nil
}

// omitting returns the conditions that no unindexed row meets. In the mode Fast, those are the
// ones that Paimon answers from an index: it needs one for any part of an AND, and for every
// part of an OR.
func (u *indexUse) omitting(f *predicate.Filter) map[*predicate.Condition]bool {
	var indexed func(f *predicate.Filter) []*predicate.Condition
	indexed = func(f *predicate.Filter) (all []*predicate.Condition) {
		if f.Condition != nil {
			if x := u.indexFor(f.Condition); x != nil && !x.Exhaustive {
				return f.Conditions()
			}
		}
		for _, part := range f.Parts {
			some := indexed(part)
			if f.Any && some == nil {
				return nil
			}
			all = append(all, some...)
		}
		return all
	}
	omitting := map[*predicate.Condition]bool{}
	for _, c := range indexed(f) {
		omitting[c] = u.Fast
	}
	return omitting
}
