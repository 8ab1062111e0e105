package paimon

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tarn/tarn/internal/tabletest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type record = tabletest.Record

type fixture struct{ *tabletest.Table }

func newFixture(dir string, options map[string]string, primaryKey ...string) *fixture {
	return &fixture{tabletest.New(dir, options, primaryKey...)}
}

// randomTexts draws words of which a few are common. One text in twenty is empty.
func randomTexts(random *rand.Rand, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		if random.IntN(20) > 0 {
			texts[i] = randomWords(random, 1+random.IntN(20))
		}
	}
	return texts
}

func randomWords(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprint("w", random.IntN(1+random.IntN(60)))
	}
	return strings.Join(words, " ")
}
