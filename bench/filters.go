package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
)

// A filter allows a share of the rows. The zero filter is none.
type filter struct {
	percent   float64
	clustered bool
	deletes   bool // the rows that it does not allow are passed as deleted
}

var filters = []filter{
	{percent: 0.01}, {percent: 0.01, clustered: true},
	{percent: 1}, {percent: 1, clustered: true},
	{percent: 50}, {percent: 50, clustered: true},
	{percent: 99}, {percent: 99, clustered: true},
	{percent: 99, deletes: true}, {percent: 70, deletes: true},
}

// clusters is how many runs of rows a clustered filter allows.
const clusters = 8

func (f filter) String() string {
	switch {
	case f.deletes:
		return fmt.Sprintf("%g%% deleted", 100-f.percent)
	case f.clustered:
		return fmt.Sprintf("%g%% clustered", f.percent)
	}
	return fmt.Sprintf("%g%% random", f.percent)
}

// bits returns a bit for each row, set if it is allowed.
func (f filter) bits(rows int) []uint64 {
	random := rand.New(rand.NewPCG(3, math.Float64bits(f.percent)))
	words := make([]uint64, (rows+63)/64)
	allow := func(row int) { words[row/64] |= 1 << (row % 64) }
	share := func(n int) int { return int(math.Ceil(float64(n) * f.percent / 100)) }
	if !f.clustered {
		for _, row := range random.Perm(rows)[:share(rows)] {
			allow(row)
		}
		return words
	}
	for i := range clusters {
		start, end := rows*i/clusters, rows*(i+1)/clusters
		length := share(end - start)
		start += random.IntN(end - start - length + 1)
		for row := range length {
			allow(start + row)
		}
	}
	return words
}

// file returns the path of the filter's bits for a dataset, which it writes if no earlier run has.
func (f filter) file(data *dataset) (string, error) {
	path := fmt.Sprintf("%s-filter-%g-%t", data.path, f.percent, f.clustered)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	bytes, err := binary.Append(nil, binary.LittleEndian, f.bits(data.Rows))
	if err != nil {
		return "", err
	}
	return path, writeFile(path, bytes)
}
