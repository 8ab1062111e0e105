package parquetfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/parquetfile"
)

type record struct {
	ID    int64    `parquet:"id,delta"`
	Text  *string  `parquet:"text,optional,plain"`
	Kind  *string  `parquet:"kind,optional,dict"`
	Count *int32   `parquet:"count,optional"`
	Long  string   `parquet:"long"`
	Tags  []string `parquet:"tags,list"`
}

func write(t *testing.T, rows, perGroup int, options ...parquet.WriterOption) (file []byte, want []parquet.Row) {
	random := rand.New(rand.NewPCG(1, 2))
	var out bytes.Buffer
	w := parquet.NewGenericWriter[record](&out, append(options, parquet.PageBufferSize(3000), parquet.MaxRowsPerRowGroup(int64(perGroup)))...)
	for i := range rows {
		r := record{ID: int64(i), Long: strings.Repeat("x", random.IntN(9)), Tags: strings.Split("abcdefg"[random.IntN(8):], "")}
		if random.IntN(4) > 0 {
			r.Text, r.Kind, r.Count = new(fmt.Sprint("text ", i)), new(fmt.Sprint(random.IntN(50))), new(int32(i))
		}
		if _, err := w.Write([]record{r}); err != nil {
			t.Fatal(err)
		}
		want = append(want, w.Schema().Deconstruct(nil, r))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), want
}

// read gives the values of every leaf at some rows, leaf by leaf.
func read(src io.ReaderAt, size int, readAhead int64, rows []int64) (got []string, err error) {
	f, err := parquetfile.Open(src, int64(size))
	if err != nil {
		return nil, err
	}
	for _, column := range parquetfile.Leaves(f.Root()) {
		leaf := f.Leaf(column, readAhead)
		defer leaf.Close()
		for _, row := range rows {
			values, err := leaf.Row(row)
			if err != nil {
				return nil, err
			}
			got = append(got, fmt.Sprint(values))
		}
	}
	return got, nil
}

// withoutOffsetIndexes returns a file whose footer names none.
func withoutOffsetIndexes(t *testing.T, file []byte) []byte {
	f, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	footer := f.Metadata()
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			group.Columns[i].OffsetIndexOffset, group.Columns[i].OffsetIndexLength = 0, 0
		}
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), footer)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(file, encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte("PAR1"))
}

func TestAnyRowsEqualThoseWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i, codec := range []compress.Codec{&parquet.Zstd, &parquet.Zstd, &parquet.Snappy, &parquet.Uncompressed} {
		indexed, all := write(t, 3000, 1300, parquet.Compression(codec), parquet.DataPageVersion(1+i%2))
		for _, file := range [][]byte{indexed, withoutOffsetIndexes(t, indexed)} {
			for _, gap := range []int{1, 5, 300, 2000} {
				var rows []int64
				for row := random.IntN(gap); row < len(all); row += 1 + random.IntN(gap) {
					rows = append(rows, int64(row))
				}
				var want []string
				for column := range 6 {
					for _, row := range rows {
						want = append(want, fmt.Sprint([]parquet.Value(slices.DeleteFunc(slices.Clone(all[row]), func(v parquet.Value) bool { return v.Column() != column }))))
					}
				}
				got, err := read(bytes.NewReader(file), len(file), []int64{64, parquetfile.LookUp, parquetfile.Scan}[random.IntN(3)], rows)
				if err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s, gaps up to %d: %v\n got %.300v\nwant %.300v", codec, gap, err, fmt.Sprint(got), fmt.Sprint(want))
				}
			}
		}
	}
}

func TestDamageIsBounded(t *testing.T) {
	codecs := []compress.Codec{&parquet.Zstd}
	if faulttest.Stress {
		codecs = append(codecs, &parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Lz4Raw)
	}
	for i, codec := range codecs {
		file, _ := write(t, 6, 6, parquet.Compression(codec), parquet.DataPageVersion(1+i%2))
		refused := 0
		for damage, damaged := range faulttest.Damaged(file) {
			if faulttest.Bounded(t, fmt.Sprint(codec, ", ", damage), 64<<20, func() error {
				_, err := read(bytes.NewReader(damaged), len(damaged), parquetfile.LookUp, []int64{1, 5})
				return err
			}) != nil {
				refused++
			}
		}
		if refused < len(file) {
			t.Errorf("%s: only %d of the damaged files were refused", codec, refused)
		}
	}
}

func TestAFailedReadIsReported(t *testing.T) {
	file, _ := write(t, 600, 400, parquet.Compression(&parquet.Zstd))
	faulttest.InTurn(t, func(fault *faulttest.Fault) {
		if _, err := read(fault.ReaderAt(bytes.NewReader(file)), len(file), 64, []int64{0, 399, 500}); errors.Is(err, faulttest.ErrInjected) != fault.Struck() {
			t.Errorf("got the error %v", err)
		}
	})
}
