package vector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Parse reads a vector such as "[0.1, -2, 3e-4]". The brackets are optional, and spaces alone
// may separate the numbers.
func Parse(text string) ([]float32, error) {
	text, opens := strings.CutPrefix(strings.TrimSpace(text), "[")
	text, closes := strings.CutSuffix(text, "]")
	if opens != closes {
		return nil, errors.New("it has only one of its brackets")
	}
	words := strings.Split(text, ",")
	if len(words) == 1 {
		words = strings.Fields(text)
	}
	values := make([]float32, len(words))
	for i, word := range words {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 32)
		if err != nil {
			return nil, fmt.Errorf("the value at index %d is %.40q, not a finite number", i, strings.TrimSpace(word))
		}
		values[i] = float32(x)
	}
	return values, checkValues(values, MaxValue)
}
