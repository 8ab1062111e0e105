package paimon

import "os"

// TemporaryTable makes a table of three rows for the examples.
func TemporaryTable() (location string, remove func()) {
	f := newFixture(must(os.MkdirTemp("", "tarn-example")), nil)
	f.appendTexts("2026", "A tarn is a mountain lake.", "A data lake holds tables of data.", "Rivers run to the sea.")
	return f.dir, func() { check(os.RemoveAll(f.dir)) }
}
