package ftindex

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/tokenize"
)

// A catalog is what the header and meta.json say, once they are found to agree.
type catalog struct {
	options  *tokenize.Options
	grams    bool // the tokenizer is ngram
	size     int64
	files    map[string]archive.Section
	segments []segmentMeta
}

type meta struct {
	Segments []segmentMeta `json:"segments"`
	Schema   []fieldMeta   `json:"schema"`
}

type segmentMeta struct {
	ID      string `json:"segment_id"`
	Docs    int32  `json:"max_doc"`
	Deletes any    `json:"deletes"`
}

type fieldMeta struct {
	Name    string `json:"name"`
	Options struct {
		Indexing struct {
			Record string `json:"record"`
		} `json:"indexing"`
	} `json:"options"`
}

// readCatalog reads meta.json. That is the last file, so the others' sizes are then known
// to be within the archive's.
func (x *Index) readCatalog(ctx context.Context) (*catalog, error) {
	h, err := parseHeader(x.head[envelopeSize:])
	if err != nil {
		return nil, err
	}
	body := int64(len(x.head))
	c := &catalog{grams: h.Metadata.Config.grams(), size: body, files: make(map[string]archive.Section)}
	var last archive.Section
	for _, f := range h.Files {
		if f.Offset != c.size-body || f.Length < 0 || f.Length > 1<<60-c.size {
			return nil, blockio.Corruptf("the header puts the file %.80q out of place", f.Name)
		}
		last = archive.Section{Name: f.Name, Offset: c.size, Size: f.Length}
		c.files[f.Name], c.size = last, c.size+f.Length
	}
	if last.Name != "meta.json" || last.Size > maxJSON {
		return nil, blockio.Corruptf("the header's list of files does not end with meta.json")
	}
	data, err := x.file.Read(ctx, last)
	if err != nil {
		return nil, err
	}
	var m meta
	if err := json.Unmarshal(data[0], &m); err != nil {
		return nil, blockio.Corruptf("meta.json is malformed: %v", err)
	}
	if err := m.check(h); err != nil {
		return nil, err
	}
	if c.options, err = h.Metadata.Config.options(); err != nil {
		return nil, err
	}
	if len(c.options.Fields) != len(m.Schema)-1 {
		return nil, blockio.Corruptf("the header's list of fields is malformed")
	}
	c.segments = m.Segments
	return c, nil
}

// check compares m with the header. The row id is field 0, and the text fields follow it.
func (m *meta) check(h *header) error {
	config, record := &h.Metadata.Config, "freq"
	if config.Analysis.WithPositions {
		record = "position"
	}
	same := func(f fieldMeta, name string) bool { return f.Name == name && f.Options.Indexing.Record == record }
	if len(m.Schema) == 0 || m.Schema[0].Name != config.RowIDField || !slices.EqualFunc(m.Schema[1:], config.TextFields, same) {
		return blockio.Corruptf("meta.json and the header describe different fields")
	}
	var docs int64
	seen := make(map[string]bool)
	for _, s := range m.Segments {
		if s.Docs <= 0 || s.Deletes != nil || seen[s.name()] { // the native engine never deletes
			return blockio.Corruptf("meta.json's entry for segment %.80q is malformed", s.ID)
		}
		docs, seen[s.name()] = docs+int64(s.Docs), true
	}
	if docs != h.Metadata.Documents || docs > segment.MaxRows {
		return blockio.Corruptf("meta.json counts %d rows, and the header %d", docs, h.Metadata.Documents)
	}
	return nil
}

// name is how the names of the segment's files start.
func (s segmentMeta) name() string { return strings.ReplaceAll(s.ID, "-", "") }
