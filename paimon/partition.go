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
	folder string // such as "dt=a/hour=1/", or "" in a table without partitions
	chosen bool   // by OpenOptions.Partitions
}

// partitions has each of a table's partitions under its BinaryRow.
type partitions struct {
	schema *tablefile.Schema
	filter []map[string]string
	known  map[string]partition
}

func newPartitions(s *tablefile.Schema, filter []map[string]string) (partitions, error) {
	for _, values := range filter {
		for name := range values {
			if !slices.Contains(s.PartitionKeys, name) {
				return partitions{}, fmt.Errorf("%q is not a partition key; the table has %s", name, cmp.Or(strings.Join(s.PartitionKeys, ", "), "none"))
			}
		}
	}
	return partitions{s, filter, map[string]partition{}}, nil
}

// add makes a partition known, and reports whether it is chosen.
func (p partitions) add(key []byte) (chosen bool, err error) {
	if known, found := p.known[string(key)]; found {
		return known.chosen, nil
	}
	values, folder, err := p.schema.Partition(key)
	if err != nil {
		return false, err
	}
	chosen = len(p.filter) == 0 || slices.ContainsFunc(p.filter, func(wanted map[string]string) bool {
		return !slices.ContainsFunc(values, func(v tablefile.PartitionValue) bool {
			want, named := wanted[v.Key]
			return named && want != v.Text && want != v.InFolder
		})
	})
	p.known[string(key)] = partition{folder, chosen}
	return chosen, nil
}

// A bucket is a folder of data files.
type bucket struct {
	partition string // its BinaryRow
	number    int
}

func bucketOf(e *tablefile.IndexEntry) bucket { return bucket{string(e.Partition), e.Bucket} }
