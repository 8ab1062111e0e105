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
	shared bool // whether several calls may use a value at once

	mu    sync.RWMutex
	slots map[uintptr]*slot[T]
}

type slot[T any] struct {
	value *T
	calls sync.WaitGroup // that are under way
	busy  atomic.Bool    // only if the value is not shared
}

func (t *table[T]) add(value *T) uintptr {
	handle := lastHandle.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.slots == nil {
		t.slots = make(map[uintptr]*slot[T])
	}
	t.slots[handle] = &slot[T]{value: value}
	return handle
}

// use calls do with a handle's value.
func (t *table[T]) use(handle uintptr, do func(*T) error) error {
	if handle == 0 {
		return nullError(t.kind)
	}
	s := t.enter(handle)
	if s == nil {
		return fmt.Errorf("%[1]s is closed, or is not a %[1]s", t.kind)
	}
	defer s.calls.Done()
	if !t.shared {
		if s.busy.Swap(true) {
			return fmt.Errorf("%s is in use by another call", t.kind)
		}
		defer s.busy.Store(false)
	}
	return do(s.value)
}

func (t *table[T]) enter(handle uintptr) *slot[T] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	s := t.slots[handle]
	if s != nil {
		s.calls.Add(1)
	}
	return s
}

// remove returns the value that a handle had, or nil. It waits for the calls that use
// the value, since the caller will next free what their callbacks need.
func (t *table[T]) remove(handle uintptr) *T {
	t.mu.Lock()
	s := t.slots[handle]
	delete(t.slots, handle)
	t.mu.Unlock()
	if s == nil {
		return nil
	}
	s.calls.Wait()
	return s.value
}
