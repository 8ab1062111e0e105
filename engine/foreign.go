package engine

import (
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/ftindex"
	"github.com/tarn/tarn/internal/segment"
)

// ErrNotForeign is Convert's error for an archive that is Tarn's already.
var ErrNotForeign = errors.New("the archive is in Tarn's format already")

// conversions bounds the memory of a search that opens many foreign archives at once.
// More of them than cores would be no faster.
var conversions = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Convert rewrites an archive of Paimon's native engine as one of Tarn's. The result gives
// the answers that Open gives on src, without the cost of converting it in each process.
// Its options include native-analysis, so queries are still analysed as its rows were.
// On top of opts.Memory, each thread holds one of the foreign archive's segments as it is stored.
func Convert(ctx context.Context, out io.Writer, src io.ReaderAt, opts BuildOptions) (int64, error) {
	_, err := blockio.Open(ctx, src, blockio.Options{ExactReads: true})
	if err == nil {
		return 0, ErrNotForeign
	}
	foreign, ok := errors.AsType[*blockio.ForeignError](err)
	if !ok {
		return 0, err
	}
	index, err := ftindex.Open(ctx, foreign.Archive)
	if err != nil {
		return 0, err
	}
	return index.Convert(ctx, out, segment.Config{Threads: opts.Threads, Memory: opts.Memory, TempDir: opts.TempDir})
}

// openForeign opens what a foreign archive converts to, which may be in the cache, or be earlier.
func openForeign(ctx context.Context, foreign *blockio.Foreign, earlier *blockio.Conversion) (*blockio.Reader, error) {
	index, err := ftindex.Open(ctx, foreign)
	if err != nil {
		return nil, err
	}
	return foreign.Open(ctx, index.Identity(), earlier, func(out io.Writer) error {
		if err := conversions.Acquire(ctx, 1); err != nil {
			return err
		}
		defer conversions.Release(1)
		_, err := index.ConvertInMemory(ctx, out)
		return err
	})
}

func verifyForeign(ctx context.Context, foreign *blockio.Foreign) error {
	index, err := ftindex.Open(ctx, foreign)
	if err != nil {
		return err
	}
	return index.Verify(ctx)
}
