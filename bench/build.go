package main

import (
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tarn/tarn/bench/protocol"
)

const (
	// A build is repeated, for its best time, up to maxBuilds times or until buildBudget is spent.
	maxBuilds   = 3
	buildBudget = 4 * time.Second

	// A JIT is warmed by so many builds of the first rows.
	jitWarmUps     = 4
	jitWarmUpBytes = 16 << 20
)

// A build holds the figures of building an index. They are kept beside it.
type build struct {
	Time       time.Duration
	Peak, Size int64
	Timed      bool // with the care that a figure needs; otherwise only the index was wanted
	saved      bool // by an earlier run
}

// index says where an engine's index of a dataset is, and how to build and read it.
// Tables that need the same index get the same folder.
func (e *engine) index(data *dataset, a *analysis) (*protocol.Index, error) {
	index := e.reads
	index.Threads = max(e.cores, 1)
	index.Path = fmt.Sprintf("%s-%s-%s-%d", data.path, a.name, e.indexer().name, index.Threads)
	if index.Shards > 0 {
		index.Path, index.ShardRows = index.Path+"-shards", data.Rows/mostShards
	}
	index.Options = maps.Clone(a.options)
	index.Options["text-fields"] = strings.Join(data.fields, ",")
	if index.Cut = a.cut && !e.program.takesOptions; index.Cut {
		var err error
		if data, err = data.cut(a); err != nil {
			return nil, err
		}
	}
	index.Rows, index.Fields = data.path, data.fields
	return &index, nil
}

// buildAll sees that each running engine has its index, and returns all the figures that there are.
func (s *driver) buildAll(t table, data *dataset, timed bool) (map[*engine]*build, error) {
	builds := map[*engine]*build{}
	for _, e := range t.engines() {
		index, err := e.index(data, t.analysis)
		if err != nil {
			return nil, err
		}
		b := new(build)
		exists := load(index.Path+".json", b)
		stale := s.wantsFresh(e, timed) && !s.built[index.Path]
		if s.engines.has(e.name) && (!exists || stale || timed && !b.Timed) {
			if b, err = s.build(e, index, timed); err != nil {
				return nil, err
			}
			s.built[index.Path] = true
		}
		if b.saved = !s.built[index.Path]; b.Timed {
			builds[e] = b
		}
	}
	return builds, nil
}

// wantsFresh reports whether an engine's index must come from this run. Tarn's code changes between
// runs, so its old index only serves when Tarn runs alone. A peer's is only built again to be timed.
func (s *driver) wantsFresh(e *engine, timed bool) bool {
	if e.indexer() != tarnProgram {
		return s.rebuild && timed
	}
	return s.rebuild || len(s.running([]*engine{lucene, tantivy, bleve, reference})) > 0
}

func (s *driver) build(e *engine, index *protocol.Index, timed bool) (*build, error) {
	name := filepath.Base(index.Path)
	log.Printf("building %s", name)
	if err := os.RemoveAll(index.Path + ".json"); err != nil {
		return nil, err
	}
	r, err := s.start(e.indexer(), index.Threads, "build "+name)
	if err != nil {
		return nil, err
	}
	defer r.stop()
	if e.program.jit && timed {
		warmUp := *index
		warmUp.MaxBytes = jitWarmUpBytes
		for range jitWarmUps {
			if _, err := r.build(&warmUp); err != nil {
				return nil, err
			}
		}
	}
	b := &build{Time: math.MaxInt64, Timed: timed}
	for n, spent := 0, time.Duration(0); n == 0 || n < maxBuilds && spent < buildBudget && timed; n++ {
		took, err := r.build(index)
		if err == nil && n == 0 {
			b.Peak, err = peakMemory(r.cmd.Process.Pid)
		}
		if err != nil {
			return nil, err
		}
		b.Time, spent = min(b.Time, took), spent+took
	}
	if b.Size, err = folderSize(index.Path); err != nil {
		return nil, err
	}
	return b, save(index.Path+".json", b)
}

func (r *runner) build(index *protocol.Index) (time.Duration, error) {
	if err := os.RemoveAll(index.Path); err != nil {
		return 0, err
	}
	if err := os.Mkdir(index.Path, 0o777); err != nil {
		return 0, err
	}
	reply, err := r.call(protocol.Request{Build: index})
	if err != nil {
		return 0, err
	}
	return time.Duration(reply.Nanos[0]), nil
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
