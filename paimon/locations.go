package paimon

import (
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

// indexLocation finds an index file. Only those that belong to one bucket can be beside its data.
func (t *Table) indexLocation(e *tablefile.IndexEntry) string {
	switch {
	case e.ExternalPath != "":
		return externalLocation(e.ExternalPath)
	case t.schema.Enabled("index-file-in-data-file-dir") && (e.Global == nil || t.schema.HasPrimaryKey()):
		return t.inBucket(bucketOf(e), e.Name)
	}
	return storage.Join(t.location, "index/"+e.Name)
}

// inBucket returns the location of a file in a bucket's folder.
func (t *Table) inBucket(b bucket, name string) string {
	name = t.partitions.known[b.partition].folder + "bucket-" + strconv.Itoa(b.number) + "/" + name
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
