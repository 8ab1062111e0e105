package highlight_test

import (
	"fmt"

	"github.com/tarn/tarn/highlight"
)

func ExampleBest() {
	text := "High above the valley, past the last of the pines, a small lake lies in a <cirque> cut by ice long ago."
	snippet := highlight.Best(text, []highlight.Span{{Start: 59, End: 63}}, 40)
	fmt.Println(snippet.HTML())
	fmt.Println(snippet.Terminal(false))
	// Output:
	// …a small <mark>lake</mark> lies in a &lt;cirque&gt; cut…
	// …a small lake lies in a <cirque> cut…
}

func ExamplePrintable() {
	fmt.Println(highlight.Printable("one\ntwo\x1b[2J"))
	// Output: one two�[2J
}
