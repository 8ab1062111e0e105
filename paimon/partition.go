package paimon

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquettext"
)

// A partition is one value of the partition keys.
type partition struct {
	key    string // its BinaryRow, as manifests hold it
	folder string // such as "dt=a/hour=1/", or "" in a table without partitions
	chosen bool   // by OpenOptions.Partitions
}

// partitions decodes each of a table's partitions once.
type partitions struct {
	schema *schema
	keys   []*field
	filter []map[string]string
	known  map[string]*partition
}

func newPartitions(s *schema, filter []map[string]string) (*partitions, error) {
	p := &partitions{schema: s, filter: filter, known: map[string]*partition{}}
	for _, name := range s.PartitionKeys {
		key, err := s.column(name)
		if err != nil {
			return nil, err
		}
		p.keys = append(p.keys, key)
	}
	for _, values := range filter {
		for name := range values {
			if !slices.Contains(s.PartitionKeys, name) {
				return nil, fmt.Errorf("%q is not a partition key; the table has %s", name, cmp.Or(strings.Join(s.PartitionKeys, ", "), "none"))
			}
		}
	}
	return p, nil
}

func (p *partitions) decode(key []byte) (*partition, error) {
	if known := p.known[string(key)]; known != nil {
		return known, nil
	}
	part := &partition{key: string(key)}
	fitting := slices.Clone(p.filter)
	for i, f := range p.keys {
		text, legacy, err := binaryRow(key).text(i, &f.Type)
		if err != nil {
			return nil, fmt.Errorf("the partition key %q: %w", f.Name, err)
		}
		inFolder := cmp.Or(legacy, text)
		if strings.EqualFold(p.schema.Options["partition.legacy-name"], "false") {
			inFolder = text
		}
		if strings.TrimSpace(text) == "" {
			inFolder = cmp.Or(p.schema.Options["partition.default-name"], "__DEFAULT_PARTITION__")
		}
		part.folder += escapeFolder(f.Name) + "=" + escapeFolder(inFolder) + "/"
		fitting = slices.DeleteFunc(fitting, func(values map[string]string) bool {
			want, named := values[f.Name]
			return named && want != text && want != inFolder
		})
	}
	part.chosen = len(p.filter) == 0 || len(fitting) > 0
	p.known[part.key] = part
	return part, nil
}

// escapeFolder escapes what Hive and Paimon do in the name of a partition's folder.
func escapeFolder(name string) string {
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{}[]^", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// A binaryRow is Paimon's encoding of a tuple: the number of fields (big-endian int32), a
// header byte and a null bit for each field, padded to 8 bytes, then a little-endian slot
// of 8 bytes for each field, and last the values that do not fit in a slot.
type binaryRow []byte

var errBinaryRow = errors.New("its value in a manifest is damaged")

// text returns a field as SQL casts it to a string, or "" for a null. Where folders are by
// default named otherwise, it returns that name too.
func (r binaryRow) text(i int, t *dataType) (text, legacy string, err error) {
	if len(r) < 4 {
		return "", "", errBinaryRow
	}
	fields, body := int64(binary.BigEndian.Uint32(r)), r[4:]
	slots := (fields + 8 + 63) / 64 * 8
	if int64(i) >= fields || slots+8*fields > int64(len(body)) {
		return "", "", errBinaryRow
	}
	if body[1+i/8]>>(i%8)&1 == 1 {
		return "", "", nil
	}
	slot := body[int(slots)+8*i:][:8]
	n := int64(binary.LittleEndian.Uint64(slot))
	high, low := uint64(n)>>32, uint64(uint32(n)) // for a value in the tail, its offset and length

	switch {
	case t.isText() && slot[7] >= 0x80: // up to 7 bytes are in the slot
		return string(slot[:slot[7]&7]), "", nil
	case t.isText():
		if high+low > uint64(len(body)) {
			return "", "", errBinaryRow
		}
		return string(body[high:][:low]), "", nil
	case t.is("BOOLEAN"):
		return strconv.FormatBool(slot[0] != 0), "", nil
	case integerBits[t.kind] > 0:
		unused := 64 - integerBits[t.kind]
		return strconv.FormatInt(n<<unused>>unused, 10), "", nil
	case t.is("DECIMAL") && t.precision <= 18:
		return parquettext.Decimal(parquet.Int64Value(n), int32(t.scale)), "", nil
	case t.is("DATE"):
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(int32(n))).Format(time.DateOnly), fmt.Sprint(int32(n)), nil
	case t.is("TIMESTAMP"):
		at := time.UnixMilli(n)
		if t.precision > 3 { // the milliseconds are in the tail, and the slot has the nanoseconds
			if high+8 > uint64(len(body)) {
				return "", "", errBinaryRow
			}
			at = time.UnixMilli(int64(binary.LittleEndian.Uint64(body[high:]))).Add(time.Duration(low))
		}
		text, legacy = timestampNames(at.UTC(), t.precision)
		return text, legacy, nil
	}
	return "", "", unsupportedf("Tarn does not read partitions of the type %s; read the table with Paimon", t.name)
}

var integerBits = map[string]int{"TINYINT": 8, "SMALLINT": 16, "INT": 32, "INTEGER": 32, "BIGINT": 64}

// timestampNames writes a time as SQL does, and as Java's LocalDateTime does.
func timestampNames(at time.Time, precision int) (text, legacy string) {
	legacy = at.Format("2006-01-02T15:04:05.000000000")
	for range 3 {
		legacy = strings.TrimSuffix(legacy, "000")
	}
	legacy = strings.TrimSuffix(strings.TrimSuffix(legacy, ":00."), ".")
	return at.Format(strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", min(max(precision, 0), 9)), ".")), legacy
}
