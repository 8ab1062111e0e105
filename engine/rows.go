package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tarn/tarn/internal/blockio"
)

// ErrNoRow is wrapped by the error for an id that no row has.
var ErrNoRow = errors.New("no such row")

// A noRowError is an id that no row has.
type noRowError int64

func (id noRowError) Error() string { return fmt.Sprintf("row %d: %v", int64(id), ErrNoRow) }
func (noRowError) Unwrap() error    { return ErrNoRow }

// A Row is the stored values of a row, in the order in which they were added.
type Row []Field

// Text returns the first value with a name, or "".
func (r Row) Text(name string) string {
	for _, f := range r {
		if f.Name == name {
			return f.Text
		}
	}
	return ""
}

// MarshalJSON writes the row as an object. A name that repeats has an array.
func (r Row) MarshalJSON() ([]byte, error) {
	var names []string
	values := make(map[string][]any)
	for _, f := range r {
		if values[f.Name] == nil {
			names = append(names, f.Name)
		}
		var value any = f.Text
		if f.Literal && json.Valid([]byte(f.Text)) {
			value = json.RawMessage(f.Text)
		}
		values[f.Name] = append(values[f.Name], value)
	}

	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	for i, name := range names {
		var value any = values[name]
		if len(values[name]) == 1 {
			value = values[name][0]
		}
		if i > 0 {
			out.WriteByte(',')
		}
		err := encoder.Encode(name)
		out.WriteByte(':')
		if err = errors.Join(err, encoder.Encode(value)); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	var compact bytes.Buffer
	err := json.Compact(&compact, out.Bytes())
	return compact.Bytes(), err
}

// Rows returns the stored columns of some rows, in the order of the ids, read in one round.
// If no row has one of them, the error wraps [ErrNoRow].
func (r *Reader) Rows(ctx context.Context, ids ...int64) ([]Row, error) {
	s, rows, docs := r.segment, make([]Row, len(ids)), make([]uint32, len(ids))
	err := r.read(ctx, func(f *blockio.Fetcher) {
		s.WantDocs(f)
		s.WantStoredDirectory(f)
		for _, id := range ids {
			s.WantDoc(f, id)
		}
		for i, id := range ids {
			var ok bool
			if docs[i], ok = s.Doc(f, id); !ok {
				f.Fail(noRowError(id))
			}
			s.WantRow(f, docs[i])
		}
		for i := 0; i < len(docs) && !f.Stopped(); i++ {
			record, ok := s.Row(f, docs[i])
			for _, value := range s.Values(f, record) {
				rows[i] = append(rows[i], Field(value))
			}
			if !ok {
				f.Fail(noRowError(ids[i]))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}
