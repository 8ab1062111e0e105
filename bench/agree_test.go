package main

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/tarn/tarn/bench/protocol"
)

func TestAnswersMustAgree(t *testing.T) {
	want := protocol.Answer{Hits: 10, First: 8, Last: 2}
	for _, test := range []struct {
		name   string
		peer   *engine
		answer protocol.Answer
		agrees bool
	}{
		{"rounding", lucene, protocol.Answer{Hits: 10, First: 8.0001, Last: 2}, true},
		{"a missing hit", lucene, protocol.Answer{Hits: 9, First: 8, Last: 2}, false},
		{"a worse last hit", tantivy, protocol.Answer{Hits: 10, First: 8, Last: 1.99}, false},
		{"a peer's own scores", bleve, protocol.Answer{Hits: 10}, true},
		{"its hits", bleve, protocol.Answer{Hits: 9}, false},
	} {
		c := &cell{
			search:  protocol.Search{Queries: []json.RawMessage{[]byte("{}")}},
			figures: map[*engine]*figure{tarn: {Answers: []protocol.Answer{want}}, test.peer: {Answers: []protocol.Answer{test.answer}}},
		}
		err := checkAnswers(io.Discard, table{analysis: plain, subjects: tarnAlone, peers: []*engine{test.peer}}, []*cell{c})
		if (err == nil) != test.agrees {
			t.Errorf("%s: got %v, want agreement: %t", test.name, err, test.agrees)
		}
	}
}
