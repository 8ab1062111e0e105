package vector

import "testing"

func TestTranspose(t *testing.T) {
	forEachDimension(t, func(k kernelTest, columns int) {
		rows := 1 + k.random.IntN(40)
		src, got, want := whole[byte](k, rows*columns, 0, 255), make([]byte, rows*columns), make([]byte, rows*columns)
		for at, code := range src {
			want[at%columns*rows+at/columns] = code
		}
		transpose(got, src, rows)
		same(k, "transpose", got, want)
	})
}
