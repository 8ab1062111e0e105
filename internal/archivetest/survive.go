package archivetest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
)

// mostMemory is far more than all the calls on a sample allocate.
const mostMemory = 64 << 20

// Blames reports whether err says that an archive is at fault.
func Blames(err error) bool {
	return errors.Is(err, archive.ErrCorrupt) || errors.Is(err, archive.ErrFormat) || errors.Is(err, archive.ErrVersion)
}

// Survive makes all of s's calls on an archive that was altered and repaired. It fails the test
// on a panic, a hang or a huge allocation, or if a call meets damage that Verify does not.
// It returns the error of Open or Verify. The test must not be a parallel one.
func (s Sample) Survive(t testing.TB, what string, forged []byte) (refusal error) {
	t.Helper()
	var met error
	refusal = faulttest.Bounded(t, what, mostMemory, func() error {
		r, err := Open(forged)
		for i := 0; r != nil && i < len(s.Calls); i++ {
			if _, err = s.Calls[i].Do(t.Context(), r); Blames(err) {
				met = fmt.Errorf("%s gives: %w", s.Calls[i].Name, err)
			}
		}
		return err
	})
	if refusal == nil && met != nil {
		t.Errorf("%s: it passes Verify, but %v", what, met)
	}
	return refusal
}

// unguarded finds what no checksum covers in a native archive, and nothing contradicts.
var unguarded = regexp.MustCompile(`"(?:ngram_min_gram|ngram_max_gram|max_token_length)":[\d ]+`) // a digit may turn into a space

// ConvertAlike fails the test unless a damaged copy of a native archive is refused, or
// converts to what the sound one does.
func (s Sample) ConvertAlike(t testing.TB, what string, damaged []byte) {
	t.Helper()
	convert := func(data []byte) ([]byte, error) {
		var out bytes.Buffer
		_, err := engine.Convert(t.Context(), &out, bytes.NewReader(data), engine.BuildOptions{Threads: 1})
		return out.Bytes(), err
	}
	var got []byte
	err := faulttest.Bounded(t, what, mostMemory, func() (err error) {
		got, err = convert(damaged)
		return err
	})
	switch {
	case Blames(err):
	case err != nil || len(damaged) != len(s.Data):
		t.Errorf("%s: got %v", what, err)
	case bytes.Equal(got, must(convert(s.Data))):
	case !bytes.Equal(unguarded.ReplaceAll(damaged, nil), unguarded.ReplaceAll(s.Data, nil)):
		t.Errorf("%s changes the archive", what)
	}
}
