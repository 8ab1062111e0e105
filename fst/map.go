package fst

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// errCorrupt is wrapped by every error about the bytes of a Map or Directory.
var errCorrupt = errors.New("fst: damaged dictionary")

// A Map gives an integer for each of its keys. The zero Map has no keys.
type Map struct {
	data []byte
}

// Load returns the map that a Builder wrote as data, which it keeps. It looks
// only at the header and the footer.
func Load(data []byte) (Map, error) {
	if len(data) < headerSize+footerSize || binary.LittleEndian.Uint64(data) != version {
		return Map{}, fmt.Errorf("%w: a map of %d bytes has no valid header", errCorrupt, len(data))
	}
	m := Map{data}
	keys, root := m.footer()
	if keys > maxKeys || root != leaf && (root < headerSize || root >= uint64(len(data)-footerSize)) {
		return Map{}, fmt.Errorf("%w: a map of %d bytes claims %d keys and a root at %d", errCorrupt, len(data), keys, root)
	}
	return m, nil
}

func (m Map) footer() (keys, root uint64) {
	footer := m.data[len(m.data)-footerSize:]
	return binary.LittleEndian.Uint64(footer), binary.LittleEndian.Uint64(footer[8:])
}

// Get returns the value of key. A key whose path is damaged is absent.
func (m Map) Get(key string) (value uint64, ok bool) {
	address, value := m.follow(key)
	if address == leaf {
		return value, true
	}
	if address < headerSize || m.data[address]&(flagSingle|flagFinal) != flagFinal {
		return 0, false
	}
	f := forkAt(m.data, address, m.data[address])
	if f.start < headerSize {
		return 0, false
	}
	return value + f.finalOutput(m.data), true
}

// follow returns the node that path leads to, and the outputs on the way.
func (m Map) follow(path string) (address int, value uint64) {
	data := m.data
	if data == nil {
		return nowhere, 0
	}
	_, root := m.footer()
	address = int(root)
	for i := range len(path) {
		if address < headerSize {
			return nowhere, 0
		}
		flags := data[address]
		if flags&flagSingle != 0 {
			var label byte
			if label, address = singleLabel(data, address, flags); label != path[i] {
				return nowhere, 0
			}
			if flags&flagAdjacent == 0 {
				var output uint64
				address, output = singleEdge(data, address)
				value += output
			}
			continue
		}
		f := forkAt(data, address, flags)
		if f.start < headerSize {
			return nowhere, 0
		}
		edge := f.find(data, path[i])
		if edge >= f.edges {
			return nowhere, 0
		}
		address = target(f.start, f.delta(data, edge))
		value += f.output(data, edge)
	}
	return address, value
}
