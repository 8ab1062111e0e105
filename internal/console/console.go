// Package console is the command's standard output and standard error: results
// on the one, remarks and progress on the other, and nothing on either that
// came from a file and could drive a terminal.
package console

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tarn/tarn/highlight"
)

// A Console writes to the process's two output streams.
type Console struct {
	// Out takes results. It keeps the first error, so only Flush needs checking.
	// Text from files must go through Clean first.
	Out            *bufio.Writer
	Stdout, Stderr Stream

	mu       sync.Mutex // guards standard error
	barShown bool
}

// New returns the process's console.
func New() *Console {
	return &Console{Out: bufio.NewWriterSize(os.Stdout, 32<<10), Stdout: newStream(os.Stdout), Stderr: newStream(os.Stderr)}
}

// A Stream says what an output can show.
type Stream struct {
	Terminal bool
	Color    bool
	Width    int // in columns; 0 if it is not a terminal that takes escape sequences
}

func newStream(f *os.File) Stream {
	s := Stream{Terminal: term.IsTerminal(int(f.Fd()))}
	if !s.Terminal || os.Getenv("TERM") == "dumb" || !enableEscapes(f) {
		return s
	}
	s.Color = os.Getenv("NO_COLOR") == ""
	if s.Width, _, _ = term.GetSize(int(f.Fd())); s.Width <= 0 {
		s.Width = 80
	}
	return s
}

// A Style is the parameters of an SGR escape sequence.
type Style string

// The styles in use.
const (
	Bold  Style = "1"
	Faint Style = "2"
	Red   Style = "1;31"
	Cyan  Style = "36"
)

// Paint returns text cleaned and, if the stream shows colour, in a style.
func (s Stream) Paint(style Style, text string) string {
	if !s.Color {
		return Clean(text)
	}
	return "\x1b[" + string(style) + "m" + Clean(text) + "\x1b[0m"
}

// Clean returns text as one line that a terminal shows and does not obey.
func Clean(text string) string { return highlight.Printable(text) }

// Remark writes a line to standard error, below any results so far.
func (c *Console) Remark(format string, args ...any) {
	c.errorLine(Clean(fmt.Sprintf(format, args...)))
}

// Aside is a Remark of little weight, such as a timing.
func (c *Console) Aside(format string, args ...any) {
	c.errorLine(c.Stderr.Paint(Faint, fmt.Sprintf(format, args...)))
}

// Error reports a failure.
func (c *Console) Error(err error) {
	c.errorLine(c.Stderr.Paint(Red, "tarn:") + " " + Clean(err.Error()))
}

func (c *Console) errorLine(line string) {
	_ = c.Out.Flush() // its error comes again at the last Flush
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseBar()
	fmt.Fprintln(os.Stderr, line)
}

// JSON writes a value as one line of results.
func (c *Console) JSON(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return c.JSONLine(line.Bytes())
}

// JSONLine writes a line that is JSON already, and ends it if it has no end. It escapes what JSON
// allows raw in a string but a terminal may obey: DEL, the C1 controls, and the marks that reorder a line.
func (c *Console) JSONLine(line []byte) error {
	line = bytes.TrimSuffix(line, []byte("\n"))
	written := 0
	for i := 0; i < len(line); {
		if line[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(line[i:])
		if r <= 0x9f || r == utf8.RuneError || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(c.Out, `%s\u%04x`, line[written:i], r)
			written = i + size
		}
		i += size
	}
	_, _ = c.Out.Write(line[written:]) // its error comes again below
	return c.Out.WriteByte('\n')
}
