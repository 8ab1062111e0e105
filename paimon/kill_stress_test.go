//go:build stress

package paimon

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/tarn/tarn/scalar"
)

const killedTable = "TARN_TEST_KILLED_TABLE"

// The test runs itself in a process that builds and drops indexes until it is killed.
func TestAKillLeavesTheTableValid(t *testing.T) {
	if location := os.Getenv(killedTable); location != "" {
		fmt.Println("started")
		for {
			for _, commit := range commits {
				check(commit(ctx, location, allowed))
				check(commits[FullText](ctx, location, allowed))
			}
		}
	}
	f, random := everyKind(t, false), rand.New(rand.NewPCG(1, 2))
	want, first := dump(t, f.open()), f.open().Snapshot()
	for range 60 {
		f.createIndex()
		cmd := exec.Command(os.Args[0], "-test.run", t.Name())
		cmd.Env, cmd.Stderr = append(os.Environ(), killedTable+"="+f.Dir), os.Stderr
		out := bufio.NewReader(must(cmd.StdoutPipe()))
		check(cmd.Start())
		must(out.ReadString('\n'))
		time.Sleep(time.Duration(random.IntN(150_000)) * time.Microsecond)
		check(cmd.Process.Kill())
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			t.Fatal("a commit failed")
		}
		wantEqual(t, dump(t, f.open()), want)
		wantEqual(t, slices.Sorted(slices.Values(find(f.text(Full), "lake"))), "[0 2 4]")
		must(f.open().Where(ctx, scalar.Less("id", 9), nil))
	}
	t.Logf("%d snapshots were committed", f.open().Snapshot()-first)
}
