//go:build cgo && unix

package main

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// lastHandle only grows, so that a freed handle, or one of another kind, never finds a value.
var lastHandle atomic.Uintptr

// A table holds the values that C knows by their handles.
type table[T any] struct {
	kind   string
	mu     sync.RWMutex
	values map[uintptr]*T
}

func newTable[T any](kind string) *table[T] {
	return &table[T]{kind: kind, values: make(map[uintptr]*T)}
}

func (t *table[T]) add(value *T) uintptr {
	handle := lastHandle.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.values[handle] = value
	return handle
}

// use calls do with a handle's value.
func (t *table[T]) use(handle uintptr, do func(*T) error) error {
	if handle == 0 {
		return nullError(t.kind)
	}
	t.mu.RLock()
	value := t.values[handle]
	t.mu.RUnlock()
	if value == nil {
		return fmt.Errorf("%[1]s is closed, or is not a %[1]s", t.kind)
	}
	return do(value)
}

// remove returns the value that a handle had, or nil.
func (t *table[T]) remove(handle uintptr) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	value := t.values[handle]
	delete(t.values, handle)
	return value
}
