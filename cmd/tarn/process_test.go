package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// tarn runs the command, which must succeed.
func tarn(t *testing.T, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, remarks bytes.Buffer
	cmd := exec.Command("tarn", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &remarks
	if err := cmd.Run(); err != nil {
		t.Errorf("tarn %q: %v\n%s", args, err, &remarks)
	}
	return out.String(), remarks.String()
}

// randomLines has few words, so that many scores tie.
func randomLines(n int) string {
	words := strings.Fields("lake lake lake hill hill tarn river stone lakes rivers")
	random := rand.New(rand.NewPCG(1, 2))
	var lines strings.Builder
	for range n {
		for range 1 + random.IntN(5) {
			lines.WriteString(words[random.IntN(len(words))] + " ")
		}
		lines.WriteString("\n")
	}
	return lines.String()
}

func TestShardsAnswerAsOneArchiveDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := randomLines(5 * 2 * maxOpenFiles)
	tarn(t, lines, "index", "-", "-o", "one.tarn")
	tarn(t, lines, "index", "-", "-o", "shards", "--rows-per-shard", "5")
	tarn(t, "", "merge", "shards", "-o", "merged.tarn")
	for _, query := range []string{"tarn river", `+"lake hill" -stone`, "rivr~1 st*"} {
		want, _ := tarn(t, "", "search", query, "one.tarn", "--json", "--snippets", "-n", "50")
		for _, source := range []string{"shards", "merged.tarn"} {
			if got, _ := tarn(t, "", "search", query, source, "--json", "--snippets", "-n", "50"); got != want || got == "" {
				t.Errorf("%s in %s:\ngot  %.400s\nwant %.400s", query, source, got, want)
			}
		}
	}
}

func TestPagesLoseAndRepeatNoRow(t *testing.T) {
	t.Chdir(t.TempDir())
	tarn(t, randomLines(200), "index", "-", "-o", "shards", "--rows-per-shard", "64")
	search := []string{"search", "tarn river", "shards"}
	want, _ := tarn(t, "", append(search, "-n", "1000")...)
	got, remarks := tarn(t, "", append(search, "-n", "13")...)
	cursor := regexp.MustCompile(`--after (\S+)`)
	for cursor.MatchString(remarks) && len(got) <= len(want) {
		var page string
		page, remarks = tarn(t, "", append(search, "-n", "13", "--after", cursor.FindStringSubmatch(remarks)[1])...)
		got += page
	}
	if got != want || strings.Count(got, "score") < 50 {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// serve puts the current folder on a web server, which calls before for each request.
func serve(t *testing.T, before func(name string)) string {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		before(path.Base(r.URL.Path))
		mu.Unlock()
		http.FileServer(http.Dir(".")).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAColdSearchReadsTheManifestOnceAndOpensNoShardTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	const shards = 3
	tarn(t, randomLines(shards*50_000), "index", "-", "-o", "index", "--rows-per-shard", "50000")
	requests := make(chan string, 1000)
	url := serve(t, func(name string) { requests <- name })
	want, _ := tarn(t, "", "search", "tarn river", "index")
	got, stats := tarn(t, "", "search", "tarn river", url+"/index/", "--stats")
	var reads, rounds int
	_, err := fmt.Sscanf(stats[strings.Index(stats, "archives:")+1:], "rchives: %d reads in %d rounds", &reads, &rounds)
	// The head, the dictionary, the postings and the stored rows.
	if got != want || err != nil || len(requests) != 1+reads || rounds > 4 {
		t.Errorf("%d requests, %v:\n%s%s", len(requests), err, got, stats)
	}
	if got, _ := tarn(t, "", "search", "tarn river", url+"/index"); got != want {
		t.Errorf("without the last slash, got\n%s", got)
	}
}

func TestASearchThatARebuildOvertakesStartsAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	build := func(lines string) { tarn(t, lines, "index", "-", "-o", "index", "--rows-per-shard", "50000") }
	for _, overtaken := range []int{2, 3} { // after the manifest, and after the shard's head
		build(randomLines(50_000))
		requests := 0
		url := serve(t, func(string) {
			if requests++; requests == overtaken {
				build("new lake\n")
			}
		})
		got, _ := tarn(t, "", "search", "lake", url+"/index/", "--json")
		var hit struct{ Row struct{ Text string } }
		if err := json.Unmarshal([]byte(got), &hit); err != nil || hit.Row.Text != "new lake" {
			t.Errorf("at request %d: got %s, %v", overtaken, got, err)
		}
	}
}

func TestURLsServeAsInputsAndKeepTheirSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("rows.csv", []byte("n,text\n1,lake\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	url := strings.Replace(serve(t, func(string) {}), "://", "://me:secret@", 1)
	tarn(t, "", "index", url+"/rows.csv?key=secret", "-o", "a.tarn")
	if got, _ := tarn(t, "", "verify", url+"/a.tarn?key=secret"); !strings.Contains(got, "a.tarn: ok, 1 row") || strings.Contains(got, "secret") {
		t.Errorf("got %s", got)
	}
	if got, _ := exec.Command("tarn", "search", "lake", url+"/b.tarn?key=secret").CombinedOutput(); !bytes.Contains(got, []byte("b.tarn")) || bytes.Contains(got, []byte("secret")) {
		t.Errorf("got %s", got)
	}
}

// heedInterrupts keeps the commands from ignoring Ctrl-C, as they would if the tests ran in the background.
func heedInterrupts(t *testing.T) {
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		t.Cleanup(func() { signal.Ignore(os.Interrupt) })
	}
}

func TestAnInterruptedBuildLeavesEverythingAsItWas(t *testing.T) {
	heedInterrupts(t)
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	for _, flags := range [][]string{{"-o", "a.tarn"}, {"-o", ".", "--rows-per-shard", "5000"}} {
		t.Chdir(t.TempDir())
		args := append([]string{"index", "-", "--memory", "1MB", "--temp-dir", "."}, flags...)
		tarn(t, "lake\n", args...)
		before := snapshot(t)

		cmd := exec.Command("tarn", args...)
		stdin, err := cmd.StdinPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start the command", err)
		}
		// Once far more than its buffers hold is written, the build is under way.
		_, _ = io.WriteString(stdin, strings.Repeat(randomLines(1000), 150))
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		if status, after := cmd.ProcessState.String(), snapshot(t); status != "signal: interrupt" || !slices.Equal(before, after) {
			t.Errorf("%q: %s, and the folder went from %.60q to %.60q", flags, status, before, after)
		}
	}
}

