package console

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestJSONKeepsItsMeaningAndCannotDriveATerminal(t *testing.T) {
	const text = "a\x1b[2J\u009b2J\u202e\x7f<é>"
	var out strings.Builder
	c := &Console{Out: bufio.NewWriter(&out)}
	if err := c.JSON(text); err != nil || c.Out.Flush() != nil {
		t.Fatal(err)
	}
	if want := `"a\u001b[2J\u009b2J\u202e\u007f<é>"` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
		t.Errorf("read back %q, %v", back, err)
	}
}

func TestWrapCountsWhatIsShown(t *testing.T) {
	s := Stream{Color: true, Width: 24}
	lake := s.Paint(Bold, "lake")
	got := s.Wrap("a small mountain "+lake+" 山上的小湖山上的小湖 is a tarn", 3)
	if want := "a small mountain " + lake + "\n   山上的小湖山上的小湖\n   is a tarn"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgressLineFitsTheTerminal(t *testing.T) {
	status := Status{Action: "Indexing", Done: 1, Total: 4, Detail: "12 rows"}
	if got, want := status.line(1500*time.Millisecond, 48), "Indexing  ███░░░░░░░░░   25%  12 rows  1.5 s"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	status.Done = 9 // a file may grow while it is read
	for width := 1; width < 100; width++ {
		if line := status.line(time.Hour, width); Columns(line) >= width {
			t.Errorf("%q does not fit in %d columns", line, width)
		}
	}
}
