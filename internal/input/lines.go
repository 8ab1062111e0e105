package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// A lineReader splits text at LF and CRLF and, in a file from an old Mac, at CR too.
type lineReader struct {
	r      *bufio.Reader
	limit  int
	number int // of the line last returned, from 1
}

func newLineReader(r *bufio.Reader, endAtCR bool, limit int) *lineReader {
	if endAtCR {
		r = bufio.NewReader(&crReader{r: r})
	}
	return &lineReader{r: r, limit: limit}
}

func firstLineEndsInCR(head []byte) bool {
	end := bytes.IndexAny(head, "\r\n")
	return end >= 0 && !bytes.HasPrefix(bytes.TrimLeft(head[end:], "\r"), []byte("\n"))
}

// A crReader turns CR and CRLF into LF.
type crReader struct {
	r    io.Reader
	last byte
}

func (c *crReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	text := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			text = append(text, '\n')
		} else if b != '\n' || c.last != '\r' {
			text = append(text, b)
		}
		c.last = b
	}
	return len(text), err
}

// next returns a line without its end, or io.EOF.
func (l *lineReader) next() (string, error) {
	l.number++
	line, err := l.r.ReadSlice('\n')
	var parts []string
	size := len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		if size > l.limit {
			return "", errRowTooLong(l.limit)
		}
		parts = append(parts, string(line))
		line, err = l.r.ReadSlice('\n')
		size += len(line)
	}
	if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
		return "", err
	}
	text := string(line)
	if parts != nil {
		text = strings.Join(append(parts, text), "")
	}
	for text != "" && (text[len(text)-1] == '\n' || text[len(text)-1] == '\r') { // TrimRight builds a set for each call
		text = text[:len(text)-1]
	}
	return text, nil
}

// skipTo makes the line with this number the next.
func (l *lineReader) skipTo(number int) (err error) {
	for err == nil && l.number+1 < number {
		_, err = l.next()
	}
	return err
}

// readLines makes a row of each line. A blank one is a null, so that row ids
// keep step with line numbers.
func (s *scan) readLines(f *file, text *bufio.Reader, head []byte) error {
	columns, err := s.declareText("text")
	if err != nil || s.surveying {
		return err
	}
	endAtCR := firstLineEndsInCR(head)
	if endAtCR && bytes.ContainsRune(head, '\n') {
		s.remark("%s: a bare CR ends a line, as it does the first, so row ids may run ahead of a count of LFs", f.name)
	}
	lines := newLineReader(text, endAtCR, s.maxRow)
	s.atLines(f, func() int { return lines.number })
	for {
		line, err := lines.next()
		if err != nil {
			return ignoreEOF(err)
		}
		if strings.TrimSpace(line) != "" {
			if err := s.add(columns[0], line, false); err != nil {
				return err
			}
		}
		if err := s.endRow(len(line)); err != nil {
			return err
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
