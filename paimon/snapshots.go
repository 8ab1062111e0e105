package paimon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

const (
	snapshotPrefix = "snapshot-"
	latestHint     = "snapshot/LATEST"
)

func snapshotLocation(table string, id int64) string {
	return storage.Join(table, fmt.Sprint("snapshot/", snapshotPrefix, id))
}

func findSnapshot(ctx context.Context, table string, opts OpenOptions) (s *tablefile.Snapshot, err error) {
	var name string
	switch {
	case opts.Snapshot != 0 && opts.Tag != "":
		return nil, errors.New("choose a snapshot by its id or by a tag, not both")
	case opts.Tag != "":
		name = fmt.Sprintf("tag %q", opts.Tag)
		s, err = readFile(ctx, storage.Join(table, "tag/tag-"+opts.Tag), 0, tablefile.ParseSnapshot)
	case opts.Snapshot != 0:
		name = fmt.Sprintf("snapshot %d, or it has expired", opts.Snapshot)
		s, err = readSnapshot(ctx, table, opts.Snapshot)
	default:
		return latestSnapshot(ctx, table)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: %w", name, fs.ErrNotExist)
	}
	return s, err
}

func readSnapshot(ctx context.Context, table string, id int64) (*tablefile.Snapshot, error) {
	location := snapshotLocation(table, id)
	s, err := readFile(ctx, location, 0, tablefile.ParseSnapshot)
	if err == nil && s.ID != id {
		return nil, blameFile(location, fmt.Errorf("it gives its id as %d", s.ID))
	}
	return s, err
}

// latestSnapshot starts from the hint, which is written after a commit and so may be
// behind, missing or half written. Only when that leads nowhere is the folder listed.
func latestSnapshot(ctx context.Context, table string) (*tablefile.Snapshot, error) {
	hint, hintErr := storage.ReadFile(ctx, storage.Join(table, latestHint))
	if id, err := strconv.ParseInt(strings.TrimSpace(string(hint)), 10, 64); err == nil {
		if s, err := lastSnapshotFrom(ctx, table, id); !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	entries, err := storage.List(ctx, storage.Join(table, "snapshot"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(hintErr, err)
	}
	var highest int64
	for _, entry := range entries {
		number, isSnapshot := strings.CutPrefix(entry.Name, snapshotPrefix)
		if id, err := strconv.ParseInt(number, 10, 64); isSnapshot && err == nil {
			highest = max(highest, id)
		}
	}
	if highest == 0 {
		return new(tablefile.Snapshot), nil
	}
	return lastSnapshotFrom(ctx, table, highest)
}

func lastSnapshotFrom(ctx context.Context, table string, id int64) (*tablefile.Snapshot, error) {
	id, err := lastInSequence(ctx, table, id, snapshotLocation)
	if err != nil {
		return nil, err
	}
	return readSnapshot(ctx, table, id)
}

// lastInSequence finds the end of the files that follow an id. Paimon leaves no gap among them,
// so after a hint that is far behind the steps can grow.
func lastInSequence(ctx context.Context, table string, id int64, location func(table string, id int64) string) (int64, error) {
	for step := int64(1); step > 0; {
		switch _, err := storage.Stat(ctx, location(table, id+step)); {
		case err == nil:
			id, step = id+step, 2*step
		case errors.Is(err, fs.ErrNotExist):
			step /= 2
		default:
			return 0, err
		}
	}
	return id, nil
}
