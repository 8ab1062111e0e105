package postings_test

import (
	"fmt"

	"github.com/tarn/tarn/postings"
)

// A length is kept as one byte, and with the frequency gives a posting's saturation.
func ExampleScale_Saturation() {
	scale, norm := postings.NewScale(1.2, 0.75, 48), postings.Norm(100)
	fmt.Println(postings.Length(norm))
	fmt.Printf("%.3f %.3f\n", scale.Saturation(1, norm), scale.Saturation(5, norm))
	// Output:
	// 96
	// 0.323 0.704
}
