package ftindex

import (
	"github.com/tarn/tarn/tokenize"
)

// maxTokens is far above what a field of one segment can hold, and keeps sums in range.
const maxTokens = 1 << 44

// A fieldDecoder adds the terms of one field to a run.
type fieldDecoder struct {
	*runDecoder
	listReader
	parts   []file // as segmentFiles
	ordinal bool
	tokens  uint64 // that have yet to be met
}

func (f *fieldDecoder) writeTerms() (err error) {
	terms, ok := parseDictionary(f.parts[termsFile].data)
	var number uint64
	var empty list // the empty term comes first, but what stands for it last
	ok = ok && walk(terms.transducer, func(term []byte) bool {
		l := &f.list
		if len(term) == 0 {
			l = &empty
		}
		if err = f.readList(l, terms.holders(number)); err != nil {
			return false
		}
		if number++; len(term) > 0 {
			err = f.checkTerm(term)
			f.writeTerm(term, l)
		}
		return err == nil
	})
	switch {
	case err != nil:
		return err
	case !ok || number != terms.terms:
		return f.parts[termsFile].malformed("dictionary")
	case f.tokens > 0 || !f.postings.done():
		return f.parts[postingsFile].malformed("end")
	case !f.positions.done():
		return f.parts[positionsFile].malformed("end")
	}
	if len(empty.docs) > 0 {
		f.writeTerm([]byte(tokenize.EmptyNativeTerm), &empty)
	}
	return nil
}

// readList reads the next list, which has so many documents.
func (f *fieldDecoder) readList(l *list, holders uint64) error {
	if !f.readPostings(l, holders) || l.occurrences > f.tokens {
		return f.parts[postingsFile].malformed("posting list")
	}
	f.tokens -= l.occurrences
	switch {
	case !f.withPositions:
	case !f.readPositions(l, f.ordinal):
		return f.parts[positionsFile].malformed("list of positions")
	case f.grams && !l.spreadGrams(f.parts[normsFile].data):
		return errTooManyValues
	}
	return nil
}

// checkTerm says why the conversion cannot go on with a term.
func (f *fieldDecoder) checkTerm(term []byte) error {
	if string(term) >= tokenize.EmptyNativeTerm { // no text is
		return f.parts[termsFile].malformed("term")
	}
	if f.allowance.Add(-int64(len(term))) < 0 {
		return ErrTooLarge
	}
	return f.ctx.Err()
}
