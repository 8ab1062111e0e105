package parquetfile_test

import (
	"bytes"
	"cmp"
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
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/parquetfile"
)

type record struct {
	ID    int64    `parquet:"id,delta"`
	Text  *string  `parquet:"text,optional,plain"`
	Kind  *string  `parquet:"kind,optional,dict"`
	Count *int32   `parquet:"count,optional"`
	Long  string   `parquet:"long,plain"`
	Same  float64  `parquet:"same,dict"`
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

// A page is a header and its body.
type page struct {
	format.PageHeader
	body []byte
}

// rewritten returns a file with no offset indexes, whose column chunks are those that change makes.
func rewritten(file []byte, change func(column int, pages []page) []page) []byte {
	protocol, out := new(thrift.CompactProtocol), []byte("PAR1")
	footer := must(parquet.OpenFile(bytes.NewReader(file), int64(len(file)))).Metadata()
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			chunk, meta := &group.Columns[i], &group.Columns[i].MetaData
			var pages []page
			for rest := file[cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset):][:meta.TotalCompressedSize]; len(rest) > 0; {
				var p page
				r := protocol.NewReaderFromBytes(rest)
				must(0, thrift.NewDecoder(r).Decode(&p.PageHeader))
				rest = rest[r.BytesRead():]
				p.body, rest = rest[:p.CompressedPageSize], rest[p.CompressedPageSize:]
				pages = append(pages, p)
			}
			chunk.OffsetIndexOffset, meta.DictionaryPageOffset, meta.DataPageOffset = 0, 0, int64(len(out))
			for _, p := range change(i, pages) {
				out = slices.Concat(out, must(thrift.Marshal(protocol, p.PageHeader)), p.body)
			}
			meta.TotalCompressedSize = int64(len(out)) - meta.DataPageOffset
		}
	}
	encoded := must(thrift.Marshal(protocol, footer))
	return slices.Concat(out, encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte("PAR1"))
}

// withoutChecksums lets damage reach the decoders, as it does in the files of most writers.
func withoutChecksums(file []byte) []byte {
	return rewritten(file, func(_ int, pages []page) []page {
		for i := range pages {
			pages[i].CRC = 0
		}
		return pages
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Older writers end a page wherever it is full.
func TestARowMayCrossPages(t *testing.T) {
	type lists struct {
		N []int32 `parquet:"n,list"`
	}
	var out bytes.Buffer
	must(0, parquet.Write(&out, []lists{{[]int32{1, 2, 3}}, {[]int32{4}}, {[]int32{5, 6}}}, parquet.DataPageVersion(1)))
	file := rewritten(out.Bytes(), func(_ int, whole []page) (pages []page) {
		for i, repetition := range []byte{0, 1, 1, 0, 0, 1} { // a page for each value
			p := page{whole[0].PageHeader, []byte{2, 0, 0, 0, 2, repetition, 2, 0, 0, 0, 2, 1, byte(i + 1), 0, 0, 0}}
			p.CRC, p.CompressedPageSize, p.UncompressedPageSize, p.DataPageHeader.V.NumValues = 0, 16, 16, 1
			pages = append(pages, p)
		}
		return pages
	})
	for want, rows := range map[string][]int64{"[[1 2 3] [4] [5 6]]": {0, 1, 2}, "[[1 2 3] [5 6]]": {0, 2}, "[[4]]": {1}} {
		if got, err := read(bytes.NewReader(file), len(file), parquetfile.LookUp, rows); fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func TestAnyRowsEqualThoseWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i, codec := range []compress.Codec{&parquet.Zstd, &parquet.Zstd, &parquet.Snappy, &parquet.Uncompressed} {
		indexed, all := write(t, 2200, 1300, parquet.Compression(codec), parquet.DataPageVersion(1+i%2))
		for _, file := range [][]byte{indexed, withoutChecksums(indexed)} {
			for j := range 8 {
				gap, readAhead := []int{1, 5, 300, 2000}[j/2], []int64{[]int64{64, parquetfile.LookUp}[random.IntN(2)], parquetfile.Scan}[j%2]
				var rows []int64
				for row := random.IntN(gap); row < len(all); row += 1 + random.IntN(gap) {
					rows = append(rows, int64(row))
				}
				var want []string
				for column := range 7 {
					for _, row := range rows {
						want = append(want, fmt.Sprint([]parquet.Value(slices.DeleteFunc(slices.Clone(all[row]), func(v parquet.Value) bool { return v.Column() != column }))))
					}
				}
				got, err := read(bytes.NewReader(file), len(file), readAhead, rows)
				if err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s, gaps up to %d: %v\n got %.300v\nwant %.300v", codec, gap, err, fmt.Sprint(got), fmt.Sprint(want))
				}
			}
		}
	}
}

func TestALookUpGoesBackInALargeDictionary(t *testing.T) {
	type words struct {
		Word string `parquet:"word,dict"`
	}
	random := rand.New(rand.NewPCG(5, 6))
	var all []words
	var rows []int64
	var want []string
	for i := range 3000 {
		n := random.IntN(1000)
		if all = append(all, words{strings.Repeat(fmt.Sprint(n, " "), 1+n%50+n/999*30_000)}); i > 1000 && i%3 == 0 {
			rows, want = append(rows, int64(i)), append(want, "["+all[i].Word+"]")
		}
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, all, parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)))
	if got, err := read(bytes.NewReader(file.Bytes()), file.Len(), parquetfile.LookUp, rows); !slices.Equal(got, want) {
		t.Errorf("got other words, %v", err)
	}
}

func TestDamageIsBounded(t *testing.T) {
	codecs := []compress.Codec{&parquet.Zstd}
	if faulttest.Stress {
		codecs = append(codecs, &parquet.Zstd, &parquet.Zstd, &parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Lz4Raw)
	}
	for i, codec := range codecs {
		file, _ := write(t, 6, 6, parquet.Compression(codec), parquet.DataPageVersion(1+i%2))
		if faulttest.Stress && i > 0 {
			file = withoutChecksums(file)
		}
		refused := 0
		for damage, damaged := range faulttest.Damaged(file) {
			if faulttest.Bounded(t, fmt.Sprint(codec, ", ", damage), 64<<20, func() error {
				_, lookUpErr := read(bytes.NewReader(damaged), len(damaged), parquetfile.LookUp, []int64{1, 5})
				_, scanErr := read(bytes.NewReader(damaged), len(damaged), parquetfile.Scan, []int64{1, 5})
				return errors.Join(lookUpErr, scanErr)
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

// The library only warns of it, and the later rows would have their neighbours' values.
func TestAPageThatLacksAValueIsRefused(t *testing.T) {
	type words struct {
		Required string `parquet:"required,plain"`
		Optional string `parquet:"optional,optional,plain"`
	}
	var out bytes.Buffer
	must(0, parquet.Write(&out, []words{{"a", "a"}, {"b", "b"}, {"c", "c"}}, parquet.DataPageVersion(1)))
	for damaged := range 2 {
		file := rewritten(bytes.Clone(out.Bytes()), func(column int, pages []page) []page {
			if p := &pages[0]; column == damaged {
				p.CRC, p.body[len(p.body)-15] = 0, 6 // "a" takes in "b"
			}
			return pages
		})
		if got, err := read(bytes.NewReader(file), len(file), parquetfile.Scan, []int64{0, 1}); err == nil {
			t.Errorf("got %q", got)
		}
	}
}
