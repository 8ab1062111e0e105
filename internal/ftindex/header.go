package ftindex

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/tokenize"
)

const (
	envelopeSize    = 16 // the magic, the version and the header's size
	envelopeVersion = 1
	tantivyVersion  = "tantivy v0.26.1, index_format v7"
	// maxJSON is the native engine's limit on the header, and ample for meta.json.
	maxJSON = 16 << 20
)

// An Index is a foreign archive whose header has been read.
type Index struct {
	file *blockio.Foreign
	head []byte // the envelope and the header
}

// Open reads what it still needs of the header, and no more.
func Open(ctx context.Context, file *blockio.Foreign) (*Index, error) {
	start := file.Start
	if len(start) < envelopeSize {
		return nil, blockio.Corruptf("the file ends before byte %d", envelopeSize)
	}
	if version := binary.BigEndian.Uint32(start[8:]); version != envelopeVersion {
		return nil, fmt.Errorf("%w: Paimon's native engine wrote format %d, and Tarn reads its format %d",
			archive.ErrVersion, version, envelopeVersion)
	}
	size := binary.BigEndian.Uint32(start[12:])
	if size > maxJSON {
		return nil, blockio.Corruptf("the header claims %d bytes", size)
	}
	end := envelopeSize + int(size)
	if end <= len(start) {
		return &Index{file, start[:end]}, nil
	}
	rest, err := file.Read(ctx, archive.Section{Offset: int64(len(start)), Size: int64(end - len(start))})
	if err != nil {
		return nil, err
	}
	return &Index{file, slices.Concat(start, rest[0])}, nil
}

// Identity returns bytes that no other index has. They are the header, which holds the
// options and names each segment by the random UUID that it was written under.
func (x *Index) Identity() []byte { return x.head }

type header struct {
	Metadata struct {
		Config    config `json:"config"`
		Documents int64  `json:"document_count"`
		Tantivy   string `json:"tantivy_version"`
	} `json:"metadata"`
	Files []struct {
		Name   string `json:"name"`
		Offset int64  `json:"offset"` // from the header's end
		Length int64  `json:"length"`
	} `json:"files"`
}

type config struct {
	RowIDField string   `json:"row_id_field"`
	TextFields []string `json:"text_fields"`
	Analysis   struct {
		Tokenizer       string   `json:"tokenizer"`
		MinGram         uint64   `json:"ngram_min_gram"`
		MaxGram         uint64   `json:"ngram_max_gram"`
		PrefixOnly      bool     `json:"ngram_prefix_only"`
		SearchMode      bool     `json:"jieba_search_mode"`
		OrdinalPosition bool     `json:"jieba_ordinal_position"`
		LowerCase       bool     `json:"lower_case"`
		MaxTokenLength  uint64   `json:"max_token_length"`
		Folding         bool     `json:"ascii_folding"`
		Stem            bool     `json:"stem"`
		Language        string   `json:"language"`
		RemoveStopWords bool     `json:"remove_stop_words"`
		StopWords       []string `json:"stop_words"`
		WithPositions   bool     `json:"with_position"`
	} `json:"tokenizer"`
}

// parseHeader refuses a key that it does not know, which may be a damaged one.
func parseHeader(data []byte) (*header, error) {
	h := new(header)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(h) // goes on past an unknown key, so the version is known
	if version := h.Metadata.Tantivy; version != "" && version != tantivyVersion {
		return nil, fmt.Errorf("%w: Paimon's native engine wrote it with %.80q, and Tarn reads %q; rebuild the index",
			archive.ErrVersion, version, tantivyVersion)
	}
	if err != nil {
		return nil, blockio.Corruptf("the header is malformed: %v", err)
	}
	if h.Metadata.Tantivy == "" {
		return nil, blockio.Corruptf("the header names no version of Tantivy")
	}
	return h, nil
}

func (c *config) grams() bool { return strings.EqualFold(c.Analysis.Tokenizer, "ngram") }

// options returns Tarn's options for the same analysis. It leaves out those that have no
// effect, since the native engine does not check them.
func (c *config) options() (*tokenize.Options, error) {
	a, flag := &c.Analysis, strconv.FormatBool
	values := map[string]string{
		"native-analysis":        "true",
		"row-id-field":           c.RowIDField,
		"tokenizer":              a.Tokenizer,
		"jieba.search-mode":      flag(a.SearchMode),
		"jieba.ordinal-position": flag(a.OrdinalPosition),
		"max-token-length":       fmt.Sprint(a.MaxTokenLength),
		"lower-case":             flag(a.LowerCase),
		"stem":                   flag(a.Stem),
		"remove-stop-words":      flag(a.RemoveStopWords),
		"stop-words":             strings.Join(a.StopWords, ";"),
		"ascii-folding":          flag(a.Folding),
		"with-position":          flag(a.WithPositions),
	}
	if c.grams() {
		values["ngram.min-gram"], values["ngram.max-gram"] = fmt.Sprint(a.MinGram), fmt.Sprint(a.MaxGram)
		values["ngram.prefix-only"] = flag(a.PrefixOnly)
	}
	if a.Stem || a.RemoveStopWords {
		values["language"] = a.Language
	}
	if len(c.TextFields) != 1 {
		values["text-fields"] = strings.Join(c.TextFields, ",")
	} else if c.TextFields[0] != "text" { // that is the name of a field that was given none
		values["text-field"] = c.TextFields[0]
	}
	options, err := tokenize.ParseOptions(values)
	if err != nil {
		return nil, fmt.Errorf("%w: Paimon's native engine wrote it with options that Tarn cannot use: %w", archive.ErrVersion, err)
	}
	return options, nil
}
