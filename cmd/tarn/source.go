package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/shardset"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
)

// A source is what a SOURCE argument names: one archive or several.
type source struct {
	name   string
	folder bool
	shards []engine.Shard
}

// resolve finds a SOURCE's shards. It is the one place that knows what kinds of
// SOURCE there are. It tries a location rather than ask what it is, which would
// cost a round trip.
func (o *opener) resolve(ctx context.Context, location string) (source, error) {
	src := source{name: displayName(location)}
	var asArchive error
	if !strings.HasSuffix(src.name, "/") {
		shard, err := o.resolveArchive(ctx, location)
		if err == nil || !mayBeFolder(location, err) {
			src.shards = []engine.Shard{shard}
			return src, err
		}
		if !errors.Is(err, storage.ErrFolder) {
			asArchive = err
		}
	}
	var err error
	src.folder = true
	if src.shards, err = o.resolveFolder(ctx, location); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		err = cmp.Or(asArchive, err)
	}
	return src, err
}

// mayBeFolder knows the answers to reading a folder as an archive: a bucket has
// no such object, or will not say, and a web server may send a page.
func mayBeFolder(location string, err error) bool {
	return errors.Is(err, storage.ErrFolder) || !isLocal(location) &&
		(errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, archive.ErrFormat))
}

// resolveArchive has to open the archive to learn its range.
func (o *opener) resolveArchive(ctx context.Context, location string) (engine.Shard, error) {
	shard := newShard(location)
	r, err := o.head(ctx, &shard)
	if err == nil {
		info := r.Info()
		setRange(&shard, shardset.Span{Rows: info.Rows, First: info.FirstRowID, Last: info.LastRowID})
	}
	return shard, err
}

func (o *opener) resolveFolder(ctx context.Context, folder string) ([]engine.Shard, error) {
	listed, err := shardset.ReadManifest(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		if paimon.IsTable(ctx, folder) {
			return nil, fmt.Errorf("%s %w", displayName(folder), errTable)
		}
		names, listErr := shardset.LooseArchives(ctx, folder)
		if listErr == nil {
			return inParallel(ctx, names, func(ctx context.Context, name string) (engine.Shard, error) {
				return o.resolveArchive(ctx, storage.Join(folder, name))
			})
		}
		if !errors.Is(listErr, errors.ErrUnsupported) {
			err = listErr
		}
	}
	shards := make([]engine.Shard, len(listed))
	for i, shard := range listed {
		shards[i] = newShard(storage.Join(folder, shard.Name))
		setRange(&shards[i], shard.Span)
	}
	return shards, err
}

func allShards(sources []source) (shards []engine.Shard) {
	for _, src := range sources {
		shards = append(shards, src.shards...)
	}
	return shards
}
