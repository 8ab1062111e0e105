// Package scalar filters rows by the values of their columns.
//
// A [Predicate] is built in Go or parsed from SQL's syntax. Package paimon applies one to a
// table. With no table, a [Writer] builds an index of one column, and a [Reader] finds the rows
// that pass. The indexes are in Apache Paimon's own formats: BTree, bitmap and range bitmap.
//
// A Predicate and a Reader never change, and are safe for concurrent use. A Writer serves one
// goroutine. docs/scalar-indexes.md gives the rules in full.
package scalar
