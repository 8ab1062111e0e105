package bm25

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/postings"
)

const (
	// A constant reads its lists a container at a time, as they are needed. Past these
	// sizes it reads them whole and lets them go, to bound its memory.
	maxPendingLists    = 4096
	maxPendingPostings = 8 << 20
	// maxBitmapMemory bounds the documents that the patterns of one query hold.
	maxBitmapMemory = 1 << 30
)

var errTooManyPatterns = errors.New("the rows that the prefixes and wildcards of the query match are past the limit of 1 GiB")

// A constant gives one score to the documents of any number of lists.
type constant struct {
	s     *search
	score float32
	total int64

	// What it was made from, to explain it. field is nil if it matches every row.
	field    *field
	text     string // its kind and its pattern
	automata []*fst.Automaton
	stems    []nominee

	docs            postings.Bitmap
	pending         []postings.List
	pendingPostings int
	done            []bool                // by key: whether docs has the pending lists' too
	containers      []*postings.Container // scratch
}

func (s *search) newConstant(boost float32) *constant {
	c := s.constants.take()
	c.s, c.score, c.total, c.field = s, cmp.Or(boost, 1), 0, nil
	c.pending, c.pendingPostings, c.done = c.pending[:0], 0, append(c.done[:0], make([]bool, s.keys)...)
	c.docs.Reset(s.keys)
	s.sumOfWeights += float64(c.score)
	return c
}

func (s *search) matchAll(boost float32) node {
	if s.pass == rehearsing || s.pass == checking {
		return nil
	}
	c := s.newConstant(boost)
	c.add(&s.AllDocs, &s.Present)
	return c.settle()
}

// pattern compiles a prefix or wildcard, which is tried as typed and as the field would
// write it.
func (s *search) pattern(f *field, kind *patternKind, text string, boost float32) node {
	var automata []*fst.Automaton
	for _, form := range slices.Compact([]string{text, kind.normalize(f.Analyzer, text)}) {
		a, err := kind.parse(form)
		if err != nil {
			s.fetcher.Fail(err)
			return nil
		}
		if automata = append(automata, a); s.pass == rehearsing {
			f.Terms.WantWalk(&s.fetcher, a)
			f.Written.WantWalk(&s.fetcher, a)
		}
	}
	if s.pass == rehearsing || s.pass == checking {
		return nil
	}

	stems := s.nominees(f, func(nominate func(term []byte, edits int)) {
		for _, a := range automata {
			s.nominateStems(f, a, func(stem []byte, _ int) {
				if !accepts(automata, string(stem)) {
					nominate(stem, 0)
				}
			})
		}
	})
	if s.pass == nominating {
		return nil
	}
	c := s.newConstant(boost)
	c.field, c.text, c.automata, c.stems = f, kind.name+" "+strconv.Quote(text), automata, stems
	for _, a := range automata {
		f.Terms.WalkLists(&s.fetcher, a, func(record postings.Record) { c.add(&f.Field.Field, &record) }, c.addDocs)
	}
	for _, stem := range stems {
		record := f.Terms.Find(&s.fetcher, stem.term)
		c.add(&f.Field.Field, &record)
	}
	return c.settle()
}

func accepts(automata []*fst.Automaton, word string) bool {
	return slices.ContainsFunc(automata, func(a *fst.Automaton) bool {
		_, ok := a.Match(word)
		return ok
	})
}

func (c *constant) addDocs(docs []uint32) {
	if c.total += int64(len(docs)); c.s.pass == searching {
		c.docs.Add(docs...)
	}
}

func (c *constant) add(field *postings.Field, record *postings.Record) {
	fetcher := &c.s.fetcher
	if c.total += int64(record.Docs); record.Docs == 0 || c.s.pass != searching || c.docs.AddInline(fetcher, field, record) {
		return
	}
	c.pending = slices.Grow(c.pending, 1)[:len(c.pending)+1]
	list := &c.pending[len(c.pending)-1]
	if list.Open(fetcher, field, record); fetcher.Distant() {
		list.Want()
	}
	c.pendingPostings += record.Docs
	if len(c.pending) > 1 && (len(c.pending) == maxPendingLists || c.pendingPostings > maxPendingPostings) {
		for i := range c.pending {
			list := &c.pending[i]
			for next := list.Seek(0); next != nil; next = list.Seek(next.Key() + 1) {
				c.docs.Or(next)
			}
		}
		c.pending, c.pendingPostings = c.pending[:0], 0
	}
}

func (c *constant) settle() node {
	s := c.s
	// Each document could be in a container of its own, which takes 8 KiB.
	if s.bitmapMemory += min(c.total, int64(s.keys)) * postings.ContainerDocs / 8; s.bitmapMemory > maxBitmapMemory {
		s.fetcher.Fail(errTooManyPatterns)
	}
	if c.total = s.holders(c.total); c.total == 0 {
		s.constants.giveBack()
		return nil
	}
	return c
}

func (c *constant) at(key int) *postings.Container {
	if !c.done[key] {
		c.done[key] = true
		c.containers = c.containers[:0]
		for i := range c.pending {
			c.containers = append(c.containers, c.pending[i].At(key))
		}
		c.docs.Or(c.containers...)
		clear(c.containers)
	}
	return c.docs.Dense(key)
}

func (c *constant) cost() int64 { return c.total }

func (c *constant) bound(key int) float32 {
	if (c.done[key] || len(c.pending) == 0) && c.at(key) == nil { // uniting the lists may prove needless
		return absent
	}
	return c.score
}

func (c *constant) guess(int) float32 { return 0 }

func (c *constant) lead(from, to int, out sink) {
	s := c.s
	set, b := s.takeSet(), s.batches.take()
	for key := from; key < to && !s.fetcher.Stopped(); key++ {
		if c.score < out.need(firstDoc(key)) {
			continue
		}
		set.Fill(key)
		if set.And(c.at(key)); s.filter.selective {
			s.filter.narrow(set, true)
		}
		for docs, cursor := set.Container(), 0; docs != nil; {
			if cursor = docs.Next(b, cursor); b.N == 0 || c.score < out.need(firstDoc(key)|uint32(b.Docs()[0])) {
				break
			}
			for i := range b.Values() {
				b.Values()[i] = math.Float32bits(c.score)
			}
			if out.sift(b); b.N > 0 {
				out.take(b)
			}
		}
	}
	s.batches.giveBack()
	s.giveBackSet(set)
}

func (c *constant) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	all := c.at(key)
	if all == nil {
		return hits[:0]
	}
	if hits = all.Find(docs, hits); scores != nil {
		for _, hit := range hits {
			addScore(&scores[indexOf(hit)], c.score)
		}
	}
	return hits
}

func (c *constant) narrow(set *postings.Set) { set.And(c.at(set.Key())) }
