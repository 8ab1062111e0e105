package engine_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/archivetest"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/query"
)

var everyByte = flag.Bool("every-byte", faulttest.Stress, "damage every byte of each archive")

// sampled yields a few of some damaged copies of a file, or all of them under "make stress".
func sampled(t *testing.T, all iter.Seq2[string, []byte], oneIn int) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		random, n := seeded(t), 0
		for damage, data := range all {
			if *everyByte || random.IntN(oneIn) == 0 {
				if n++; !yield(damage, data) {
					return
				}
			}
		}
		t.Log(n, "damaged copies")
	}
}

func TestDamageGivesAnErrorOrTheRightAnswer(t *testing.T) {
	for _, s := range archivetest.Samples() {
		t.Run(s.Name, func(t *testing.T) {
			var want []string
			for _, call := range s.Calls {
				want = append(want, must(call.Do(t.Context(), open(s.Data))))
			}
			for damage, data := range sampled(t, faulttest.Damaged(s.Data), len(s.Data)/10) {
				err := faulttest.Bounded(t, damage, 64<<20, func() error {
					r, err := archivetest.Open(data)
					for i := 0; r != nil && i < len(s.Calls); i++ {
						var got string
						if got, err = s.Calls[i].Do(t.Context(), r); err == nil && got != want[i] || err != nil && !archivetest.Blames(err) {
							return fmt.Errorf("%s gives %s, %v, and not %s", s.Calls[i].Name, got, err, want[i]) //nolint:errorlint // it is not to be blamed
						}
					}
					return err // that of Open or Verify
				})
				if !archivetest.Blames(err) {
					t.Fatalf("%s: %v", damage, err)
				}
			}
		})
	}
}

func TestNativeDamageGivesAnErrorOrTheSameArchive(t *testing.T) {
	for _, s := range archivetest.NativeSamples() {
		t.Run(s.Name, func(t *testing.T) {
			for damage, data := range sampled(t, faulttest.Damaged(s.Data), len(s.Data)/50) {
				s.ConvertAlike(t, damage, data)
			}
		})
	}
}

func TestDamageUnderGoodChecksumsIsHarmless(t *testing.T) {
	for _, s := range slices.Concat(archivetest.Samples(), archivetest.NativeSamples()) {
		t.Run(s.Name, func(t *testing.T) {
			repair, same := archivetest.Repairer(s.Data), slices.Clone(s.Data)
			if repair(same); s.Survive(t, "no damage", same) != nil {
				t.Fatal("repairing a sound archive damages it")
			}
			turn := 0
			for damage, data := range sampled(t, faulttest.Flips(s.Data), len(s.Data)/20) {
				if turn++; !faulttest.Stress || turn%4 == 0 { // two or three changes to each byte take minutes
					repair(data)
					_ = s.Survive(t, damage, data) // many leave a sound archive
				}
			}
		})
	}
}

// forged returns the archive with one byte of a section replaced. A negative place counts from its end.
func forged(sound []byte, section int, at int64, value byte) *engine.Reader {
	data, s := slices.Clone(sound), open(sound).Info().Sections[section]
	data[s.Offset+(at+s.Size)%s.Size] = value
	archivetest.Repairer(sound)(data)
	return open(data)
}

const termsSection = 2

func TestVerifyNoticesAListThatHasLostARow(t *testing.T) {
	const recordAndChecksum = 4 + 4
	r := forged(table(nil, "the lake", "a lake", "this lake").data, termsSection, -recordAndChecksum, 2<<1)
	if n := must(r.Count(t.Context(), query.AnyWord("", "lake"), engine.SearchOptions{})); n != 2 {
		t.Fatalf("the altered list has %d rows", n)
	}
	wantError(t, r.Verify(t.Context()), "document 2 has length 1")
}

func TestAListOfAnotherFieldIsRefused(t *testing.T) {
	// With no origin, the term's list is the first of the section: that of the rows that exist.
	r := forged(table(nil, slices.Repeat([]string{"lake"}, 100)...).data, termsSection, 0, 0)
	must(r.Count(t.Context(), &query.MatchAll{}, engine.SearchOptions{}))
	_, err := r.Search(t.Context(), &query.Phrase{Text: "lake lake"}, engine.SearchOptions{})
	wantError(t, err, "two fields")
}

func TestStoredColumnsWithNoDirectoryAreRefused(t *testing.T) {
	sound := table(nil).data
	data, head := slices.Clone(sound), open(sound).Info().Sections[0]
	const sizeAndChecksum = 1 + 4
	data[head.Offset+head.Size-sizeAndChecksum] = 0
	archivetest.Repairer(sound)(data)
	_, err := engine.Open(t.Context(), bytes.NewReader(data), cold())
	wantError(t, err, "the head is malformed")
}

func TestOtherFilesAreNotArchives(t *testing.T) {
	for _, content := range []string{"", "x", `{"text": "not an archive, but what one is made from"}`, strings.Repeat("\x00", 1000), strings.Repeat("\xff", 1000)} {
		if _, err := engine.Open(t.Context(), strings.NewReader(content), cold()); !errors.Is(err, archive.ErrFormat) {
			t.Errorf("%.20q: got %v", content, err)
		}
	}
}

func TestMergeRefusesAShortFileBeforeReadingIt(t *testing.T) {
	data := table(nil, "lake").data
	r := open(data[:len(data)-1])
	_, err := engine.Merge(t.Context(), io.Discard, []engine.MergeInput{{Reader: r}}, engine.BuildOptions{})
	if reads := r.Stats().Reads; !errors.Is(err, archive.ErrCorrupt) || reads > 2 {
		t.Errorf("got %v after %d reads", err, reads)
	}
}

// rewritten returns an archive as a later Tarn might write it, with other metadata and one more section.
func rewritten(t *testing.T, data []byte, change func(meta []byte) []byte) []byte {
	head := must(archive.ReadHead(t.Context(), bytes.NewReader(data), nil))
	var sections []*archive.SectionWriter
	for _, s := range append(head.Sections[1:], archive.Section{Name: "later", Size: 10}) {
		sections = append(sections, archive.NewSectionWriter(s.Name, new(bytes.Buffer)))
		must(sections[len(sections)-1].Write(data[s.Offset:][:s.Size]))
	}
	var out bytes.Buffer
	must(archive.Write(&out, change(head.Meta), sections))
	return out.Bytes()
}

func TestWhatALaterTarnAddsIsPassedOver(t *testing.T) {
	s := archivetest.Samples()[0]
	later := open(rewritten(t, s.Data, func(meta []byte) []byte { return append(meta, "more"...) }))
	for _, call := range s.Calls {
		if got, err := call.Do(t.Context(), later); err != nil || got != must(call.Do(t.Context(), open(s.Data))) {
			t.Errorf("%s gives %s, %v", call.Name, got, err)
		}
	}
}

func TestWhatNeedsALaterTarnSaysSo(t *testing.T) {
	data := table(options{"language": "german"}, "See").data
	for says, change := range map[string]func([]byte) []byte{
		"analysis 2": func(meta []byte) []byte { return append([]byte{2}, meta[1:]...) },
		"gothic":     func(meta []byte) []byte { return bytes.Replace(meta, []byte("german"), []byte("gothic"), 1) },
		"synonyms":   func(meta []byte) []byte { return bytes.Replace(meta, []byte("language"), []byte("synonyms"), 1) },
	} {
		_, err := archivetest.Open(rewritten(t, data, change))
		if wantError(t, err, says); !errors.Is(err, archive.ErrVersion) {
			t.Errorf("%s: got %v", says, err)
		}
	}
}
