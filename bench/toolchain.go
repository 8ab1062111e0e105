package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A program is a runner: a process that drives one engine as package protocol describes.
type program struct {
	name string
	// install builds it, if need be, and returns its command line.
	install func(*toolchain) ([]string, error)

	takesOptions bool // it takes Paimon's options and JSON queries, and analyses text by them
	cannotCount  bool
	ownScores    bool // its BM25 is not that of the others
	jit          bool
}

var (
	tarnProgram      = &program{name: "tarn", install: goRunner("tarn", ""), takesOptions: true}
	pureGoProgram    = &program{name: "purego", install: goRunner("tarn", "purego"), takesOptions: true}
	bleveProgram     = &program{name: "bleve", install: goRunner("bleve", ""), ownScores: true}
	luceneProgram    = &program{name: "lucene", install: (*toolchain).lucene, jit: true}
	tantivyProgram   = &program{name: "tantivy", install: (*toolchain).rust}
	referenceProgram = &program{name: "reference", install: (*toolchain).reference, takesOptions: true, cannotCount: true}
)

const referencePackage = "paimon-ftindex==0.1.0"

// A toolchain builds the runners.
type toolchain struct {
	sources, dir string
	quick        bool // build soon, rather than fast code
	commands     map[*program][]string
}

func newToolchain(quick bool) (*toolchain, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOMOD: %w", err)
	}
	root := filepath.Dir(string(bytes.TrimSpace(out)))
	t := &toolchain{sources: filepath.Join(root, "bench", "runners"), dir: filepath.Join(root, "build", "bench"),
		quick: quick, commands: map[*program][]string{}}
	if _, err := os.Stat(t.sources); err != nil {
		return nil, errors.New("run this inside a clone of Tarn")
	}
	return t, nil
}

func (t *toolchain) install(programs []*program) error {
	var group errgroup.Group
	var mu sync.Mutex
	started := map[*program]bool{}
	for _, p := range programs {
		if started[p] {
			continue
		}
		started[p] = true
		group.Go(func() error {
			command, err := p.install(t)
			if err != nil {
				return fmt.Errorf("building the %s runner (-engines can leave it out): %w", p.name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			t.commands[p] = command
			return nil
		})
	}
	return group.Wait()
}

// exec runs a tool in the folder of a runner's sources, and shows its output only if it fails.
func (t *toolchain) exec(runner string, env []string, command ...string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(t.sources, runner), append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, out)
	}
	return nil
}

// once fills a folder that is named for its inputs, unless an earlier run has.
func (t *toolchain) once(name string, inputs any, fill func(dir string) error) (string, error) {
	dir := filepath.Join(t.dir, name+"-"+fingerprint(inputs))
	done := filepath.Join(dir, "done")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, writeFile(done, nil)
}

func goRunner(runner, tags string) func(*toolchain) ([]string, error) {
	return func(t *toolchain) ([]string, error) {
		binary := filepath.Join(t.dir, "bin", runner+tags)
		command := []string{"go", "build", "-buildvcs=false", "-tags", tags, "-o", binary}
		if runner == "bleve" {
			command = append(command, "-mod=mod") // its module follows the versions in Tarn's
		}
		return []string{binary}, t.exec(runner, nil, command...)
	}
}

func (t *toolchain) rust() ([]string, error) {
	profile, target := "release", filepath.Join(t.dir, "cargo")
	if t.quick {
		profile = "quick"
	}
	return []string{filepath.Join(target, profile, "runner")},
		t.exec("rust", []string{"RUSTFLAGS=-C target-cpu=native"}, "cargo", "build", "--locked", "--profile", profile, "--target-dir", target)
}

func (t *toolchain) reference() ([]string, error) {
	venv, err := t.once("venv", referencePackage, func(dir string) error {
		if err := t.exec("rust", nil, "python3", "-m", "venv", dir); err != nil {
			return err
		}
		return t.exec("rust", nil, filepath.Join(dir, "bin", "pip"), "install", referencePackage)
	})
	if err != nil {
		return nil, err
	}
	found, _ := filepath.Glob(filepath.Join(venv, "lib", "*", "site-packages", "paimon_ftindex", "libpaimon_ftindex_ffi.*"))
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no C library for %s", referencePackage, runtime.GOOS)
	}
	command, err := t.rust()
	return append(command, found[0]), err
}
