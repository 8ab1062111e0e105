// Package vector finds the nearest of many vectors, with the inverted-file indexes that
// paimon-vindex reads and writes: ivf-flat, ivf-sq and ivf-pq.
//
// An index divides its rows into lists, each around a centroid. A search probes the lists
// whose centroids are nearest to the query, and reads those that are not cached: from a remote
// source, in one round. A list of a local source is cached only when it is wanted a second time.
//
// A Reader is safe for concurrent use. A Writer serves one goroutine.
//
// All numbers in a file are little-endian:
//
//	header (64 bytes) | the encoding's parameters and the centroids | directory | lists
//
// The directory has an offset, a row count and the size of the ids for each list. A list has
// its row ids, as ascending differences, and its codes. docs/vectors.md has the details.
package vector
