// Package spill provides append-only buffers that share a memory budget and overflow
// into one private temporary file, and tables that move to a file if they are large.
package spill

import (
	"fmt"
	"io"
	"sort"
	"sync"
)

// A buffer's pieces double from the first size to the last, so that a small
// buffer stays small and a large one reaches the file in large writes.
const (
	firstPiece = 1 << 10
	lastPiece  = 512 << 10
)

// A Pool is the memory and the file behind a set of buffers. It is safe for
// concurrent use.
type Pool struct {
	folder Folder

	mu       sync.Mutex
	memory   int64 // what is left of the budget
	file     File
	fileSize int64
}

// NewPool returns a pool that keeps up to memory bytes before it makes a file
// in dir. An empty dir means the system's folder for temporary files.
func NewPool(memory int64, dir string) *Pool { return NewPoolIn(memory, In(dir)) }

// NewPoolIn is NewPool for any source of files.
func NewPoolIn(memory int64, folder Folder) *Pool {
	return &Pool{memory: memory, folder: folder}
}

// Allow adds to the budget.
func (p *Pool) Allow(memory int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory += memory
}

// Close removes the file. The pool's buffers must not be used afterwards.
func (p *Pool) Close() error {
	file := p.file
	if p.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func writeError(err error) error { return fmt.Errorf("writing a spill file: %w", err) }

// reserve takes some memory from the budget or, failing that, size bytes of the file.
func (p *Pool) reserve(size, memory int64) (file File, offset int64, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if memory <= p.memory {
		p.memory -= memory
		return nil, 0, nil
	}
	if p.file == nil {
		if p.file, err = p.folder(); err != nil {
			return nil, 0, err
		}
	}
	p.fileSize += size
	return p.file, p.fileSize - size, nil
}

// A Buffer is written by one goroutine and then read by any number.
type Buffer struct {
	pool   *Pool
	pieces []piece
	tail   []byte
	start  int64 // of the tail
}

// A piece is in memory, or else in the file.
type piece struct {
	start, size int64
	data        []byte
	file        File
	offset      int64
}

// NewBuffer returns an empty buffer.
func (p *Pool) NewBuffer() *Buffer { return &Buffer{pool: p} }

// Size returns the number of bytes written.
func (b *Buffer) Size() int64 { return b.start + int64(len(b.tail)) }

// Write appends p.
func (b *Buffer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if cap(b.tail) == 0 {
			b.tail = make([]byte, 0, min(max(firstPiece, b.start, int64(len(rest))), lastPiece))
		}
		n := min(len(rest), cap(b.tail)-len(b.tail))
		b.tail, rest = append(b.tail, rest[:n]...), rest[n:]
		if len(b.tail) == cap(b.tail) {
			if err := b.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// Give appends p without copying it. It reports whether the buffer has kept p, which the
// caller must then leave alone.
func (b *Buffer) Give(p []byte) (kept bool, err error) {
	if len(p) < lastPiece {
		_, err = b.Write(p)
		return false, err
	}
	if len(b.tail) > 0 {
		if err := b.flush(); err != nil {
			return false, err
		}
	}
	return b.addPiece(p)
}

// flush makes a piece of the tail.
func (b *Buffer) flush() error {
	kept, err := b.addPiece(b.tail)
	if b.tail = b.tail[:0]; kept || cap(b.tail) < lastPiece {
		b.tail = nil
	}
	return err
}

// addPiece keeps data if the budget allows, and else writes it to the file.
func (b *Buffer) addPiece(data []byte) (kept bool, err error) {
	next := piece{start: b.start, size: int64(len(data))}
	if next.file, next.offset, err = b.pool.reserve(next.size, int64(cap(data))); next.file != nil {
		_, err = next.file.WriteAt(data, next.offset)
	} else {
		next.data = data
	}
	if err != nil {
		return false, writeError(err)
	}
	b.pieces = append(b.pieces, next)
	b.start += next.size
	return next.file == nil, nil
}

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	n := 0
	i := sort.Search(len(b.pieces), func(i int) bool { return b.pieces[i].start+b.pieces[i].size > offset })
	for ; i < len(b.pieces) && n < len(p); i++ {
		from := &b.pieces[i]
		skip := offset + int64(n) - from.start
		to := p[n:][:min(int64(len(p)-n), from.size-skip)]
		if from.file == nil {
			copy(to, from.data[skip:])
		} else if _, err := from.file.ReadAt(to, from.offset+skip); err != nil {
			return n, fmt.Errorf("reading a spill file: %w", err)
		}
		n += len(to)
	}
	if skip := offset + int64(n) - b.start; n < len(p) && skip < int64(len(b.tail)) {
		n += copy(p[n:], b.tail[skip:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteTo writes the whole buffer to w.
func (b *Buffer) WriteTo(w io.Writer) (int64, error) {
	buf := make([]byte, min(b.Size()+1, lastPiece))
	return io.CopyBuffer(w, io.NewSectionReader(b, 0, b.Size()), buf)
}
