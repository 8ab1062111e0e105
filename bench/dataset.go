package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/tarn/tarn/bench/protocol"
)

// The datasets' names.
const (
	titledData   = "titled" // the corpus with its titles, from which the next five are made
	titledShard  = "titled-shard"
	corpusData   = "corpus"
	shardData    = "shard"
	articleData  = "articles"
	sentenceData = "sentences"
	logData      = "logs"
	chineseData  = "chinese"
)

const (
	titleField = "title"
	textField  = "text"

	shardRows      = 100_000
	untitledRun    = 16 // rows make an article where no title says which belong together
	maxSampledRows = 4096
)

// A dataset is a file of rows, prepared once, that every engine indexes. Row ids are line numbers.
type dataset struct {
	path   string
	fields []string

	Rows   int
	Bytes  int64
	Sample []extent // rows chosen at random, from which queries are drawn
}

type extent struct{ Offset, Length int64 }

// datasets prepares each dataset when it is first wanted.
type datasets struct {
	dir             string
	corpus, chinese *corpus
	web             map[string][]string
}

func openDatasets(s *settings, buildDir string) (*datasets, error) {
	d := new(datasets)
	var err error
	if d.corpus, err = findCorpus(s.corpus, s.column, s.titleColumn); err != nil {
		return nil, err
	}
	if s.chinese != "" {
		if d.chinese, err = findCorpus(s.chinese, s.column, s.titleColumn); err != nil {
			return nil, err
		}
	}
	d.dir = filepath.Join(buildDir, "data", fingerprint(d.corpus))
	if d.web, err = readWebQueries(s.queries, d.corpus); err != nil {
		return nil, err
	}
	return d, os.MkdirAll(d.dir, 0o777)
}

func (d *datasets) has(name string) bool { return name != chineseData || d.chinese != nil }

// webQueries returns none for the datasets that are not made from the corpus.
func (d *datasets) webQueries(name string) map[string][]string {
	if name == logData || name == chineseData {
		return nil
	}
	return d.web
}

func (d *datasets) get(name string) (*dataset, error) {
	path := filepath.Join(d.dir, name)
	switch name {
	case titledData:
		return prepare(path, []string{titleField, textField}, d.corpus.read)
	case chineseData:
		return prepare(path+"-"+fingerprint(d.chinese), []string{textField}, func(yield func(string)) error {
			return d.chinese.read(func(row string) { yield(row[strings.IndexByte(row, '\t')+1:]) })
		})
	}
	titled, err := d.get(titledData)
	if err != nil {
		return nil, err
	}
	if name == titledShard {
		return prepare(path, titled.fields, func(yield func(string)) error {
			return titled.first(shardRows, func(title, text string) { yield(title + "\t" + text) })
		})
	}
	return prepare(path, []string{textField}, func(yield func(string)) error {
		switch name {
		case logData:
			generateLogs(min(titled.Rows, maxLogLines), yield)
			return nil
		case articleData:
			return articles(titled, yield)
		case sentenceData:
			return sentences(titled, yield)
		case shardData:
			return titled.first(shardRows, func(_, text string) { yield(text) })
		}
		return titled.each(func(_, text string) { yield(text) })
	})
}

func sentences(titled *dataset, yield func(string)) error {
	return titled.each(func(_, text string) {
		for sentence := range strings.SplitAfterSeq(text, ". ") {
			yield(sentence)
		}
	})
}

// articles joins the runs of rows that have one title.
func articles(titled *dataset, yield func(string)) error {
	var current string
	var texts []string
	err := titled.each(func(title, text string) {
		if len(texts) > 0 && (title != current || title == "" && len(texts) == untitledRun) {
			yield(strings.Join(texts, " "))
			texts = texts[:0]
		}
		current, texts = title, append(texts, text)
	})
	yield(strings.Join(texts, " "))
	return err
}

// prepare writes the rows to a file, unless an earlier run has.
func prepare(path string, fields []string, rows func(yield func(string)) error) (*dataset, error) {
	d := &dataset{path: path, fields: fields}
	if load(path+".json", d) {
		return d, nil
	}
	log.Printf("preparing %s", filepath.Base(path))
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(file, 1<<20) // keeps its first error for Flush
	random := rand.New(rand.NewPCG(1, 1))
	err = rows(func(row string) {
		if d.Rows++; d.Rows <= maxSampledRows {
			d.Sample = append(d.Sample, extent{d.Bytes, int64(len(row))})
		} else if i := random.IntN(d.Rows); i < maxSampledRows {
			d.Sample[i] = extent{d.Bytes, int64(len(row))}
		}
		n, _ := fmt.Fprintln(out, row)
		d.Bytes += int64(n)
	})
	if err := errors.Join(err, out.Flush(), file.Close()); err != nil {
		return nil, err
	}
	if d.Rows == 0 {
		return nil, errors.New("no row of the corpus has text")
	}
	return d, save(path+".json", d)
}

// each yields the rows' first and last fields: title and text, or the text twice.
func (d *dataset) each(yield func(title, text string)) error {
	return protocol.EachRow(d.path, func(fields [][]byte) error {
		yield(string(fields[0]), string(fields[len(fields)-1]))
		return nil
	})
}

// first is each for at most so many rows.
func (d *dataset) first(rows int, yield func(title, text string)) error {
	return d.each(func(title, text string) {
		if rows--; rows >= 0 {
			yield(title, text)
		}
	})
}

// cut returns the dataset as the tokens of an analysis.
func (d *dataset) cut(a *analysis) (*dataset, error) {
	return prepare(d.path+"-"+a.name, d.fields, func(yield func(string)) error {
		analyzer, err := newAnalyzer(a.options)
		if err != nil {
			return err
		}
		return d.each(func(_, text string) { yield(cutRow(analyzer, text)) })
	})
}

// sampledRows reads the rows of the sample.
func (d *dataset) sampledRows() ([]string, error) {
	file, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows := make([]string, len(d.Sample))
	for i, e := range d.Sample {
		row := make([]byte, e.Length)
		if _, err := file.ReadAt(row, e.Offset); err != nil {
			return nil, fmt.Errorf("%s: %w", d.path, err)
		}
		rows[i] = string(row)
	}
	return rows, nil
}
