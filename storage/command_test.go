//go:build peers

package storage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// A command is the built tarn.
type command string

func (c command) run(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), string(c), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("tarn %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func (c command) wantFailure(t *testing.T, message string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), string(c), args...).CombinedOutput(); err == nil || !strings.Contains(string(out), message) {
		t.Fatalf("tarn %q: %v, %s; want a failure that says %q", args, err, out, message)
	}
}

// randomRows returns JSON Lines whose words are as uneven in frequency as a language's.
func randomRows(count int) []byte {
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 4, 200_000)
	named := strings.NewReplacer(" w50 ", " data ", " w300 ", " lake ")
	var rows bytes.Buffer
	for range count {
		text := " "
		for range 30 {
			text += fmt.Sprintf("w%d ", words.Uint64())
		}
		fmt.Fprintf(&rows, "{\"text\": %q}\n", named.Replace(text))
	}
	return rows.Bytes()
}

func TestPeerCommand(t *testing.T) {
	local := t.TempDir()
	tarn := command(filepath.Join(local, "tarn"))
	if out, err := exec.Command("go", "build", "-o", string(tarn), "../cmd/tarn").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	rows := randomRows(6000)
	put(t, Join(local, "rows.jsonl"), rows)
	tarn.run(t, "index", Join(local, "rows.jsonl"), "-o", Join(local, "one.tarn"))

	_, bucket := realBucket(t)
	for name, root := range map[string]string{"s3": bucket, "hdfs": realHDFS(t)} {
		t.Run(name, func(t *testing.T) {
			put(t, Join(root, "rows.jsonl"), rows)
			testCommand(t, tarn, root, Join(local, "one.tarn"))
		})
	}
	t.Run("round trips", func(t *testing.T) { testRoundTrips(t, tarn, Join(bucket, "large")) })
}

// testCommand works wholly in a store, with a local archive of the same rows as the oracle.
func testCommand(t *testing.T, tarn command, root, oracle string) {
	rows, one, shards, merged := Join(root, "rows.jsonl"), Join(root, "one.tarn"), Join(root, "index"), Join(root, "merged.tarn")
	tarn.run(t, "index", rows, "-o", one)
	tarn.run(t, "index", rows, "-o", shards, "--rows-per-shard", "1000")
	tarn.run(t, "index", rows, "-o", shards+"/", "--rows-per-shard", "3000")
	if entries, err := List(t.Context(), shards); err != nil || len(entries) != 3 {
		t.Fatalf("after a rebuild the folder holds %v, %v; want two shards and a manifest", entries, err)
	}
	tarn.run(t, "merge", shards, "-o", merged)

	for _, query := range []string{"data lake", `"w1 w2" -data`, "w123*"} {
		want := tarn.run(t, "search", query, oracle, "--json")
		if strings.Count(want, "\n") != 10 {
			t.Fatalf("%s finds too little to compare:\n%s", query, want)
		}
		for _, source := range []string{one, shards, shards + "/", merged} {
			if got := tarn.run(t, "search", query, source, "--json"); got != want {
				t.Errorf("%s in %s:\n%swant:\n%s", query, source, got, want)
			}
		}
	}
	if got, want := tarn.run(t, "inspect", one, "--json"), tarn.run(t, "inspect", oracle, "--json"); got != want {
		t.Errorf("inspect gives:\n%swant:\n%s", got, want)
	}
	tarn.run(t, "verify", one, shards, merged)

	damaged, err := ReadFile(t.Context(), one)
	check(t, err)
	damaged[len(damaged)/2]++
	put(t, one, damaged)
	tarn.wantFailure(t, "damaged", "verify", one)
	tarn.wantFailure(t, Join(root, "missing.tarn"), "search", "lake", Join(root, "missing.tarn"))
	tarn.wantFailure(t, "not an archive", "index", merged, "--format", "lines", "-o", rows)
	tarn.wantFailure(t, "nothing", "index", rows, "--column", "nothing", "-o", Join(root, "failed.tarn"))
	wantNames(t, root, "index", "merged.tarn", "one.tarn", "rows.jsonl")
}

// testRoundTrips searches through a proxy that holds each request long enough
// for the rest of its round to arrive.
func testRoundTrips(t *testing.T, tarn command, root string) {
	rows := Join(t.TempDir(), "rows.jsonl")
	put(t, rows, randomRows(300_000))
	tarn.run(t, "index", rows, "-o", Join(root, "one.tarn"))
	tarn.run(t, "index", rows, "-o", Join(root, "index"), "--rows-per-shard", "100000")

	endpoint, err := url.Parse(peerAddress(t, "TARN_TEST_S3"))
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(endpoint)
	var mu sync.Mutex
	var answered, size int // the longest chain of requests that waited for each other, and their bytes
	proxy.ModifyResponse = func(resp *http.Response) error {
		mu.Lock()
		defer mu.Unlock()
		size += int(resp.ContentLength)
		return nil
	}
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		round := answered + 1
		mu.Unlock()
		time.Sleep(400 * time.Millisecond)
		mu.Lock()
		answered = max(answered, round)
		mu.Unlock()
		proxy.ServeHTTP(w, r)
	})
	// An archive takes three, for its head, terms and postings, and one for the hits' stored rows.
	// Before them may come a folder's manifest, and before that a try of its name as an archive.
	for source, want := range map[string]int{"one.tarn": 4, "index/": 1 + 4, "index": 2 + 4} {
		tarn.run(t, "search", "data lake", Join(root, source))
		mu.Lock()
		t.Logf("%s: %d round trips, %d requests, %d bytes", source, answered, s.requests.Swap(0), size)
		if answered > want {
			t.Errorf("%s: want at most %d round trips", source, want)
		}
		answered, size = 0, 0
		mu.Unlock()
	}
}
