//go:build stress && linux

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
)

// A mishap runs a command that takes about so long, and disturbs it.
type mishap func(random *rand.Rand, usual time.Duration, args []string) *exec.Cmd

func signalled(signal syscall.Signal) mishap {
	return func(random *rand.Rand, usual time.Duration, args []string) *exec.Cmd {
		cmd := exec.Command("tarn", args...)
		if cmd.Start() == nil {
			defer time.AfterFunc(time.Duration(random.Int64N(int64(usual))), func() { _ = cmd.Process.Signal(signal) }).Stop()
			_ = cmd.Wait()
		}
		return cmd
	}
}

// noRoom fails the writes to any file past a size, as a full disk does.
func noRoom(random *rand.Rand, _ time.Duration, args []string) *exec.Cmd {
	limit := fmt.Sprintf(`ulimit -f %d && exec tarn "$@"`, random.IntN(1<<random.IntN(11)))
	cmd := exec.Command("sh", append([]string{"-c", limit, "sh"}, args...)...)
	_ = cmd.Run()
	return cmd
}

// filesIn lists what is below a folder.
func filesIn(folder string) (files []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	return files
}

func TestAMishapLeavesTheOldOutputOrTheNew(t *testing.T) {
	t.Chdir(t.TempDir())
	heedInterrupts(t)
	var rows []oracle.Row
	for line := range strings.Lines(randomLines(3000)) {
		rows = append(rows, oracle.Row{ID: int64(len(rows)), Values: []oracle.Value{{Field: "text", Text: line}}})
	}
	native := fixture.New(fixture.Spec{Fields: []string{"text"}, Tokenizer: "default"}, rows).Pack()
	for name, data := range map[string][]byte{"rows.txt": []byte(randomLines(40_000)), "native.index": native} {
		if err := os.WriteFile(name, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	tarn(t, "", "index", "rows.txt", "-o", "parts", "--rows-per-shard", "10000")

	random := rand.New(rand.NewPCG(3, 4))
	for _, command := range []string{"index rows.txt", "index rows.txt --rows-per-shard 8000", "merge parts", "convert native.index"} {
		args := append(strings.Fields(command), "-o", "work/out", "--memory", "1MB", "--temp-dir", "work")
		for name, disturb := range map[string]mishap{"Ctrl-C": signalled(syscall.SIGINT), "kill -9": signalled(syscall.SIGKILL), "no room": noRoom} {
			t.Run(command+"/"+name, func(t *testing.T) { survive(t, random, args, disturb, name != "kill -9") })
		}
	}
}

// survive disturbs a command again and again, every other time over an old output.
func survive(t *testing.T, random *rand.Rand, args []string, disturb mishap, tidies bool) {
	count := func() string {
		out, _ := exec.Command("tarn", "search", "*", "work/out", "--count").Output()
		return string(out)
	}
	const rounds = 12
	usual, struck := time.Second, 0
	for round := range rounds {
		if err := os.RemoveAll("work"); err != nil || os.Mkdir("work", 0o777) != nil {
			t.Fatal(err)
		}
		old := ""
		if round%2 == 0 {
			first := []string{"index", "-", "-o", "work/out"}
			if slices.Contains(args, "--rows-per-shard") {
				first = append(first, "--rows-per-shard", "1")
			}
			tarn(t, "old\nrows\n", first...)
			old = "2\n"
		}
		before := filesIn("work")
		state := disturb(random, usual, args).ProcessState
		found, left := count(), filesIn("work")

		start := time.Now()
		tarn(t, "", args...)
		usual = time.Since(start)
		switch whole := count(); {
		case found == whole:
		case found != old || state.Success():
			t.Errorf("after %v, the output has %q rows, not %q or %q", state, found, old, whole)
		case tidies && !slices.Equal(left, before):
			t.Errorf("after %v, the files went from %q to %q", state, before, left)
		default:
			struck++
		}
		files := filesIn("work")
		if !tidies && old != "" { // no system call replaces a file by one that has no name
			files = slices.DeleteFunc(files, func(name string) bool { return strings.Contains(name, "/.tarn-") })
		}
		if want := map[bool]int{false: 1, true: 6}[slices.Contains(args, "--rows-per-shard")]; len(files) != want {
			t.Errorf("after %v and another run, there are %q", state, files)
		}
	}
	if t.Logf("%d of %d runs were stopped", struck, rounds); struck == 0 {
		t.Error("the mishap never struck")
	}
}
