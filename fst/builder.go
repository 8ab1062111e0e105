package fst

import (
	"bytes"
	"fmt"

	"github.com/blevesearch/vellum"
)

// The limits of one Map. A few bytes of transducer can spell any number of
// keys, so these are what bounds a walk over a damaged one.
const (
	maxKeys     = 1 << 20
	maxKeyBytes = 1 << 28 // of all keys together
)

// registrySize is how many nodes vellum remembers in order to share suffixes.
// More make a map smaller, but all are cleared for each map.
const registrySize = 1021

// A Builder writes one Map after another.
type Builder struct {
	transducer *vellum.Builder
	out        bytes.Buffer
	last       []byte
	keys       int
	keyBytes   int
}

// NewBuilder returns a builder that holds no keys.
func NewBuilder() *Builder {
	b := new(Builder)
	var err error
	b.transducer, err = vellum.New(&b.out, &vellum.BuilderOpts{Encoder: version, RegistryTableSize: registrySize, RegistryMRUSize: 1})
	if err != nil {
		panic(err) // vellum has this version, and a bytes.Buffer takes every write
	}
	return b
}

// Add adds a key, which must be above the one before it. It does not keep key.
func (b *Builder) Add(key []byte, value uint64) error {
	if b.keys > 0 && bytes.Compare(key, b.last) <= 0 {
		return fmt.Errorf("fst: key %.64q is not above the key before it, %.64q", key, b.last)
	}
	if b.keys == maxKeys || len(key) > maxKeyBytes-b.keyBytes {
		return fmt.Errorf("fst: a map holds at most %d keys, of %d bytes in all", maxKeys, maxKeyBytes)
	}
	b.last = append(b.last[:0], key...)
	b.keys++
	b.keyBytes += len(key)
	return b.transducer.Insert(key, value)
}

// Finish appends the map to dst and empties the builder. The bytes depend on
// the keys and values alone.
func (b *Builder) Finish(dst []byte) ([]byte, error) {
	if err := b.transducer.Close(); err != nil {
		return dst, fmt.Errorf("fst: %w", err)
	}
	dst = append(dst, b.out.Bytes()...)
	b.out.Reset()
	b.keys, b.keyBytes = 0, 0
	return dst, b.transducer.Reset(&b.out)
}
