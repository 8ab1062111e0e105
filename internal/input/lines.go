package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// A lineReader splits text at LF and CRLF or, in a file from an old Mac, at CR.
type lineReader struct {
	r      *bufio.Reader
	end    byte
	limit  int
	number int // of the line last returned, from 1
}

func newLineReader(r *bufio.Reader, head []byte, limit int) *lineReader {
	l := &lineReader{r: r, end: '\n', limit: limit}
	first := bytes.IndexAny(head, "\r\n")
	if first >= 0 && head[first] == '\r' && bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		l.end = '\r'
	}
	return l
}

// next returns a line without its end, or io.EOF.
func (l *lineReader) next() (string, error) {
	l.number++
	line, err := l.r.ReadSlice(l.end)
	var parts []string
	size := len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		if size > l.limit {
			return "", errRowTooLong(l.limit)
		}
		parts = append(parts, string(line))
		line, err = l.r.ReadSlice(l.end)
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
func (s *scan) readLines(f *file, lines *lineReader) error {
	columns, err := s.declareText("text")
	if err != nil || s.surveying {
		return err
	}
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
