//go:build stress && linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func repeating(start, text string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(text, 64<<10)})
}

// capped runs the command, and returns all that it printed. It must keep
// within so much memory and processor time.
func capped(t *testing.T, memory int64, cpu time.Duration, stdin io.Reader, args ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var out bytes.Buffer
	caps := fmt.Sprintf(`ulimit -d %d && ulimit -t %.0f && exec tarn "$@"`, 2*memory>>10, cpu.Seconds())
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", caps, "sh"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &out, &out
	err := cmd.Run()
	used := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	t.Logf("tarn %.60q: %d MiB, %v", args, used>>20, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	if used > memory {
		t.Errorf("tarn %.60q took %d MiB, and may %d", args, used>>20, memory>>20)
	}
	return out.String(), err
}

func columns(n int) (csv string) {
	var header []string
	for i := range n {
		header = append(header, fmt.Sprint("c", i))
	}
	return strings.Join(header, ",") + "\n" + strings.Repeat("lake,", n-1) + "tarn\n"
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	tarn(t, columns(1024), "index", "-", "--format", "csv", "-o", "a.tarn")
	if got, _ := tarn(t, "", "search", "tarn", "a.tarn", "--count"); got != "1\n" {
		t.Errorf("in 1,024 columns, got %q", got)
	}
	index := func(format string, more ...string) []string {
		return append([]string{"index", "-", "-o", "b.tarn", "--format", format}, more...)
	}
	all, _, _ := strings.Cut(columns(1025), "\n")
	search := []string{"search", "-", "a.tarn", "--column", "c0"}
	for _, c := range []struct {
		stdin io.Reader
		args  []string
		want  string
	}{
		{repeating("", "lake "), index("lines"), "input:1: the row is longer than the limit of 256 MiB"},
		{repeating(`{"text": "`, "lake "), index("jsonl"), "input:1: the row is longer than the limit of 256 MiB"},
		{repeating("n,text\n1,\"", "a lake in a cirque\n"), index("csv"), "input:2: the row is longer than the limit of 256 MiB, and a quote"},
		{repeating("", "lake,"), index("csv"), "input:1: the row is longer than the limit of 256 MiB"},
		{strings.NewReader(columns(1025)), index("csv"), "limit of 1024 columns"},
		{strings.NewReader(columns(1025)), index("csv", "--column", all), "1024"},
		{strings.NewReader(columns(1025)), index("csv", "--column", "c0", "--store", all), "1024"},
		{repeating("", "lake "), search, "limit of 1 MiB"},
		{repeating("{", " "), search, "limit of 1 MiB"},
		{strings.NewReader(strings.Repeat("(", 100) + "lake"), search, "limit"},
		{repeating("", "1"), []string{"search", "lake", "a.tarn", "--deleted", "-"}, "input:1: the row is longer"},
	} {
		got, err := capped(t, 1<<30, 30*time.Second, c.stdin, c.args...)
		if _, left := os.Stat("b.tarn"); err == nil || left == nil || !strings.Contains(strings.ReplaceAll(got, "1,024", "1024"), c.want) {
			t.Errorf("tarn %.60q: got %.300q, %v; want %q", c.args, got, err, c.want)
		}
	}
}

func TestARowOf100MBIsIndexedAndShown(t *testing.T) {
	t.Chdir(t.TempDir())
	filler := func() io.Reader { return io.LimitReader(repeating("", "a small lake and a hill "), 50_000_016) }
	if got, err := capped(t, 1<<30, time.Minute, io.MultiReader(filler(), strings.NewReader("one needle "), filler()), "index", "-", "-o", "a.tarn"); err != nil {
		t.Fatal(got, err)
	}
	for query, want := range map[string]string{"needle": "one needle a", `lake "one needle"`: "lake"} {
		if got, err := capped(t, 1<<30, time.Minute, nil, "search", query, "a.tarn"); err != nil || !strings.Contains(got, want) || len(got) > 1000 {
			t.Errorf("%s: got %.1000q, %v", query, got, err)
		}
	}
	got, err := capped(t, 1<<30, time.Minute, nil, "search", "needle", "a.tarn", "--json", "--snippets")
	if err != nil || len(got) < 100_000_000 || !strings.Contains(got, "one <mark>needle</mark> a") {
		t.Errorf("got %d bytes, %.300q, %v", len(got), got, err)
	}
}
