package shardset

import (
	"context"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/tarn/tarn/storage"
)

const extension = ".tarn"

func isArchiveName(name string) bool {
	return strings.HasSuffix(name, extension) && !strings.HasPrefix(name, ".")
}

// newBuildID returns what keeps one build's names apart from any other's. It
// starts with the name of the lock that the build holds, if there is one.
func newBuildID(lock string) string { return withCheck(lock + strings.ToLower(rand.Text()[:10])) }

// builtUnder reports whether a Builder wrote a shard while it held this lock.
func builtUnder(lock, shard string) bool { return strings.HasPrefix(shard, "shard-"+lock) }

// withCheck keeps a build's names apart from those that people choose, such as
// shard-production-00001.tarn, which must never be removed as leftovers.
func withCheck(random string) string {
	return fmt.Sprintf("%s%08x", random, crc32.ChecksumIEEE([]byte(random)))
}

func shardName(build string, number int) string {
	return fmt.Sprintf("shard-%s-%05d%s", build, number, extension)
}

// listArchives returns the names of a folder's archives: those that a Builder
// wrote, and the others.
func listArchives(ctx context.Context, folder string) (built, loose []string, err error) {
	entries, err := storage.List(ctx, folder)
	shard := regexp.MustCompile(`^shard-(([a-z2-7]{10,})[0-9a-f]{8})-\d{5,}\.tarn$`)
	for _, entry := range entries {
		switch id := shard.FindStringSubmatch(entry.Name); {
		case entry.Folder || !isArchiveName(entry.Name):
		case id != nil && id[1] == withCheck(id[2]):
			built = append(built, entry.Name)
		default:
			loose = append(loose, entry.Name)
		}
	}
	return built, loose, err
}

// LooseArchives returns the names of the archives in a folder that has no
// manifest. It refuses what is left of a build that did not finish.
func LooseArchives(ctx context.Context, folder string) ([]string, error) {
	built, loose, err := listArchives(ctx, folder)
	switch name := storage.Redact(folder); {
	case err != nil:
		return nil, err
	case len(built) > 0:
		return nil, fmt.Errorf("%s has shards but no %s, so their build has not finished", name, ManifestName)
	case len(loose) == 0:
		return nil, fmt.Errorf("%s is a folder with no %s and no %s files", name, ManifestName, extension)
	}
	return loose, nil
}
