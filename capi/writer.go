//go:build cgo && unix

package main

import "C"

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/tokenize"
)

var writers = table[engine.Writer]{kind: "writer"}

// withWriter is the body of a function that takes a writer.
func withWriter(handle uintptr, do func(*engine.Writer) error) *C.char {
	return guard(func() error { return writers.use(handle, do) })
}

//export tarnWriterOpen
func tarnWriterOpen(keys, values **C.char, n C.size_t, handle *uintptr) *C.char {
	return guard(func() error {
		options := make(map[string]string)
		err := eachPair("option", keys, values, n, func(key, value string) { options[key] = strings.Clone(value) })
		if err != nil {
			return err
		}
		w, err := engine.NewWriter(engine.WriterOptions{Options: tokenize.KnownOptions(options)})
		if err == nil {
			*handle = writers.add(w)
		}
		return err
	})
}

//export tarnWriterAdd
func tarnWriterAdd(handle uintptr, id int64, text *C.char) *C.char {
	return withWriter(handle, func(w *engine.Writer) error {
		if text == nil {
			return nullError("text")
		}
		return w.Add(id, borrow(text))
	})
}

//export tarnWriterAddFields
func tarnWriterAddFields(handle uintptr, id int64, names, texts **C.char, n C.size_t) *C.char {
	return withWriter(handle, func(w *engine.Writer) error {
		if n == 0 {
			return errors.New("document fields must not be empty")
		}
		var fields []engine.Field
		err := eachPair("field", names, texts, n, func(name, text string) {
			fields = append(fields, engine.Field{Name: name, Text: text})
		})
		if err != nil {
			return err
		}
		return w.AddFields(id, fields...)
	})
}

//export tarnWriterWrite
func tarnWriterWrite(handle, ctx uintptr, write, flush unsafe.Pointer) *C.char {
	return withWriter(handle, func(w *engine.Writer) error {
		out := output{ctx, write, flush}
		if _, err := w.WriteTo(out); err != nil {
			return err
		}
		return out.Flush()
	})
}

//export tarnWriterFree
func tarnWriterFree(handle uintptr) *C.char {
	return guard(func() error {
		if w := writers.remove(handle); w != nil {
			return w.Close()
		}
		return nil
	})
}
