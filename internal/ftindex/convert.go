package ftindex

import (
	"context"
	"errors"
	"io"
	"math"
	"sync/atomic"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/segment"
)

// A few bytes can stand for any number of tokens, so converting in memory may take only so
// much, and so much more for each byte of the archive. Prose takes about 3.
const (
	baseAllowance    = 128 << 20
	allowancePerByte = 128
)

// ErrTooLarge means that an archive unpacks to too much to be converted in memory.
var ErrTooLarge = errors.New(`the archive of Paimon's native engine unpacks to too much to be read in memory; rewrite it with "tarn convert"`)

// A conversion is what the segments of an index share while they are decoded.
type conversion struct {
	*catalog
	allowance atomic.Int64 // the bytes that the runs may still take
}

// Convert writes the index as an archive of Tarn's, with the threads, memory and folder
// that config gives. On top of that memory, each thread holds one segment's files.
func (x *Index) Convert(ctx context.Context, out io.Writer, config segment.Config) (int64, error) {
	return x.convert(ctx, out, config, func(int64) int64 { return math.MaxInt64 })
}

// ConvertInMemory is Convert with all cores and no temporary file.
func (x *Index) ConvertInMemory(ctx context.Context, out io.Writer) (int64, error) {
	return x.convert(ctx, out, segment.Config{Memory: math.MaxInt64}, func(size int64) int64 {
		return baseAllowance + allowancePerByte*size
	})
}

func (x *Index) convert(ctx context.Context, out io.Writer, config segment.Config, allowance func(size int64) int64) (int64, error) {
	catalog, err := x.readCatalog(ctx)
	if err != nil {
		return 0, err
	}
	config.Options = catalog.options
	builder, err := segment.NewBuilder(ctx, config)
	if err != nil {
		return 0, err
	}
	defer builder.Close()

	c := &conversion{catalog: catalog}
	c.allowance.Store(allowance(catalog.size))
	group, decoding := parallel.NewGroup(ctx, builder.Threads)
	for _, s := range catalog.segments {
		// Reads stay on the caller's goroutine, as those of a search do.
		files, err := x.readFiles(decoding, catalog, s, segmentFiles...)
		group.Go(func() error {
			if err != nil {
				return err
			}
			return c.writeRun(decoding, builder.NewRunWriter(), int(s.Docs), files)
		})
		if err != nil {
			break
		}
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return builder.WriteTo(out)
}

// Verify reads the archive afresh, and checks that its header has not changed and that
// every file passes its checksum, those that conversion skips too.
func (x *Index) Verify(ctx context.Context) error {
	head, err := x.file.Read(ctx, archive.Section{Size: int64(len(x.head))})
	if err != nil {
		return err
	}
	if string(head[0]) != string(x.head) {
		return blockio.Corruptf("the header has changed since the archive was opened")
	}
	c, err := x.readCatalog(ctx)
	if err != nil {
		return err
	}
	for _, s := range c.segments {
		if _, err := x.readFiles(ctx, c, s, append([]string{".store"}, segmentFiles...)...); err != nil {
			return err
		}
	}
	return nil
}
