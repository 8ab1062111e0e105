package paimon

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

func (t *Table) dataLocation(f *dataFile) string {
	if f.ExternalPath != "" {
		return externalLocation(f.ExternalPath)
	}
	return t.inBucket(f.bucket, f.Name)
}

func (t *Table) indexLocation(e *tablefile.IndexEntry) string {
	switch {
	case e.ExternalPath != "":
		return externalLocation(e.ExternalPath)
	case t.isBesideData(e):
		return t.inBucket(bucketOf(e), e.Name)
	}
	return storage.Join(t.location, "index/"+e.Name)
}

// isBesideData reports whether an index file is in a bucket's folder. Only one that belongs to
// a bucket can be.
func (t *Table) isBesideData(e *tablefile.IndexEntry) bool {
	return t.schema.Enabled("index-file-in-data-file-dir") && (e.Global == nil || t.schema.HasPrimaryKey())
}

// inBucket returns the location of a file in a bucket's folder.
func (t *Table) inBucket(b bucket, name string) string {
	folders := t.partitions.known[b.partition].folders
	if t.partitions.inPythons[name] {
		return t.inPartition(folders.Python, b, name)
	}
	return t.inPartition(folders.Java, b, name)
}

// findFolder looks for a bucket's file if its partition has two folders, since a manifest does
// not say who wrote it.
func (t *Table) findFolder(ctx context.Context, b bucket, name string) error {
	folders := t.partitions.known[b.partition].folders
	if folders.Java == folders.Python {
		return nil
	}
	_, err := storage.Stat(ctx, t.inPartition(folders.Python, b, name))
	if t.partitions.inPythons[name] = err == nil; errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (t *Table) inPartition(partitionFolder string, b bucket, name string) string {
	name = partitionFolder + "bucket-" + strconv.Itoa(b.number) + "/" + name
	switch folder := t.schema.Options["data-file.path-directory"]; {
	case folder == "":
		return storage.Join(t.location, name)
	case strings.HasPrefix(folder, "/") || strings.Contains(folder, ":/"):
		return storage.Join(externalLocation(folder), name)
	default:
		return storage.Join(t.location, strings.TrimSuffix(folder, "/")+"/"+name)
	}
}

// externalLocation turns one of Paimon's paths, in which "%" and "?" stand for themselves,
// into a location.
func externalLocation(path string) string {
	scheme, rest, isURL := strings.Cut(path, ":/")
	if !isURL {
		return path
	}
	var host string
	if hostAndPath, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		host, rest, _ = strings.Cut(hostAndPath, "/")
	}
	return storage.Join(scheme+"://"+host+"/", rest)
}
