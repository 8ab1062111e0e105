package main

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/bench/protocol"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// A coldIndex is opened, with an empty cache, for each search.
type coldIndex struct {
	*protocol.Index
	shards []engine.Shard
	read   archive.Stats
}

func newColdIndex(index *protocol.Index) *coldIndex {
	c := &coldIndex{Index: index}
	for i := range index.Shards {
		path, first := archivePath(index, i), int64(i*index.ShardRows)
		c.shards = append(c.shards, engine.Shard{
			Name:   path,
			Open:   func(context.Context) (io.ReaderAt, error) { return c.open(path) },
			Offset: first, First: first, Last: first + int64(index.ShardRows) - 1,
		})
	}
	return c
}

func (c *coldIndex) search(ctx context.Context, q query.Query, options engine.SearchOptions) ([]engine.Hit, error) {
	cache := archive.NewCache(archive.DefaultCacheSize)
	if c.shards != nil {
		shards, err := engine.NewShards(c.shards, engine.ShardOptions{Cache: cache, Parallel: c.Parallel, SharedStatistics: c.SharedStatistics})
		if err != nil {
			return nil, err
		}
		defer c.count(shards.Stats)
		return shards.Search(ctx, q, options)
	}
	file, err := c.open(archivePath(c.Index, 0))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := engine.Open(ctx, file, engine.ReaderOptions{Cache: cache, ExactReads: c.ExactReads})
	if err != nil {
		return nil, err
	}
	defer c.count(reader.Stats)
	return reader.Search(ctx, q, options)
}

func (c *coldIndex) count(stats func() archive.Stats) {
	s := stats()
	c.read.Rounds += s.Rounds
	c.read.Reads += s.Reads
	c.read.Bytes += s.Bytes
}

func (c *coldIndex) counters() map[string]float64 {
	return map[string]float64{
		protocol.Rounds:        float64(c.read.Rounds),
		protocol.Requests:      float64(c.read.Reads),
		protocol.KilobytesRead: float64(c.read.Bytes) / 1000,
	}
}

type source interface {
	io.ReaderAt
	io.Closer
}

func (c *coldIndex) open(path string) (source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var s source = file
	if c.ExactReads {
		s = exactSource{s}
	}
	if c.DelayNanos > 0 {
		s = distantSource{s, time.Duration(c.DelayNanos)}
	}
	return s, nil
}

// An exactSource fails a read that passes its end, as Paimon's input streams do.
type exactSource struct{ source }

func (s exactSource) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.source.ReadAt(p, offset)
	if n < len(p) && errors.Is(err, io.EOF) {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

// A distantSource stands for an object store: each read takes a while, and any number may be under way.
type distantSource struct {
	source
	delay time.Duration
}

func (s distantSource) ReadAt(p []byte, offset int64) (int, error) {
	time.Sleep(s.delay)
	return s.source.ReadAt(p, offset)
}

func (s distantSource) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return s.ReadAt(p, offset)
}
