package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tarn/tarn/bench/protocol"
)

// A runner is a program's running process.
type runner struct {
	name    string
	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *json.Decoder
	stderr  bytes.Buffer
}

// start runs a program on so many cores, or on all if that is 0. If Tarn is being profiled,
// the file is named for task.
func (s *driver) start(p *program, cores int, task string) (*runner, error) {
	command := s.tools.commands[p]
	r := &runner{name: p.name, cmd: exec.Command(command[0], command[1:]...)}
	if s.profiles != "" && (p == tarnProgram || p == pureGoProgram) {
		name := strings.NewReplacer("/", "-", " ", "-").Replace(strings.ToLower(task))
		r.cmd.Args = append(r.cmd.Args, "-cpuprofile", filepath.Join(s.profiles, name+".prof"))
	}
	if !strings.HasPrefix(task, "build ") {
		// By default glibc gives memory back after each search, which slows the Rust engines.
		r.cmd.Env = append(os.Environ(), "MALLOC_TRIM_THRESHOLD_=1073741824", "MALLOC_MMAP_THRESHOLD_=33554432")
	}
	r.cmd.Stderr = &r.stderr
	out, err := r.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if r.in, err = r.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	r.replies = json.NewDecoder(out)
	if cores == 0 {
		return r, r.cmd.Start()
	}
	return r, startPinned(r.cmd, cores)
}

func (r *runner) call(request protocol.Request) (reply protocol.Reply, err error) {
	if err = json.NewEncoder(r.in).Encode(request); err == nil {
		err = r.replies.Decode(&reply)
	}
	if err != nil {
		r.stop()
		return reply, fmt.Errorf("the %s runner failed (%s): %w\n%s", r.name, r.cmd.ProcessState, err, r.stderr.Bytes())
	}
	return reply, nil
}

// stop ends the process. Only call reports failures, as only replies matter.
func (r *runner) stop() {
	r.in.Close()
	_ = r.cmd.Wait()
}
