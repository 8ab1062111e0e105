package parquettext

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

type float16Type struct{ parquet.Type }

func (float16Type) LogicalType() *format.LogicalType {
	return &format.LogicalType{Value: &format.Float16Type{}}
}

// The numbers are those that PyArrow reads.
func TestFloat16(t *testing.T) {
	render := RendererOf(float16Type{parquet.FixedLenByteArrayType(2)})
	for bits, want := range map[uint16]string{
		0: "0 true", 0x8000: "-0 true", 0x3c00: "1 true", 0xc100: "-2.5 true", 0x2e66: "0.0999755859375 true",
		1: "5.960464477539063e-08 true", 0x3ff: "0.00006097555160522461 true", 0x400: "0.00006103515625 true",
		0x67ff: "2047 true", 0x7bff: "6.5504e+04 true", 0x7c00: "+Inf false", 0xfc00: "-Inf false", 0x7e00: "NaN false",
	} {
		text, literal := render(parquet.FixedLenByteArrayValue(binary.LittleEndian.AppendUint16(nil, bits)))
		if got := fmt.Sprint(text, " ", literal); got != want {
			t.Errorf("%#x: got %q, want %q", bits, got, want)
		}
	}
}
