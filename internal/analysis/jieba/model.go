package jieba

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/go-ego/gse/hmm"
)

// jieba's hidden Markov model tags each character with its place in a word. All numbers here are
// logarithms of probabilities.
const (
	begin uint8 = iota
	end
	middle
	single
	tags
)

const (
	firstModelled, lastModelled = 0x4E00, 0x9FD5

	impossible     = -3.14e100
	startsBegin    = -0.26268660809250016
	startsSingle   = -1.4652633398537678
	beginToEnd     = -0.510825623765990
	beginToMiddle  = -0.916290731874155
	middleToEnd    = -0.33344856811948514
	middleToMiddle = -1.2603623820268226
)

var start = [tags]float64{begin: startsBegin, end: impossible, middle: impossible, single: startsSingle}

// transitions gives the two ways into each tag. On a tie the second wins.
var transitions = [tags][2]struct {
	from   uint8
	weight float64
}{
	begin:  {{end, -0.5897149736854513}, {single, -0.7211965654669841}},
	end:    {{begin, beginToEnd}, {middle, middleToEnd}},
	middle: {{begin, beginToMiddle}, {middle, middleToMiddle}},
	single: {{end, -0.8085250474669937}, {single, -0.6658631448798212}},
}

var (
	loadModel      sync.Once
	knownEmissions [lastModelled - firstModelled + 1]atomic.Pointer[[tags]float64]
)

// emissions returns how likely each tag is to be written as r, a modelled character.
func emissions(r rune) *[tags]float64 {
	known := &knownEmissions[r-firstModelled]
	if e := known.Load(); e != nil {
		return e
	}
	e := measureEmissions(r)
	known.Store(e)
	return e
}

// measureEmissions reads a character's emissions from gse's copy of the model.
//
// gse's own cut allocates for each character and is quadratic in their number, and its table is
// private. But it gives the probability of any text, and beside a character that is never a word by
// itself, r can have only one tag. The rest of such a text's probability is known.
func measureEmissions(r rune) *[tags]float64 {
	const (
		anchor         = '円'
		anchorEmission = -15.255040366895209 // as begin and as end
		opening        = startsBegin + anchorEmission
	)
	loadModel.Do(func() { hmm.LoadModel() })
	measure := func(rest float64, text ...rune) float64 {
		whole, _ := hmm.Viterbi(text, []byte("BMES"))
		if whole <= impossible {
			return impossible
		}
		return math.Round((whole-rest)*1e6) / 1e6 // jieba-rs keeps six decimals
	}
	return &[tags]float64{
		begin:  measure(opening+beginToEnd, r, anchor),
		end:    measure(opening+beginToEnd, anchor, r),
		middle: measure(opening+beginToMiddle+middleToEnd+anchorEmission, anchor, r, anchor),
		single: measure(startsSingle, r),
	}
}