func snapshot(t *testing.T) (files []string) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		content, _ := os.ReadFile(entry.Name())
		files = append(files, entry.Name()+" "+string(content))
	}
	return files
}

func TestNoTextCanDriveTheTerminal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no control character in a file's name")
	}
	t.Chdir(t.TempDir())
	const bad = "\x1b]0;x\a\u009b2J\r\b\x7f\u202e\u2066"
	row, _ := json.Marshal(map[string]any{"text" + bad: "lake " + bad, "n" + bad: 1})
	if err := errors.Join(os.WriteFile(bad+".jsonl", row, 0o666), os.WriteFile(bad+".csv", []byte("a\n1,"+bad+"\x9b"), 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{
		"0 index %.jsonl -o %.tarn --option tokenizer=whitespace --option stop-words=%x", "0 index . -o % --rows-per-shard 1",
		"0 search lake_% %.tarn --explain --stats", "0 search lake %.tarn --json --snippets --explain", "0 search lake %",
		"0 inspect %.tarn", "0 inspect %.tarn --json", "0 inspect %", "0 verify %.tarn %", "0 merge % -o %2.tarn",
		"0 analyze % %.tarn", "0 analyze % %.tarn --json",
		"1 index %.csv -o x", "1 convert %.tarn -o x", "1 search {% %.tarn", "1 search lake %.tarn --deleted %.csv", "1 table indexes %",
		"2 %", "2 help %", "2 completion %", "2 search --% lake", "2 analyze a --option %=%",
	} {
		args := strings.Fields(call)
		for i := range args {
			args[i] = strings.NewReplacer("%", bad, "_", " ").Replace(args[i])
		}
		cmd := exec.Command("tarn", args[1:]...)
		shown, _ := cmd.CombinedOutput()
		if fmt.Sprint(cmd.ProcessState.ExitCode()) != args[0] || !utf8.Valid(shown) || bytes.ContainsAny(shown, "\x1b\a\u009b\r\b\x7f\u202e\u2066") {
			t.Errorf("%s: %v, %q", call, cmd.ProcessState, shown)
		}
	}
}

func TestAReaderThatLeavesEarlyIsNoFailure(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no EPIPE")
	}
	t.Chdir(t.TempDir())
	tarn(t, randomLines(10), "index", "-", "-o", "a.tarn")
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	for args, want := range map[string]int{"search lake a.tarn": 0, "merge a.tarn -o -": exitFailure} {
		cmd := exec.Command("tarn", strings.Fields(args)...)
		cmd.Stdout = w
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("tarn %s: got %v, want exit status %d", args, err, want)
		}
	}
}
