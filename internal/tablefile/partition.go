package tablefile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/predicate"
)

// A PartitionValue is the value of one partition key.
type PartitionValue struct {
	Constant
	Key      string
	Text     string // as SQL casts it to a string
	InFolder string // as the partition's folder has it, before escaping
}

// Partition decodes the partition of a manifest's entry. Its folder is such as "dt=a/hour=1/",
// or "" in a table without partitions.
func (s *Schema) Partition(row BinaryRow) (values []PartitionValue, folder string, err error) {
	for i, name := range s.PartitionKeys {
		key, err := s.Column(name)
		if err != nil {
			return nil, "", err
		}
		value, err := row.Field(i, &key.Type)
		if err != nil {
			return nil, "", fmt.Errorf("the partition key %q: %w", name, err)
		}
		text, legacy := value.names(&key.Type)
		inFolder := cmp.Or(legacy, text)
		if strings.EqualFold(s.Options["partition.legacy-name"], "false") {
			inFolder = text
		}
		if strings.TrimSpace(text) == "" {
			inFolder = s.defaultPartition()
		}
		values = append(values, PartitionValue{value, name, text, inFolder})
		folder += escapeFolder(name) + "=" + escapeFolder(inFolder) + "/"
	}
	return values, folder, nil
}

func (s *Schema) defaultPartition() string {
	return cmp.Or(s.Options["partition.default-name"], "__DEFAULT_PARTITION__")
}

// PartitionTest returns a test for the value of a key that someone wrote as a filter's literal
// without its quotes, or as a folder has it.
func (s *Schema) PartitionTest(key *Field, text string) (func(PartitionValue) bool, error) {
	typ := predicate.TypeOf(key.Type.Name)
	want, err := typ.Parse(text)
	if _, notDays := strconv.Atoi(text); err != nil && text != "" && text != s.defaultPartition() && (notDays != nil || !key.Type.Is("DATE")) {
		return nil, fmt.Errorf("the partition key %q: %w", key.Name, err)
	}
	return func(v PartitionValue) bool {
		return text == v.Text || text == v.InFolder || err == nil && v.Scalar == want
	}, nil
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
