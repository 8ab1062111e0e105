package engine_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/archivetest"
	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// foreignArchive returns an archive as Paimon's native engine writes by default, of a row for each text.
func foreignArchive(texts ...string) []byte {
	var rows []oracle.Row
	for i, text := range texts {
		rows = append(rows, oracle.Row{ID: int64(i), Values: []oracle.Value{{Field: "text", Text: text}}})
	}
	return fixture.New(fixture.Spec{Fields: []string{"text"}, Tokenizer: "default", English: true}, rows).Pack()
}

func openForeign(t *testing.T, src io.ReaderAt, opts engine.ReaderOptions) *engine.Reader {
	t.Helper()
	r, err := engine.Open(t.Context(), src, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expectForeignRows(t *testing.T, r *engine.Reader, text string, want ...uint64) {
	t.Helper()
	got, err := r.Matches(t.Context(), &query.Match{Column: "content", Text: text}, engine.SearchOptions{})
	if err != nil || !slices.Equal(got.ToArray(), want) {
		t.Errorf("%q finds %v, %v; want %v", text, got, err, want)
	}
}

func TestForeignAnalysisSurvivesConverting(t *testing.T) {
	data := foreignArchive("cafe\u0301 lakes", "café lake", "willing")
	var converted bytes.Buffer
	if n, err := engine.Convert(t.Context(), &converted, bytes.NewReader(data), engine.BuildOptions{}); err != nil || n != int64(converted.Len()) {
		t.Fatal(n, err)
	}
	for i, data := range [][]byte{data, converted.Bytes()} {
		r := openForeign(t, bytes.NewReader(data), engine.ReaderOptions{})
		expectForeignRows(t, r, "lake", 0, 1)
		if r.HasTokens("text", "willing") || r.Info().Foreign != (i == 0) || !must(archive.Sniff(bytes.NewReader(data))) {
			t.Errorf("archive %d has the options %v and is described as %+v", i, r.Options().Map(), r.Info())
		}
	}
	if _, err := engine.Convert(t.Context(), io.Discard, bytes.NewReader(converted.Bytes()), engine.BuildOptions{}); !errors.Is(err, engine.ErrNotForeign) {
		t.Errorf("converting twice: %v", err)
	}
}

func TestReopeningAForeignArchiveReadsItsHeader(t *testing.T) {
	data, opts := foreignArchive("a lake", "a tarn"), engine.ReaderOptions{Cache: archive.NewCache(1 << 20), ExactReads: true}
	first := openForeign(t, bytes.NewReader(data), opts).Stats()
	r := openForeign(t, bytes.NewReader(data), opts)
	expectForeignRows(t, r, "tarn", 1)
	if later := r.Stats(); later.Reads != 2 || later.Bytes != int64(bytes.Index(data, []byte("v7\"}}"))+5) || first.Rounds != 4 {
		t.Errorf("the first open has %+v, and a later one %+v", first, later)
	}
	expectForeignRows(t, openForeign(t, bytes.NewReader(foreignArchive("a tarn", "a lake")), opts), "tarn", 0)
}

func TestForeignArchivesStayWithinTheCache(t *testing.T) {
	const limit = 100
	cache := archive.NewCache(limit)
	expectForeignRows(t, openForeign(t, bytes.NewReader(foreignArchive("a lake")), engine.ReaderOptions{Cache: cache}), "lake", 0)
	if cache.Size() > limit {
		t.Errorf("the cache holds %d bytes", cache.Size())
	}
}

func TestForeignShardsThatOutgrowTheCacheAreNotAllConvertedAgain(t *testing.T) {
	const count = 20
	var shards []engine.Shard
	var conversions atomic.Int64
	var size int64
	for i := range int64(count) {
		data := archivetest.Native(fixture.Spec{Tokenizer: "default"}, zipfRows(rand.New(rand.NewPCG(1, uint64(i))), 400, 30, 30))
		size += open(data).Info().Bytes
		shards = append(shards, engine.Shard{Offset: 400 * i, First: 400 * i, Last: 400*i + 399, Open: func(context.Context) (io.ReaderAt, error) {
			note := sync.OnceFunc(func() { conversions.Add(1) })
			return watchedSource{bytes.NewReader(data), func(context.Context) error { note(); return nil }}, nil
		}})
	}
	s := must(engine.NewShards(shards, engine.ShardOptions{Cache: archive.NewCache(size * 9 / 10), Parallel: 1}))
	for range 4 {
		conversions.Store(0)
		must(s.Count(t.Context(), query.AnyWord("", "w20"), engine.SearchOptions{}))
	}
	if n := conversions.Load(); n == 0 || n > count/2 {
		t.Errorf("the last search converted %d of %d shards", n, count)
	}
}

func TestShardsKeepAFewConversionsThatTheCacheCannot(t *testing.T) {
	files := [][]byte{foreignArchive("a lake"), foreignArchive("a tarn"), foreignArchive("deep lake")}
	var shards []engine.Shard
	var conversions atomic.Int64
	for i := range int64(len(files)) {
		shards = append(shards, engine.Shard{Offset: i, First: i, Last: i, Open: func(context.Context) (io.ReaderAt, error) {
			note := sync.OnceFunc(func() { conversions.Add(1) })
			return watchedSource{bytes.NewReader(files[i]), func(context.Context) error { note(); return nil }}, nil
		}})
	}
	expect := func(s *engine.Shards, wantRows, wantConversions int64) {
		t.Helper()
		rows := must(s.Count(t.Context(), query.AnyWord("", "lake"), engine.SearchOptions{}))
		if n := conversions.Swap(0); rows != wantRows || n != wantConversions {
			t.Errorf("%d rows and %d conversions, want %d and %d", rows, n, wantRows, wantConversions)
		}
	}
	two := must(engine.NewShards(shards, engine.ShardOptions{Cache: archive.NewCache(100), Parallel: 2}))
	expect(two, 2, 3)
	expect(two, 2, 1)

	all := must(engine.NewShards(shards, engine.ShardOptions{Cache: archive.NewCache(100), SharedStatistics: true}))
	expect(all, 2, 3)
	expect(all, 2, 0)
	files[1] = foreignArchive("cold lake")
	expect(all, 3, 1)
	expect(all, 3, 0)
}

// A sleepySource takes no context, and a second for each read.
type sleepySource struct{ *bytes.Reader }

func (s sleepySource) ReadAt(p []byte, offset int64) (int, error) {
	time.Sleep(time.Second)
	return s.Reader.ReadAt(p, offset)
}

func TestAForeignArchiveIsReadInThreeRoundsFromAnySlowSource(t *testing.T) {
	data := foreignArchive("a lake")
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		if openForeign(t, sleepySource{bytes.NewReader(data)}, cold()); time.Since(start) != 3*time.Second {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}

// A watchedSource calls a function before each read past the file's start.
type watchedSource struct {
	*bytes.Reader
	before func(ctx context.Context) error
}

func (s watchedSource) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset > 0 {
		if err := s.before(ctx); err != nil {
			return 0, err
		}
	}
	return s.ReadAt(p, offset)
}

func TestConcurrentOpensConvertOnce(t *testing.T) {
	data, opts := foreignArchive("a lake"), engine.ReaderOptions{Cache: archive.NewCache(1 << 20)}
	// The first to convert is cancelled while the others wait for it.
	ctx, cancel := context.WithCancel(t.Context())
	started := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		stalled := watchedSource{bytes.NewReader(data), func(ctx context.Context) error {
			close(started)
			<-ctx.Done()
			return ctx.Err()
		}}
		if _, err := engine.Open(ctx, stalled, opts); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled open: %v", err)
		}
	})
	<-started
	var reads atomic.Int64
	counted := watchedSource{bytes.NewReader(data), func(context.Context) error { reads.Add(1); return nil }}
	for range 16 {
		group.Go(func() {
			if r, err := engine.Open(t.Context(), counted, opts); err != nil {
				t.Error(err)
			} else {
				expectForeignRows(t, r, "lake", 0)
			}
		})
	}
	cancel()
	group.Wait()
	if files := int64(6); reads.Load() != files {
		t.Errorf("%d reads, for %d files", reads.Load(), files)
	}
}

func TestVerifyReadsAForeignArchiveAfresh(t *testing.T) {
	data := foreignArchive("a lake")
	r := openForeign(t, bytes.NewReader(data), engine.ReaderOptions{})
	if err := r.Verify(t.Context()); err != nil {
		t.Fatal(err)
	}
	data[bytes.Index(data, []byte("never read"))]++
	if err := r.Verify(t.Context()); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), ".store") {
		t.Errorf("got %v", err)
	}
}
