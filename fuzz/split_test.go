package fuzz

import (
	"bytes"
	"testing"

	"github.com/tarn/tarn/paimon"
)

func FuzzSplit(f *testing.F) {
	seed := []byte(`{"split":1,"table":"t","snapshot":2,"schema":0,"where":"id = 9007199254740993","rows":[0,9],` +
		`"files":[{"Partition":"AAAAAA==","File":{"Name":"a.parquet","Rows":10,"FirstRowID":0}}],` +
		`"indexes":[{"column":"id","covered":[[0,9]],"files":[{"Type":"btree","Name":"i","Global":{"First":0,"Last":9}}]}]}`)
	if _, err := paimon.ParseSplit(seed); err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, line []byte) {
		split, err := paimon.ParseSplit(line)
		if err != nil {
			return
		}
		first, err := split.MarshalJSON()
		if err != nil || bytes.ContainsAny(first, "\r\n") {
			t.Fatalf("%q is written as %q, %v", line, first, err)
		}
		if split, err = paimon.ParseSplit(first); err != nil {
			t.Fatalf("%q is not read back: %v", first, err)
		}
		if second, _ := split.MarshalJSON(); !bytes.Equal(first, second) {
			t.Fatalf("%q changes to %q", first, second)
		}
	})
}
