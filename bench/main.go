// Command bench times Tarn beside Lucene, Tantivy, Bleve and paimon-ftindex, checks that their
// answers agree, and prints Markdown tables. README.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// settings are the command's flags.
type settings struct {
	corpus, chinese, queries string
	column, titleColumn      string
	seed                     uint64

	suites, engines, modes choice
	data, class            *regexp.Regexp

	budget, warmUp time.Duration
	rebuild, check bool
	workloads      bool
	profiles       string
}

// A choice is a flag that picks from a fixed list of names.
type choice struct{ known, chosen []string }

func choiceFlag(c *choice, name, usage string, known []string) {
	*c = choice{known, known}
	flag.Var(c, name, usage)
}

func (c *choice) String() string       { return strings.Join(c.chosen, ",") }
func (c *choice) has(name string) bool { return slices.Contains(c.chosen, name) }

func (c *choice) Set(list string) error {
	c.chosen = strings.Split(list, ",")
	for _, name := range c.chosen {
		if !slices.Contains(c.known, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(c.known, ", "))
		}
	}
	return nil
}

func parseFlags() *settings {
	s := &settings{data: regexp.MustCompile(""), class: regexp.MustCompile("")}
	flag.StringVar(&s.corpus, "corpus", "", "JSON Lines to index: a `path` to a file or a folder, or a glob; also .gz and .zst")
	flag.StringVar(&s.chinese, "chinese", "", "a `path` like -corpus, to Chinese text; without it jieba is left out")
	flag.StringVar(&s.queries, "queries", "", "a `file` of web queries (default: "+webQueriesFile+" beside the corpus, if it is there)")
	flag.StringVar(&s.column, "column", "text", "the `name` of the column to index")
	flag.StringVar(&s.titleColumn, "title-column", "title", "the `name` of a second column, used if the corpus has it")
	flag.Uint64Var(&s.seed, "seed", 1, "the `number` from which queries are drawn; another gives other queries")

	choiceFlag(&s.suites, "suite", "the `list` of suites to run", suiteNames())
	choiceFlag(&s.engines, "engines", "the `list` of engines to run; other peers show the figures saved by their last run", engineNames)
	choiceFlag(&s.modes, "mode", "the `list` of things to time", modeNames())
	flag.TextVar(s.data, "data", s.data, "run only the tables whose name matches this `regexp`")
	flag.TextVar(s.class, "class", s.class, "run only the classes whose name matches this `regexp`")

	flag.DurationVar(&s.budget, "budget", 300*time.Millisecond, "the time that each engine may spend on a cell, beyond two passes")
	flag.DurationVar(&s.warmUp, "warm-up", 10*time.Second, "how long a JIT runs a table's queries before they are timed")
	flag.BoolVar(&s.rebuild, "rebuild", false, "build Tarn's indexes again, and the peers' where a table shows build times")
	flag.BoolVar(&s.check, "check", false, "only check that the answers agree: one pass over a few queries, and Tantivy unoptimised")
	flag.StringVar(&s.profiles, "cpuprofile", "", "write Tarn's CPU profiles, one for each table and build, to this `folder`")
	flag.BoolVar(&s.workloads, "workloads", false, "time nothing: prepare the rows and print the queries for make bench-capi, as JSON")
	flag.Parse()
	if s.check {
		s.warmUp = 0
	}
	if s.corpus == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	return s
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(parseFlags()); err != nil {
		log.Fatal(err)
	}
}

// A driver holds the state of one run of the command.
type driver struct {
	*settings
	tools    *toolchain
	datasets *datasets
	built    map[string]bool // the index folders that this run has built
}

func run(s *settings) error {
	tools, err := newToolchain(s.check)
	if err != nil {
		return err
	}
	datasets, err := openDatasets(s, tools.dir)
	if err != nil {
		return err
	}
	driver := &driver{settings: s, tools: tools, datasets: datasets, built: map[string]bool{}}
	if s.workloads {
		return driver.printWorkloads(os.Stdout)
	}
	tables := driver.chosenTables()
	if len(tables) == 0 {
		return errors.New("no table fits these flags")
	}
	var needed []*program
	for _, t := range tables {
		for _, e := range driver.running(t.engines()) {
			needed = append(needed, e.program, e.indexer())
		}
	}
	if err := tools.install(needed); err != nil {
		return err
	}
	var disagreements []error
	for _, t := range tables {
		start := time.Now()
		err := driver.runTable(t)
		if _, ok := errors.AsType[*disagreement](err); ok {
			disagreements = append(disagreements, fmt.Errorf("%s: %w", t.name, err))
		} else if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		log.Printf("%s took %.1f s", t.name, time.Since(start).Seconds())
	}
	return errors.Join(disagreements...)
}

func (s *driver) chosenTables() []table {
	var tables []table
	for _, suite := range suites {
		for _, t := range suite.tables {
			t.name = suite.name + "/" + t.name
			if s.suites.has(suite.name) && s.data.MatchString(t.name) && s.datasets.has(t.data) &&
				len(s.running(t.engines())) > 0 {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

func (s *driver) running(engines []*engine) []*engine {
	return slices.DeleteFunc(slices.Clone(engines), func(e *engine) bool { return !s.engines.has(e.name) })
}

func (s *driver) runTable(t table) error {
	data, err := s.datasets.get(t.data)
	if err != nil {
		return err
	}
	if t.subjects[0].reads.Shards > 0 && data.Rows < mostShards {
		log.Printf("%s is left out: it needs %d rows", t.name, mostShards)
		return nil
	}
	cells, err := s.cells(t, data)
	if err != nil {
		return err
	}
	showBuilds := t.builds && s.modes.has(buildMode)
	if len(cells) == 0 && !showBuilds {
		return nil
	}
	builds, err := s.buildAll(t, data, showBuilds && !s.check)
	if err != nil {
		return err
	}
	if err := s.measure(t, data, cells); err != nil {
		return err
	}
	printHeading(os.Stdout, t, data)
	if !s.check {
		if showBuilds {
			printBuilds(os.Stdout, t, builds)
		}
		printSearches(os.Stdout, t, cells)
	}
	return checkAnswers(os.Stdout, t, cells)
}
