package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonReader makes a row of each object. A key inside an inner object is
// the column "outer.inner", and each element of a list is a value.
type jsonReader struct {
	*scan
	source   jsonSource
	decoder  *jsontext.Decoder
	path     []byte
	unquoted []byte
	errorAt  int64 // an offset past the last good token, if that is where the fault is
}

func newJSONDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func (s *scan) readJSON(f *file, text io.Reader) error {
	j := &jsonReader{scan: s, source: jsonSource{r: text, limit: int64(s.maxRow)}}
	j.decoder = newJSONDecoder(&j.source)
	s.atLines(f, j.line)
	err := j.readRows()
	if err == nil && s.rows == 1 && len(s.files) == 1 && slices.ContainsFunc(s.catalog.columns, func(c *column) bool { return c.nested }) {
		s.remark("%s: the whole file is one object, and so one row; if the rows are inside it, take them out first, as with jq '.KEY[]'", f.name)
	}
	var syntax *jsontext.SyntacticError
	switch {
	case j.source.err != nil:
		return j.source.err
	case !errors.As(err, &syntax):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("invalid JSON: the file ends in the middle of a value")
	}
	// A line that was cut short fails at the next one's first byte, so inside a
	// row the last good token is the better place to point at.
	if j.decoder.StackDepth() == 0 {
		j.errorAt = syntax.ByteOffset
	}
	if regexp.MustCompile(`^[\s:,]*(NaN|-?Infinity)`).Match(j.decoder.UnreadBuffer()) {
		return errors.New("invalid JSON: it has no NaN or Infinity; write null instead")
	}
	return fmt.Errorf("invalid JSON: %w", syntax.Err)
}

func (j *jsonReader) readRows() error {
	d := j.decoder
	for {
		j.source.rowStart = d.InputOffset()
		token, err := d.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case kind == '{':
			if err = j.readMembers(d, 0); err == nil {
				err = j.endRow(int(d.InputOffset() - j.source.rowStart))
			}
			if err != nil {
				return err
			}
		case kind == '[' && d.StackDepth() == 1, kind == ']': // one array may hold the rows
		default:
			return fmt.Errorf(`a row must be a JSON object such as {"text": "…"}, but this one starts with %.40q`, token.String())
		}
	}
}

// readMembers reads the rest of an object, whose columns' names all start
// with the first prefix bytes of j.path.
func (j *jsonReader) readMembers(d *jsontext.Decoder, prefix int) error {
	for d.PeekKind() != '}' {
		key, err := d.ReadValue()
		if err != nil {
			return err
		}
		j.path = append(j.path[:prefix], j.unquote(key)...)
		c, err := j.catalog.lookup(j.path)
		if err != nil {
			return err
		}
		if err := j.readColumn(d, c); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// readColumn reads a key's value. A list or object that is only stored stays
// as it was written.
func (j *jsonReader) readColumn(d *jsontext.Decoder, c *column) error {
	if kind := d.PeekKind(); !c.stored || c.indexed || kind != '{' && kind != '[' {
		return j.readValue(d, c, c.wanted())
	}
	return j.readWhole(d, c)
}

// readWhole keeps a list or object as one value, and then reads the columns inside it.
func (j *jsonReader) readWhole(d *jsontext.Decoder, c *column) error {
	whole, err := d.ReadValue()
	if err != nil {
		return err
	}
	whole = whole.Clone()
	if err := whole.Compact(jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if err := j.add(c, string(whole), true); err != nil {
		return err
	}
	return j.readValue(newJSONDecoder(bytes.NewBuffer(whole)), c, false)
}

func (j *jsonReader) readValue(d *jsontext.Decoder, c *column, keep bool) error {
	kind := d.PeekKind()
	if kind == '{' && keep && c.stored && !c.id && len(j.opts.Text) == 0 { // in a column that holds text elsewhere
		j.remark("the column %q holds objects as well as text; since it is stored, they are indexed as written, keys and all", c.name.text)
		return j.readWhole(d, c)
	}
	if kind == '{' || kind == '[' {
		if _, err := d.ReadToken(); err != nil {
			return err
		}
		if kind == '[' {
			return j.readElements(d, c, keep)
		}
		if keep && (c.id || len(j.opts.Text) > 0) {
			return fmt.Errorf("the column %q holds an object; name a key inside it, as in \"%s.KEY\"", c.name.text, c.name.text)
		}
		c.nested = true
		j.path = append(j.path, '.')
		return j.readMembers(d, len(j.path))
	}

	value, err := d.ReadValue()
	if err != nil || kind == 'n' {
		return err
	}
	if kind == '"' && !c.holdsText {
		if err := j.sawText(c); err != nil {
			return err
		}
	}
	switch {
	case !keep:
		return nil
	case kind == '"':
		return j.add(c, string(j.unquote(value)), false)
	}
	return j.add(c, string(value), true)
}

func (j *jsonReader) readElements(d *jsontext.Decoder, c *column, keep bool) error {
	for name := len(j.path); d.PeekKind() != ']'; j.path = j.path[:name] {
		if err := j.readValue(d, c, keep); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// unquote lends the text of a string that the decoder has checked.
func (j *jsonReader) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var err error
	if j.unquoted, err = jsontext.AppendUnquote(j.unquoted[:0], quoted); err != nil {
		j.remarkOnText(string(quoted)) // the only error left is invalid UTF-8, which has become U+FFFD
	}
	return j.unquoted
}

// line works back from what the decoder has been given to where it stands.
func (j *jsonReader) line() int {
	unread := j.decoder.UnreadBuffer()
	passed := min(max(j.errorAt-j.decoder.InputOffset(), 0), int64(len(unread)))
	if j.source.err != nil {
		passed = int64(len(unread) - len(bytes.TrimLeft(unread, " \t\r\n")))
	}
	return 1 + j.source.newlines - bytes.Count(unread[passed:], []byte("\n"))
}

// A jsonSource counts lines for the decoder, and stops it from buffering a
// row that is over the limit.
type jsonSource struct {
	r        io.Reader
	limit    int64
	offset   int64
	rowStart int64
	newlines int
	err      error
}

func (s *jsonSource) Read(p []byte) (int, error) {
	// The decoder reads only when it has used all that it holds.
	if s.offset-s.rowStart > s.limit {
		s.err = errRowTooLong(int(s.limit))
		return 0, s.err
	}
	n, err := s.r.Read(p)
	s.offset += int64(n)
	s.newlines += bytes.Count(p[:n], []byte("\n"))
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}
