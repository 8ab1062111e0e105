package vector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
)

// searchAll opens a file and goes through all of its lists, skimmed, then decoded, then sketched.
func searchAll(ctx context.Context, src io.ReaderAt, size int) (hits []Hit, err error) {
	r, err := Open(ctx, src, int64(size), ReaderOptions{Cache: archive.NewCache(1 << 20)})
	for i := 0; i <= sketchAfter && err == nil; i++ {
		before := hits
		hits, err = r.Search(ctx, slices.Repeat([]float32{1}, r.Info().Dimension), SearchOptions{Probes: everyList})
		if err == nil && i > 0 && !slices.Equal(hits, before) {
			err = fmt.Errorf("the hits were %v before", before)
		}
	}
	return hits, err
}

func refused(err error) bool {
	return errors.Is(err, ErrCorrupt) || errors.Is(err, ErrFormat) || errors.Is(err, errors.ErrUnsupported)
}

// rotated gives an ivf-pq file an OPQ rotation that changes nothing.
func rotated(t *testing.T, file []byte) []byte {
	h, err := decodeHeader(file[:headerSize])
	check(t, err)
	d := int(h.dimension)
	identity := newMatrix(d, d)
	for i := range d {
		identity.row(i)[i] = 1
	}
	h.flags |= rotatedFlag
	directory := open(t, file).directory
	for i := range directory {
		directory[i].Offset += int64(4 * d * d)
	}
	end := headerSize + 4*d*(int(h.lists)+codewords)
	return slices.Concat(h.encode(), littleEndian(identity.values), file[headerSize:end], encodeDirectory(directory), file[end+len(directory)*entrySize:])
}

// The files have no checksums, so damage may change the hits. They must still be rows with scores.
func TestDamageIsRefusedOrHarmless(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		data, _ := clustered(40, 1)
		if opts.Lists = 3; faulttest.Stress {
			data, _ = clustered(110, 9)
		}
		file := write(t, data, opts)
		if opts.Type == PQ && opts.Metric == L2 {
			file = rotated(t, file)
		}
		_, err := searchAll(t.Context(), bytes.NewReader(file), len(file))
		check(t, err)
		tried := 0
		for damage, damaged := range faulttest.Damaged(file) {
			for _, size := range slices.Compact([]int{len(damaged), len(file)}) {
				var hits []Hit
				err := faulttest.Bounded(t, damage, 4<<20, func() (err error) {
					hits, err = searchAll(t.Context(), bytes.NewReader(damaged), size)
					return err
				})
				absurd := slices.ContainsFunc(hits, func(hit Hit) bool { return hit.RowID < 0 || math.IsNaN(float64(hit.Score)) })
				if tried++; !refused(err) && (err != nil || absurd || len(hits) != DefaultLimit || len(damaged) < len(file)) {
					t.Fatalf("%s gave %v, %v", damage, hits, err)
				}
			}
		}
		t.Logf("tried %d files", tried)
	})
}

// Each value is small enough, but together they make the distances overflow.
func TestARotationThatStretchesIsRefused(t *testing.T) {
	const d = 512
	data, _ := clustered(8, d)
	file := rotated(t, write(t, data, WriterOptions{Type: PQ, Metric: L2, Lists: 2, Subvectors: 1}))
	query, opts := slices.Repeat([]float32{MaxValue}, d), SearchOptions{Probes: 1}
	find(t, open(t, file), query, opts)
	copy(file[headerSize:], littleEndian(slices.Repeat([]float32{2}, d*d)))
	r := open(t, file)
	for range sketchAfter {
		if hits, err := r.Search(t.Context(), query, opts); !errors.Is(err, ErrCorrupt) {
			t.Errorf("got %v, %v", hits, err)
		}
	}
}

func TestOtherTypesAreNamed(t *testing.T) {
	for start, name := range map[string]string{"QRVI": "ivf-rq", "DANN": "diskann", "PAR1": `starts with "PAR1"`} {
		_, err := searchAll(t.Context(), bytes.NewReader(append([]byte(start), make([]byte, 256)...)), 260)
		wantError(t, err, name)
	}
}

// A remote is a source whose reads may run at once.
type remote struct{ io.ReaderAt }

func (r remote) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return r.ReadAt(p, offset)
}

