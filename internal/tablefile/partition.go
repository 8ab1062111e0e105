package tablefile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tarn/tarn/internal/predicate"
)

// A PartitionValue is the value of one partition key.
type PartitionValue struct {
	Constant
	Key      string
	Text     string // as SQL casts it to a string
	InFolder string // as PyPaimon's folder has it, before escaping
}

// Folders has the folder that each writer gives a partition, such as "dt=a/hour=1/", or "" in a
// table without partitions. They differ only for a blank value with one of notJavaSpaces.
type Folders struct{ Java, Python string }

// notJavaSpaces are white space to Python's isspace, and not to Java's isWhitespace.
const notJavaSpaces = "\u0085\u00a0\u2007\u202f"

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// Partition decodes the partition of a manifest's entry.
func (s *Schema) Partition(row BinaryRow) (values []PartitionValue, folders Folders, err error) {
	for i, name := range s.PartitionKeys {
		key, err := s.Column(name)
		if err != nil {
			return nil, Folders{}, err
		}
		value, err := row.Field(i, &key.Type)
		if err != nil {
			return nil, Folders{}, fmt.Errorf("the partition key %q: %w", name, err)
		}
		text, legacy := value.names(&key.Type)
		inFolder := cmp.Or(legacy, text)
		if strings.EqualFold(s.Options["partition.legacy-name"], "false") {
			inFolder = text
		}
		inJava := inFolder
		if strings.TrimFunc(text, isPythonSpace) == "" {
			if inFolder = s.defaultPartition(); !strings.ContainsAny(text, notJavaSpaces) {
				inJava = inFolder
			}
		}
		values = append(values, PartitionValue{value, name, text, inFolder})
		folders.Java += escapeFolder(name) + "=" + escapeFolder(inJava) + "/"
		folders.Python += escapeFolder(name) + "=" + escapeFolder(inFolder) + "/"
	}
	return values, folders, nil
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
