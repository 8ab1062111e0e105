package engine_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

var forgeries = flag.Int("forgeries", 60, "how many times to alter each section of each archive")

// A forger alters an archive and repairs its checksums, as a faulty writer would leave it.
type forger struct {
	data     []byte
	sections []archive.Section
	blocks   []blockio.Block // the head first
}

// newForger finds where each block ends by its checksum.
func newForger(data []byte) *forger {
	f := &forger{data: data, sections: open(data).Info().Sections}
	f.blocks = []blockio.Block{{Size: f.sections[0].Offset + f.sections[0].Size}}
	table := crc32.MakeTable(crc32.Castagnoli)
	for _, s := range f.sections[1:] {
		for start := s.Offset; start < s.Offset+s.Size; start = f.blocks[len(f.blocks)-1].End() {
			end := start
			for sum := uint32(0); end == start || sum != binary.LittleEndian.Uint32(data[end:]); end++ {
				sum = crc32.Update(sum, table, data[end:end+1])
			}
			f.blocks = append(f.blocks, blockio.Block{Offset: start, Size: end - start + blockio.ChecksumSize})
		}
	}
	return f
}

func (f *forger) blockAt(at int64) blockio.Block {
	return f.blocks[slices.IndexFunc(f.blocks, func(b blockio.Block) bool { return at < b.End() })]
}

// with returns the archive with one byte replaced.
func (f *forger) with(at int64, value byte) []byte {
	data := slices.Clone(f.data)
	data[at] = value
	reseal := func(b blockio.Block) { blockio.Seal(data[:b.End()-blockio.ChecksumSize], int(b.Offset)) }
	reseal(f.blockAt(at))
	for _, s := range f.sections[1:] {
		if s.Offset <= at && at < s.Offset+s.Size {
			before, after := xxh3.Hash128(f.data[s.Offset:][:s.Size]).Bytes(), xxh3.Hash128(data[s.Offset:][:s.Size]).Bytes()
			copy(data[bytes.Index(data, before[:]):], after[:])
		}
	}
	reseal(f.blocks[0])
	return data
}

// variedRows have a term for each kind of list and of container.
func variedRows(random *rand.Rand, rows int, id func(row int64) int64) []oracle.Row {
	all := make([]oracle.Row, rows)
	for i := range all {
		var text strings.Builder
		for n, word := range []string{"lake ", "data ", "running ", "universities ", "colour ", "red "} {
			if random.IntN(1+n*n) == 0 {
				text.WriteString(strings.Repeat(word, 1+random.IntN(3)*random.IntN(2)))
			}
		}
		if i == 7 {
			text.WriteString(strings.Repeat("data colour ", 520))
		}
		all[i] = oracle.Row{ID: id(int64(i)), Values: []oracle.Value{{Field: "text", Text: text.String()}}}
	}
	return all
}