func TestAFailedReadIsReportedAndForgotten(t *testing.T) {
	faulttest.NoLeaks(t, t.TempDir())
	data, queries := clustered(200, 4)
	for _, kind := range types {
		file, everywhere := write(t, data, WriterOptions{Type: kind, Lists: 6}), SearchOptions{Probes: everyList}
		want := find(t, open(t, file), queries.row(0), everywhere)
		for _, isRemote := range []bool{false, true} {
			faulttest.InTurn(t, func(f *faulttest.Fault) {
				src, opts := f.ReaderAt(bytes.NewReader(file)), ReaderOptions{Cache: archive.NewCache(1 << 20), Name: "index"}
				if isRemote {
					src = remote{src}
				}
				search := func() ([]Hit, error) {
					r, err := Open(t.Context(), src, int64(len(file)), opts)
					if err != nil {
						return nil, err
					}
					return r.Search(t.Context(), queries.row(0), everywhere)
				}
				if _, err := search(); errors.Is(err, faulttest.ErrInjected) != f.Struck() || refused(err) {
					t.Fatalf("%s gave %v", kind, err)
				}
				if !f.Struck() {
					return
				}
				if got, err := search(); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s then gave %v, %v; want %v", kind, got, err, want)
				}
			})
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	dir := t.TempDir()
	faulttest.NoLeaks(t, dir)
	data, _ := clustered(200, 4)
	for _, kind := range types {
		opts := WriterOptions{Type: kind, Lists: 4, Threads: 3, Memory: 1000, TempDir: dir}
		want := write(t, data, opts)
		faulttest.InTurn(t, func(f *faulttest.Fault) {
			var file bytes.Buffer
			n, err := writeTo(t.Context(), f.Writer(&file), data, opts)
			if errors.Is(err, faulttest.ErrInjected) != f.Struck() || n != int64(file.Len()) || !bytes.HasPrefix(want, file.Bytes()) {
				t.Fatalf("%s counted %d of %d bytes, with the error %v", kind, n, file.Len(), err)
			}
		})
	}
}

func TestAFailedSpillFinishesTheWriter(t *testing.T) {
	w, err := NewWriter(t.Context(), WriterOptions{Memory: 1, TempDir: filepath.Join(t.TempDir(), "missing")})
	check(t, err)
	wantError(t, w.Add(0, make([]float32, 1000)), "spill file")
	_, err = w.WriteTo(io.Discard)
	wantError(t, err, "finished")
}

// A fuse is a context that ends once it has been looked at so many times.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func newFuse(t *testing.T, looks int) *fuse {
	f := &fuse{}
	f.Context, f.cancel = context.WithCancel(t.Context())
	f.left.Store(int64(looks))
	return f
}

func (f *fuse) look() {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
}

func (f *fuse) Err() error {
	f.look()
	return f.Context.Err()
}

func (f *fuse) Done() <-chan struct{} {
	f.look()
	return f.Context.Done()
}

func TestCancellingAtEveryMoment(t *testing.T) {
	dir := t.TempDir()
	faulttest.NoLeaks(t, dir)
	data, _ := clustered(70, 4)
	for _, kind := range types {
		opts := WriterOptions{Type: kind, Lists: 5, Threads: 3, Memory: 16, TempDir: dir}
		file := write(t, data, opts)
		hits, err := searchAll(t.Context(), bytes.NewReader(file), len(file))
		check(t, err)
		for name, isRight := range map[string]func(context.Context) (bool, error){
			"writing": func(ctx context.Context) (bool, error) {
				var got bytes.Buffer
				_, err := writeTo(ctx, &got, data, opts)
				return bytes.Equal(got.Bytes(), file), err
			},
			"searching": func(ctx context.Context) (bool, error) {
				got, err := searchAll(ctx, remote{bytes.NewReader(file)}, len(file))
				return slices.Equal(got, hits), err
			},
		} {
			looks := 0
			right, err := isRight(newFuse(t, looks))
			for ; errors.Is(err, context.Canceled); right, err = isRight(newFuse(t, looks)) {
				looks++
			}
			if !right || err != nil || looks == 0 {
				t.Errorf("%s %s, cancelled after %d looks, gave %v; right: %v", name, kind, looks, err, right)
			}
		}
	}
}
