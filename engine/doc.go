// Package engine is Tarn for Go programs: it writes a full-text index as one archive,
// and returns the exact BM25 top K from it.
//
// A [Writer] takes rows and writes the archive to any io.Writer. A [Reader] searches one
// through any io.ReaderAt, reading only the blocks that a query needs, through a cache
// that readers share. [Shards] searches several archives as one, and [Merge] joins them.
// Queries come from package query. A foreign archive is one that Paimon's native engine wrote;
// [Open] reads those too, and [Convert] rewrites them.
//
// Readers and Shards are safe for concurrent use, and stop when a context ends. A Writer
// belongs to one goroutine, and uses every core by itself. In all options the zero value
// is a good default.
//
// A damaged archive gives an error that wraps archive.ErrCorrupt, never a wrong answer.
package engine
