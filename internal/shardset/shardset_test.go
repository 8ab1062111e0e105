package shardset

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

// start adds shards of ten rows each, with these contents, and does not commit.
func start(t *testing.T, folder string, contents ...string) *Builder {
	t.Helper()
	b, err := NewBuilder(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Discard)
	for i, content := range contents {
		if _, err := b.Add(t.Context(), Span{Rows: 10, First: int64(10 * i), Last: int64(10*i + 9)}, strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func commit(t *testing.T, b *Builder) {
	t.Helper()
	if err := b.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	b.Discard()
}

func wantFolder(t *testing.T, folder string, files int, inUse ...string) {
	t.Helper()
	shards, err := ReadManifest(t.Context(), folder)
	var got []string
	for _, shard := range shards {
		content, readErr := os.ReadFile(filepath.Join(folder, shard.Name))
		got, err = append(got, string(content)), errors.Join(err, readErr)
	}
	if entries, _ := os.ReadDir(folder); err != nil || !slices.Equal(got, inUse) || len(entries) != files {
		t.Errorf("got %q among %v, %v; want %q among %d files", got, entries, err, inUse, files)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func folderWith(t *testing.T, name, content string) string {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestARebuildIsSeenWholeAndLeavesNoOldShard(t *testing.T) {
	folder := folderWith(t, "notes.txt", "kept")
	commit(t, start(t, folder, "a", "b", "c"))
	rebuild := start(t, folder, "d")
	wantFolder(t, folder, 6, "a", "b", "c")
	commit(t, rebuild)
	wantFolder(t, folder, 3, "d")
}

func TestOfTwoBuildsTheLastToCommitStays(t *testing.T) {
	folder := t.TempDir()
	slow, fast := start(t, folder, "a", "b"), start(t, folder, "c")
	commit(t, fast)
	commit(t, slow)
	wantFolder(t, folder, 3, "a", "b")
}

func TestACancelledBuildChangesNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	start(t, folder, "a").Discard()
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is left: %v", err)
	}

	commit(t, start(t, folder, "a"))
	rebuild := start(t, folder, "b", "c")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, rebuild.Commit(ctx), "canceled")
	rebuild.Discard()
	wantFolder(t, folder, 2, "a")
}

func TestAnUnfinishedBuildIsNotAnIndex(t *testing.T) {
	folder := t.TempDir()
	start(t, folder, "a")
	_, err := LooseArchives(t.Context(), folder)
	wantError(t, err, "has not finished")
}

func TestABuildNeitherHidesNorReplacesOtherFiles(t *testing.T) {
	folder := folderWith(t, "a.tarn", "")
	_, err := NewBuilder(t.Context(), folder)
	wantError(t, err, "would hide")
	_, err = NewBuilder(t.Context(), filepath.Join(folder, "a.tarn"))
	wantError(t, err, "is a file")
	_, err = NewBuilder(t.Context(), folderWith(t, ManifestName, "my notes"))
	wantError(t, err, "cannot be read as a manifest")
}

func TestBadManifestsAreRefused(t *testing.T) {
	const shard = `{"name": "a.tarn", "rows": 2, "first_row_id": 0, "last_row_id": 1}`
	for content, want := range map[string]string{
		`{"version": 2, "shards": "elsewhere"}`:                     "it has version 2",
		`{"version": 1, "shards": [`:                                "unexpected end",
		`{"version": 1}`:                                            "it lists no shards",
		`{"version": 1, "shards": [{"name": "b/../../a.tarn"}]}`:    "is not the name",
		`{"version": 1, "shards": [{"name": "notes.txt"}]}`:         "is not the name",
		`{"version": 1, "shards": [{"name": "a.tarn"}]}`:            `"a.tarn" needs "rows"`,
		`{"version": 1, "shards": [{"name": "a.tarn", "rows": 1}]}`: `"last_row_id"`,
		`{"version": 1, "shards": [` + shard + "," + shard + "]}":   "do not follow",
	} {
		_, err := ReadManifest(t.Context(), folderWith(t, ManifestName, content))
		wantError(t, err, want)
	}
}

// released is a manifest of version 1, which every later Tarn must read.
const released = `{"version": 1, "shards": [
  {"name": "shard-k3vq7d2mxa-00000.tarn", "rows": 100000, "first_row_id": 0, "last_row_id": 99999},
  {"name": "shard-k3vq7d2mxa-00001.tarn", "rows": 1, "first_row_id": 100000, "last_row_id": 100000}
], "checksum": 4158191485}`

func TestADamagedManifestGivesAnErrorOrTheSameShards(t *testing.T) {
	want := []Shard{{"shard-k3vq7d2mxa-00000.tarn", Span{100000, 0, 99999}}, {"shard-k3vq7d2mxa-00001.tarn", Span{1, 100000, 100000}}}
	if got, err := parseManifest([]byte(released)); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
	for damage, data := range faulttest.Damaged([]byte(released)) {
		_ = faulttest.Bounded(t, damage, 1<<20, func() error {
			got, err := parseManifest(data)
			if err == nil && !slices.Equal(got, want) {
				t.Errorf("%s: got %v", damage, got)
			}
			return err
		})
	}
}

func TestAnArchiveThatIsNamedLikeAShardIsNoLeftover(t *testing.T) {
	backup := strings.TrimSuffix(shardName(newBuildID(""), 0), extension) + ".old" + extension
	for _, name := range []string{"shard-production-00001.tarn", "shard-production20240101-00001.tarn", backup} {
		_, err := NewBuilder(t.Context(), folderWith(t, name, "mine"))
		wantError(t, err, "would hide")

		folder := t.TempDir()
		commit(t, start(t, folder, "a"))
		if err := os.WriteFile(filepath.Join(folder, name), []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		commit(t, start(t, folder, "b"))
		wantFolder(t, folder, 3, "b")
	}
}
