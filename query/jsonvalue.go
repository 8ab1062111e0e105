package query

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// cursor steps through JSON that encoding/json has found valid, so it never meets a
// syntax error and can take commas and colons for white space. It stands in for
// json.Decoder, which would cost more than many a search.
type cursor struct {
	rest string
}

// peek returns the first byte of the next token.
func (c *cursor) peek() byte {
	for c.rest[0] <= ' ' || c.rest[0] == ',' || c.rest[0] == ':' {
		c.rest = c.rest[1:]
	}
	return c.rest[0]
}

func (c *cursor) take(n int) string {
	token := c.rest[:n]
	c.rest = c.rest[n:]
	return token
}

// enter steps into an object or a list, whose first byte is bracket.
func (c *cursor) enter(bracket byte, want string) error {
	if c.peek() != bracket {
		return c.mismatch(want)
	}
	c.take(1)
	return nil
}

// more reports whether the object or list goes on, and steps out of it if not.
func (c *cursor) more() bool {
	if b := c.peek(); b != '}' && b != ']' {
		return true
	}
	c.take(1)
	return false
}

// null steps over a null, if one is next.
func (c *cursor) null() bool {
	if c.peek() != 'n' {
		return false
	}
	c.take(len("null"))
	return true
}

func (c *cursor) text() (string, error) {
	if c.peek() != '"' {
		return "", c.mismatch("a string")
	}
	end, escaped := 1, false
	for ; c.rest[end] != '"'; end++ {
		if c.rest[end] == '\\' {
			escaped = true
			end++
		}
	}
	quoted := c.take(end + 1)
	if !escaped && utf8.ValidString(quoted) {
		return quoted[1:end], nil
	}
	var text string
	err := json.Unmarshal([]byte(quoted), &text)
	return text, err
}

// number returns a number as it was written.
func (c *cursor) number(want string) (string, error) {
	if b := c.peek(); b != '-' && (b < '0' || b > '9') {
		return "", c.mismatch(want)
	}
	return c.take(len(c.rest) - len(strings.TrimLeft(c.rest, "+-.0123456789Ee"))), nil
}

// float reads a number. One that is out of range becomes an infinity, which every rule refuses.
func (c *cursor) float() (float32, error) {
	written, err := c.number("a number")
	f, _ := strconv.ParseFloat(written, 32)
	return float32(f), err
}

// count reads a whole number of least or more. Nothing that is counted passes
// 2^31 - 1, so any larger number means the same as that.
func (c *cursor) count(least int) (int, error) {
	written, err := c.number("a whole number")
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(written, 10, 32)
	if errors.Is(err, strconv.ErrSyntax) || n < int64(least) {
		return 0, faultAt("", "must be a whole number of %d or more, not %.40s", least, written)
	}
	return int(n), nil
}

// each calls item for every element of a list. item has to step over the element.
func (c *cursor) each(item func() error) error {
	if err := c.enter('[', "a list"); err != nil {
		return err
	}
	for i := 0; c.more(); i++ {
		if i == MaxClauses {
			return errManyClauses
		}
		if err := item(); err != nil {
			return within(indexed("", i), err)
		}
	}
	return nil
}

// appendEach appends what read makes of every element of a list.
func appendEach[T any](c *cursor, list *[]T, read func() (T, error)) error {
	return c.each(func() error {
		element, err := read()
		*list = append(*list, element)
		return err
	})
}

func (c *cursor) mismatch(want string) error {
	got := "a number"
	switch c.peek() {
	case '{':
		got = "an object"
	case '[':
		got = "a list"
	case ']':
		got = "the end of the list"
	case '"':
		got = "a string"
	case 't', 'f':
		got = "a boolean"
	case 'n':
		got = "null"
	}
	return faultAt("", "must be %s, not %s", want, got)
}
