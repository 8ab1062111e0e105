package main

import (
	"sync/atomic"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
)

// tooLongShare is the part of the text that over-long tokens must pass to be
// worth a warning. Hashes and URLs in English text stay well below it.
const tooLongShare = 0.1

// A tally is what a build has done, for the progress bar and the last remarks.
type tally struct {
	rows    atomic.Int64
	writing atomic.Bool

	nulls, archives               int64
	textBytes, tooLongBytes, size int64
}

func (t *tally) countArchive(stats engine.WriterStats, size int64) {
	t.archives++
	t.textBytes += stats.TextBytes
	t.tooLongBytes += stats.TooLongBytes
	t.size += size
}

func (b *build) status() console.Status {
	done, total := b.in.Progress()
	detail := console.Count(b.rows.Load(), "row")
	if len(b.in.Tables()) == 0 { // whose progress is in rows
		detail += "  " + console.Size(done)
	}
	if b.writing.Load() {
		return console.Status{Action: "Writing", Detail: detail}
	}
	return console.Status{Action: "Indexing", Done: done, Total: total, Detail: detail}
}

func (b *build) report(elapsed time.Duration) {
	if unused := b.in.Unused(); len(unused) > 0 && len(b.input.Text) == 0 {
		b.Remark("left out %s, with no text; --column indexes a column and --store keeps it", console.List(unused))
	}
	if b.nulls > 0 {
		b.Remark("left out %s with nothing to index", console.Count(b.nulls, "row"))
	}
	if share := float64(b.tooLongBytes) / float64(max(b.textBytes, 1)); share > tooLongShare {
		b.Remark("warning: %.0f%% of the text cannot be found, because its words reach max-token-length. "+
			"For Chinese, pass --option tokenizer=jieba; for other text without spaces, --option tokenizer=ngram", 100*share)
	}
	written := console.Size(b.size)
	if b.rowsPerShard > 0 {
		written = console.Count(b.archives, "shard") + " of " + written + " in all"
	}
	b.Remark("%s: %s, %s of text, indexed into %s in %s", outputName(b.output), console.Count(b.rows.Load()-b.nulls, "row"),
		console.Size(b.textBytes), written, console.Duration(elapsed))
}
