package ftindex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/ftindex/fixture"
)

func TestVarintsEndAtTheHighBit(t *testing.T) {
	in := reader{rest: []byte{0x80, 0xff, 0x00, 0x81, 0x2c, 0x02, 0x81, 0x05}}
	if got, want := in.varints(nil, 4), []uint32{0, 127, 128, 1<<14 + 300}; !slices.Equal(got, want) || in.bad {
		t.Errorf("got %v, want %v", got, want)
	}
	if in.varint(); !in.bad {
		t.Error("a varint with no end was read")
	}
}

func TestBlocksAreDealtToFourLanes(t *testing.T) {
	data := make([]byte, 16)
	data[0], data[4], data[15] = 0b10, 0b01, 0x80
	want := make([]uint32, blockSize)
	want[4], want[1], want[127] = 1, 1, 1
	if got := (&reader{rest: data}).block(nil, 1); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestBlocksOfEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 33 {
		want := make([]uint32, blockSize)
		for i := range want {
			want[i] = random.Uint32() >> (32 - width)
		}
		data, _ := fixture.Block(want, 0)
		in := reader{rest: data}
		if got := in.block([]uint32{7}, byte(width)); !slices.Equal(got[1:], want) || got[0] != 7 || !in.done() {
			t.Errorf("width %d: got %v, want %v", width, got, want)
		}
		in = reader{rest: data}
		if in.block(nil, byte(width+1)); !in.bad {
			t.Errorf("width %d: a short block was read", width+1)
		}
	}
}

func TestWalkingNodesOfEverySize(t *testing.T) {
	for _, edges := range []int{0, 1, 2, 32, 33, 63, 64, 255, 256} {
		for _, want := range [][]string{nil, {""}, {"", "\x00"}} {
			for label := range edges {
				start := "tarn-" + string([]byte{byte(label)})
				want = append(want, start, start+"Zone")
			}
			var got []string
			ok := walk(fixture.Transducer(want), func(key []byte) bool {
				got = append(got, string(key))
				return true
			})
			if !ok || !slices.Equal(got, want) {
				t.Errorf("%d edges: got %.100q, sound: %v", edges, got, ok)
			}
		}
	}
}

func TestWalkingRefusesAKeyThatNoTermCouldBe(t *testing.T) {
	if walk(fixture.Transducer([]string{strings.Repeat("a", 1<<16)}), func([]byte) bool { return true }) {
		t.Error("the key was accepted")
	}
}

func TestPositionsThatRepeatOrFall(t *testing.T) {
	for _, ordinal := range []bool{false, true} {
		// The gaps are 5, 0 and -2.
		r := listReader{positions: reader{rest: []byte{0x80, 0x85, 0x80, 0x7e, 0x7f, 0x7f, 0x7f, 0x8f}}}
		l := list{frequencies: []uint32{3}, occurrences: 3}
		if ok := r.readPositions(&l, ordinal); ok == ordinal || ok && !slices.Equal(l.positions, []uint32{3, 5, 5}) {
			t.Errorf("ordinal %v: got %v, sound: %v", ordinal, l.positions, ok)
		}
	}
}
