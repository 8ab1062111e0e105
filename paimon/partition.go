package paimon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
)

// A partition is one value of the partition keys.
type partition struct {
	values  []tablefile.PartitionValue
	folders tablefile.Folders
	chosen  bool // by OpenOptions.Partitions
}

// partitions has each of a table's partitions under its BinaryRow.
type partitions struct {
	schema *tablefile.Schema
	filter []map[string]valueTest
	known  map[string]partition

	inPythons map[string]bool // the names of the files that are in Python's folder, where it is not Java's
}

type valueTest = func(tablefile.PartitionValue) bool

func newPartitions(s *tablefile.Schema, filter []map[string]string) (partitions, error) {
	p := partitions{schema: s, known: map[string]partition{}, inPythons: map[string]bool{}}
	for _, values := range filter {
		tests := map[string]valueTest{}
		for name, text := range values {
			key, err := s.Column(name)
			if err != nil || !slices.Contains(s.PartitionKeys, name) {
				return p, fmt.Errorf("%q is not a partition key; the table has %s", name, cmp.Or(strings.Join(s.PartitionKeys, ", "), "none"))
			}
			if tests[name], err = s.PartitionTest(key, text); err != nil {
				return p, err
			}
		}
		p.filter = append(p.filter, tests)
	}
	return p, nil
}

// add makes a partition known, and reports whether it is chosen.
func (p partitions) add(key []byte) (chosen bool, err error) {
	if known, found := p.known[string(key)]; found {
		return known.chosen, nil
	}
	values, folders, err := p.schema.Partition(key)
	if err != nil {
		return false, err
	}
	chosen = len(p.filter) == 0 || slices.ContainsFunc(p.filter, func(tests map[string]valueTest) bool {
		return !slices.ContainsFunc(values, func(v tablefile.PartitionValue) bool {
			return tests[v.Key] != nil && !tests[v.Key](v)
		})
	})
	p.known[string(key)] = partition{values, folders, chosen}
	return chosen, nil
}

// keyOf returns a group's value of a column that is a partition key, and otherwise nil. Paimon
// takes it from the manifest, since the files may lack it or hold something else.
func (p partitions) keyOf(g *rowGroup, column *tablefile.Field) *tablefile.Constant {
	if at := slices.Index(p.schema.PartitionKeys, column.Name); at >= 0 {
		return &p.known[g.bucket.partition].values[at].Constant
	}
	return nil
}

// A bucket is a folder of data files.
type bucket struct {
	partition string // its BinaryRow
	number    int
}

func bucketOf(e *tablefile.IndexEntry) bucket { return bucket{string(e.Partition), e.Bucket} }
