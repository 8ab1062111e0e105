package vector

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	for _, text := range []string{"[0.5,-2,3e2]", " [ 0.5, -2 ,\n300 ]\r\n", "0.5,-2,300", "[ 0.5 -2.  300. ]"} {
		if got, err := Parse(text); err != nil || !slices.Equal(got, []float32{0.5, -2, 300}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"[1,,2]", "[1,null]", "1 NaN", "[1,1e99]", "[1,[2]]", "1,2 3"} {
		_, err := Parse(text)
		wantError(t, err, "at index 1")
	}
	for _, text := range []string{"[1, 0.2", "1, 2]"} {
		_, err := Parse(text)
		wantError(t, err, "brackets")
	}
}
