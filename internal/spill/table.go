package spill

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/blevesearch/mmap-go"

	"github.com/tarn/tarn/internal/parallel"
)

// WithTable lends use some zeroed bytes, to be read and written in any order. If they are
// more than limit they are a mapped file, of which the system keeps in memory only what it can
// spare. Any other goroutine must touch them under [Guard].
func (p *Pool) WithTable(size, limit int64, use func(table []byte) error) (err error) {
	if size <= limit {
		return use(make([]byte, size))
	}
	file, err := p.folder()
	if err != nil {
		return writeError(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// Writing the zeros finds a full disk now, when that is an error and not a signal.
	zeros := make([]byte, min(size, lastPiece))
	for at := int64(0); at < size; at += lastPiece {
		if _, err := file.WriteAt(zeros[:min(size-at, lastPiece)], at); err != nil {
			return writeError(err)
		}
	}
	table, err := mmap.Map(file.OSFile(), mmap.RDWR, 0)
	if err != nil {
		return fmt.Errorf("mapping a spill file: %w", err)
	}
	defer func() { err = errors.Join(err, table.Unmap()) }()
	return Guard(func() error { return use(table) })
}

// Guard is [parallel.Guard] that also catches the failure of a disk under a table.
func Guard(do func() error) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	return parallel.Guard(do)
}
