package shardset

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"

	"github.com/tarn/tarn/storage"
)

const extension = ".tarn"

func isArchiveName(name string) bool {
	return strings.HasSuffix(name, extension) && !strings.HasPrefix(name, ".")
}

// newBuildID returns what keeps one build's names apart from any other's.
func newBuildID() string { return strings.ToLower(rand.Text()[:10]) }

func shardName(build string, number int) string {
	return fmt.Sprintf("shard-%s-%05d%s", build, number, extension)
}

// listArchives returns the names of a folder's archives: those that a Builder
// wrote, and the others.
func listArchives(ctx context.Context, folder string) (built, loose []string, err error) {
	entries, err := storage.List(ctx, folder)
	shard := regexp.MustCompile(`^shard-[a-z2-7]{10}-\d{5,}\.`)
	for _, entry := range entries {
		switch {
		case entry.Folder || !isArchiveName(entry.Name):
		case shard.MatchString(entry.Name):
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
		return nil, fmt.Errorf("%s has shards but no %s, so their build has not finished", name, manifestName)
	case len(loose) == 0:
		return nil, fmt.Errorf("%s is a folder with no %s and no %s files", name, manifestName, extension)
	}
	return loose, nil
}
