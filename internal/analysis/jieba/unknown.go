package jieba

import (
	"slices"
	"strings"
)

// appendUnknown appends the words of text[at:], in which the dictionary found none.
func (c *Cutter) appendUnknown(bounds []int, text string, at int) []int {
	for at < len(text) {
		end, modelled := at, startsModelled(text[at:])
		for end < len(text) && startsModelled(text[end:]) == modelled {
			end = skip(text, end)
		}
		if modelled {
			bounds = c.appendTagged(bounds, text[:end], at)
		} else {
			bounds = c.appendLatin(bounds, text[:end], at)
		}
		at = end
	}
	return bounds
}

func startsModelled(text string) bool {
	r, _ := decode(text)
	return r >= firstModelled && r <= lastModelled
}

// appendLatin cuts text[at:] into matches of [a-zA-Z0-9]+(.[0-9]+)?%? and what lies between them.
func (c *Cutter) appendLatin(bounds []int, text string, at int) []int {
	for at < len(text) {
		end, inWord := at, isAlphanumeric(text[at])
		for end < len(text) && isAlphanumeric(text[end]) == inWord {
			end++
		}
		if inWord && end < len(text) {
			fraction := text[skip(text, end):]
			if rest := strings.TrimLeft(fraction, "0123456789"); len(rest) < len(fraction) {
				end = len(text) - len(rest)
			}
			if strings.HasPrefix(text[end:], "%") {
				end++
			}
		}
		bounds, at = c.appendWord(bounds, text[:end], at), end
	}
	return bounds
}

// appendTagged cuts text[at:] where the model's most probable tags say, by the Viterbi algorithm.
func (c *Cutter) appendTagged(bounds []int, text string, at int) []int {
	const size = 3 // of every modelled character
	n := (len(text) - at) / size
	if n == 1 {
		return append(bounds, at, len(text))
	}
	// trail[i] first holds, in two bits for each tag of character i, the best tag before it.
	c.trail = slices.Grow(c.trail[:0], n)[:n]
	var scores [tags]float64
	for i := range n {
		r, _ := decode(text[at+i*size:])
		emission, before := emissions(r), scores
		c.trail[i] = 0
		for t := range tags {
			if i == 0 {
				scores[t] = start[t] + emission[t]
				continue
			}
			a, b := &transitions[t][0], &transitions[t][1]
			viaA, viaB, from := before[a.from]+a.weight+emission[t], before[b.from]+b.weight+emission[t], b.from
			if viaA > viaB {
				viaB, from = viaA, a.from
			}
			scores[t] = viaB
			c.trail[i] |= from << (2 * t)
		}
	}
	tag := single
	if scores[end] > scores[single] {
		tag = end
	}
	for i := n - 1; i >= 0; i-- {
		c.trail[i], tag = tag, c.trail[i]>>(2*tag)&3
	}
	from := at
	for i, tag := range c.trail {
		if to := at + (i+1)*size; tag == end || tag == single {
			bounds, from = c.appendWord(bounds, text[:to], from), to
		}
	}
	return bounds
}
