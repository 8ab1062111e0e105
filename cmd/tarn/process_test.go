package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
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
	build := func(lines string) { tarn(t, lines, "index", "-", "-o", "index", "--rows-per-shard", "1") }
	build("old lake\nold lake\n")
	rebuild := sync.OnceFunc(func() { build("new lake\n") })
	url := serve(t, func(name string) {
		if strings.HasPrefix(name, "shard-") {
			rebuild()
		}
	})
	got, _ := tarn(t, "", "search", "lake", url+"/index/", "--json")
	var hit struct{ Row struct{ Text string } }
	if err := json.Unmarshal([]byte(got), &hit); err != nil || hit.Row.Text != "new lake" {
		t.Errorf("got %s, %v", got, err)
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

func TestAnInterruptedBuildLeavesEverythingAsItWas(t *testing.T) {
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
		if status, after := cmd.ProcessState.ExitCode(), snapshot(t); status != exitInterrupted || !slices.Equal(before, after) {
			t.Errorf("%q: exit status %d, and the folder went from %.60q to %.60q", flags, status, before, after)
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

func TestStoredTextCannotDriveTheTerminal(t *testing.T) {
	t.Chdir(t.TempDir())
	const row = `{"te\u001b[2Jxt": "lake \u001b]0;x\u0007 \u009b2J \r\u0008 \u202e", "n\u001b": 1}`
	shown, remarks := tarn(t, row, "index", "-", "-o", "a.tarn", "--option", "tokenizer=whitespace")
	for _, args := range [][]string{
		{"search", "lake \x1b]0;x\a", "--explain"}, {"search", "lake", "--json", "--snippets", "--explain"},
		{"inspect"}, {"inspect", "--json"}, {"analyze", "\x1b[2J"}, {"analyze", "\u009b2J", "--json"},
	} {
		stdout, stderr := tarn(t, "", append(args, "a.tarn")...)
		shown += stdout + stderr
	}
	if shown += remarks; strings.ContainsAny(shown, "\x1b\a\r\b\u009b\u202e") {
		t.Errorf("got %q", shown)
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
