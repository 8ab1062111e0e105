package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/query"
)

// An answer is one attempt at a search, from opening the shards to the last remark.
type answer struct {
	*searchCommand
	start   time.Time
	index   searchable
	unlike  []analyzed // archives whose options are not the index's
	query   query.Query
	printed bool // so it is too late to start again
}

func (a *answer) run(ctx context.Context, text string) (err error) {
	if err := a.readQuery(text); err != nil {
		return err
	}
	a.options.Work = new(engine.Work)
	if a.count {
		err = a.printCount(ctx)
	} else {
		err = a.printPage(ctx)
	}
	if err == nil && a.stats {
		io, work := a.index.Stats(), a.options.Work
		a.Remark("%s: %s in %s, %s; cache: %s, %d missed", console.Count(int64(a.index.Archives()), "archive"), console.Count(io.Reads, "read"),
			console.Count(io.Rounds, "round"), console.Count(io.Bytes, "byte"), console.Count(io.CacheHits, "hit"), io.CacheMisses)
		a.Remark("%s scored; %s scored, %d skipped", console.Count(work.RowsScored, "row"), console.Count(work.BlocksScored, "block"), work.BlocksSkipped)
	}
	return err
}

func (a *answer) readQuery(text string) error {
	q, remarks, err := parseQuery(text, a.column, a.index)
	if err != nil {
		return err
	}
	for _, other := range a.unlike {
		its, itsRemarks, err := parseQuery(text, a.column, other)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(its, q) {
			return errors.New("the archives have different options, and so read this query in different ways; search them one at a time, or write the query as JSON")
		}
		remarks = slices.DeleteFunc(remarks, func(remark string) bool { return !slices.Contains(itsRemarks, remark) })
	}
	a.query = q
	for _, remark := range remarks {
		a.Remark("%s", remark)
	}
	if a.explain {
		printed, err := q.MarshalJSON()
		if err != nil {
			return err
		}
		a.Remark("query: %s", printed)
	}
	return nil
}

func (a *answer) printCount(ctx context.Context) error {
	n, err := a.index.Count(ctx, a.query, a.options)
	if err != nil {
		return err
	}
	elapsed := time.Since(a.start)
	if a.asJSON {
		fmt.Fprintf(a.Out, "{\"count\":%d}\n", n)
	} else {
		fmt.Fprintln(a.Out, n)
	}
	if a.Stdout.Terminal {
		a.Aside("counted in %s", console.Duration(elapsed))
	}
	return nil
}

func (a *answer) printPage(ctx context.Context) error {
	// One hit more than the page tells whether there is another page.
	options := a.options
	options.Limit = min(options.Limit, math.MaxInt-1) + 1
	options.PrefetchRows = len(a.index.Stored()) > 0
	hits, err := a.index.Search(ctx, a.query, options)
	if err != nil {
		return err
	}
	elapsed := time.Since(a.start)
	more := len(hits) == options.Limit
	if more {
		hits = hits[:len(hits)-1]
	}
	if err := a.printHits(ctx, hits); err != nil {
		return err
	}
	if a.asJSON && !a.Stdout.Terminal {
		return nil
	}
	summary := fmt.Sprintf("%s in %s", console.Count(int64(len(hits)), "hit"), console.Duration(elapsed))
	if more {
		last := hits[len(hits)-1]
		summary += fmt.Sprintf("; for the next page, add --after %v:%d", last.Score, last.RowID)
	}
	a.Aside("%s", summary)
	return nil
}