// useInEveryWay returns the errors of all that can be asked of an archive.
func useInEveryWay(ctx context.Context, r *engine.Reader, queries []query.Query, ids []int64) (errs []error) {
	note := func(_ any, err error) {
		if err != nil && !errors.Is(err, engine.ErrNoRow) {
			errs = append(errs, err)
		}
	}
	some := roaring64.New()
	for _, id := range ids {
		some.Add(uint64(id))
		note(r.Rows(ctx, id))
	}
	for _, q := range queries {
		for _, opts := range []engine.SearchOptions{{Limit: 3}, {Limit: 1000, Deleted: some}, {PreFilter: some}} {
			note(r.Search(ctx, q, opts))
			note(r.Count(ctx, q, opts))
		}
		note(r.Matches(ctx, q, engine.SearchOptions{}))
		note(r.Explain(ctx, q, ids[1]))
	}
	note(engine.Merge(ctx, io.Discard, []engine.MergeInput{{Reader: r, Deleted: some}}, engine.BuildOptions{Threads: 1}))
	return errs
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// The test is not parallel, so that all allocations are its own.
func TestDamageUnderGoodChecksumsIsHarmless(t *testing.T) {
	dense := func(row int64) int64 { return row }
	for _, kind := range []struct {
		name    string
		options options
		store   []string
		id      func(int64) int64
	}{
		{"stemmed and stored", nil, []string{"text"}, dense},
		{"sparse ids", options{"stem": "false"}, nil, func(row int64) int64 { return 1<<62 + 1000*row }},
		{"holes in two containers", options{"stem": "false"}, nil, func(row int64) int64 { return 65_400 + 2*row }},
		{"no positions", options{"with-position": "false"}, nil, dense},
		{"grams", options{"tokenizer": "ngram", "ngram.min-gram": "3", "ngram.max-gram": "4"}, nil, dense},
	} {
		t.Run(kind.name, func(t *testing.T) {
			random := seeded(t)
			f := newForger(build(engine.WriterOptions{Options: kind.options, Store: kind.store}, variedRows(random, 300, kind.id)))
			texts := []string{`lake`, `data run colour red`, `+lake +data -red`, `universit* colur~1 *ta`, `-colour`}
			if kind.options["with-position"] == "" {
				texts = append(texts, `"lake data"`, `red "data colour data"~3 "lake running"~1`)
			}
			var queries []query.Query
			for _, text := range texts {
				queries = append(queries, query.ParseLenient(text, open(f.data)))
			}
			ids := []int64{kind.id(0), kind.id(7), kind.id(150), kind.id(299)}
			if errs := useInEveryWay(t.Context(), open(f.data), queries, ids); errs != nil {
				t.Fatal(errs)
			}
			for _, s := range f.sections {
				for i := 0; i < trials(*forgeries) && s.Size > 0; i++ {
					at := s.Offset + random.Int64N(s.Size)
					if b := f.blockAt(at); random.IntN(3) == 0 { // most sizes stand at a block's start
						at = max(b.Offset, s.Offset) + random.Int64N(min(b.Size, 16))
					}
					old := f.data[at]
					value := []byte{old ^ 1<<random.IntN(8), old + 1, old - 1, 0, 0xff, byte(random.Uint32())}[i%6]
					if err := survive(t.Context(), f.with(at, value), random.IntN(2) == 0, queries, ids); err != nil {
						t.Errorf("byte %d of %s set from %#x to %#x: %v", at-s.Offset, s.Name, old, value, err)
					}
				}
			}
		})
	}
}

// survive reports a panic, a huge allocation, or a fault that Verify did not foresee.
func survive(ctx context.Context, data []byte, exactReads bool, queries []query.Query, ids []int64) (err error) {
	before := allocated()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		} else if n := allocated() - before; n > 64<<20 {
			err = fmt.Errorf("%d MiB were allocated", n>>20)
		}
	}()
	opts := cold()
	opts.ExactReads = exactReads
	r, err := engine.Open(ctx, bytes.NewReader(data), opts)
	if err == nil {
		errs := useInEveryWay(ctx, r, queries, ids)
		if err = r.Verify(ctx); err == nil && slices.ContainsFunc(errs, isDamage) {
			return fmt.Errorf("it passes Verify, but: %w", errs[slices.IndexFunc(errs, isDamage)])
		}
	}
	if isDamage(err) {
		return nil
	}
	return err
}

func TestVerifyNoticesAListThatHasLostARow(t *testing.T) {
	f := newForger(table(nil, "the lake", "a lake", "this lake").data)
	terms := f.sections[2]
	const recordSize = 4
	r := open(f.with(terms.Offset+terms.Size-blockio.ChecksumSize-recordSize, 2<<1))
	if n := must(r.Count(t.Context(), query.AnyWord("", "lake"), engine.SearchOptions{})); n != 2 {
		t.Fatalf("the altered list has %d rows", n)
	}
	wantError(t, r.Verify(t.Context()), "document 2 has length 1")
}

func TestAListOfAnotherFieldIsRefused(t *testing.T) {
	// With no origin, the term's list is the first of the section: that of the rows that exist.
	f := newForger(table(nil, slices.Repeat([]string{"lake"}, 100)...).data)
	r := open(f.with(f.sections[2].Offset, 0))
	must(r.Count(t.Context(), &query.MatchAll{}, engine.SearchOptions{}))
	_, err := r.Search(t.Context(), &query.Phrase{Text: "lake lake"}, engine.SearchOptions{})
	wantError(t, err, "two fields")
}
