package tablefile

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquettext"
)

// A change of a column's type rewrites no file, so an old value is cast each time it is read.
// The casts here give what Java Paimon's do.

// longestPadding keeps a damaged schema from asking for gigabytes in every cell.
const longestPadding = 1 << 20

// integerDigits has the most digits of an integer of so many bits.
var integerDigits = map[int]int{8: 3, 16: 5, 32: 10, 64: 19}

// readableAs reports whether Tarn casts every value that was written to the type wanted.
func readableAs(want, written *Type) bool {
	bits := integerBits[written.Kind]
	switch {
	case want.IsText() && written.IsText(), want.isBytes() && written.isBytes():
		return !want.Resizes(written) || !want.isPadded() || want.Precision <= longestPadding
	case want.Kind == written.Kind:
		return want.Scale >= written.Scale && want.Precision-want.Scale >= written.Precision-written.Scale && want.Scale <= longestPadding
	case want.Is("STRING"):
		return bits > 0 || written.Is("BOOLEAN", "DECIMAL", "DATE")
	case want.Is("FLOAT", "DOUBLE"):
		return bits > 0 || written.Is("FLOAT", "DECIMAL")
	case want.Is("DECIMAL"):
		return bits > 0 && integerDigits[bits] <= want.Precision-want.Scale && want.Scale <= longestPadding
	}
	return 0 < bits && bits <= integerBits[want.Kind]
}

func (t *Type) isPadded() bool { return t.Is("CHAR", "BINARY") }

// Resizes reports whether a type of text or bytes may cut or pad the values of an earlier one.
func (t *Type) Resizes(earlier *Type) bool {
	return t.Name != earlier.Name && t.Precision > 0 && (t.isPadded() || earlier.Precision == 0 || t.Precision < earlier.Precision)
}

// plainDecoder serves the types that have no parts.
func plainDecoder(want, written *Type, stored parquet.Type) func(parquet.Value) Cell {
	render := parquettext.RendererOf(stored)
	switch {
	case want.IsText() && want.Resizes(written):
		return func(v parquet.Value) Cell { return Cell{Text: string(resize([]rune(string(v.Bytes())), want, ' '))} }
	case want.IsText():
		return func(v parquet.Value) Cell { text, _ := render(v); return Cell{Text: text} }
	case want.isBytes() && want.Resizes(written):
		return func(v parquet.Value) Cell {
			return Cell{Text: base64.StdEncoding.EncodeToString(resize(v.AppendBytes(nil), want, 0))}
		}
	case want.isBytes(), want.Is("BLOB", "GEOMETRY", "GEOGRAPHY"):
		return func(v parquet.Value) Cell { return Cell{Text: base64.StdEncoding.EncodeToString(v.Bytes())} }
	case want.Is("TIMESTAMP", "TIMESTAMP_LTZ"): // Writers do not all record in Parquet whether there is a zone.
		zone := map[string]string{"TIMESTAMP_LTZ": "Z"}[want.Kind]
		return func(v parquet.Value) Cell {
			text, _ := render(v)
			return Cell{Text: strings.TrimSuffix(text, "Z") + zone}
		}
	case want.Is("FLOAT", "DOUBLE") && want.Kind != written.Kind:
		return floatDecoder(want, written, render)
	case want.Is("DECIMAL") && want.Scale > max(written.Scale, 0):
		zeros := strings.Repeat("0", want.Scale-max(written.Scale, 0))
		if written.Scale == 0 {
			zeros = "." + zeros
		}
		return func(v parquet.Value) Cell {
			text, literal := render(v)
			return Cell{Text: text + zeros, Literal: literal}
		}
	}
	return func(v parquet.Value) Cell { text, literal := render(v); return Cell{Text: text, Literal: literal} }
}

func resize[T rune | byte](value []T, want *Type, padding T) []T {
	for want.isPadded() && len(value) < want.Precision {
		value = append(value, padding)
	}
	return value[:min(len(value), want.Precision)]
}

// floatDecoder casts another type of number to FLOAT or DOUBLE.
func floatDecoder(want, written *Type, render parquettext.Renderer) func(parquet.Value) Cell {
	single, renderFloat := want.Is("FLOAT"), parquettext.RendererOf(parquet.DoubleType) // which goes by a value's kind
	bits, divisor := 64, 1.0
	switch {
	case written.Is("FLOAT"), single && !written.Is("DECIMAL"): // 0.1 as a FLOAT is not 0.1 as a DOUBLE
		bits = 32
	case written.Precision <= narrowDecimal: // Java rounds the digits, and then their quotient
		divisor = math.Pow10(written.Scale)
	}
	return func(v parquet.Value) Cell {
		text, _ := render(v)
		if divisor > 1 {
			text = strings.Replace(text, ".", "", 1)
		}
		x, _ := strconv.ParseFloat(text, bits)
		if v = parquet.DoubleValue(x / divisor); single {
			v = parquet.FloatValue(float32(x / divisor))
		}
		text, literal := renderFloat(v)
		return Cell{Text: text, Literal: literal}
	}
}
