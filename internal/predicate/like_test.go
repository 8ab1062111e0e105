package predicate

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestLikeEqualsARegularExpression(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	some := func(parts ...string) (s string) {
		for range r.IntN(7) {
			s += parts[r.IntN(len(parts))]
		}
		return s
	}
	translate := strings.NewReplacer(`\_`, "_", "%", ".*", "_", ".")
	for range 1000 {
		like := some("a", "a", "湖", "%", "%", "_", `\_`)
		oracle, c := regexp.MustCompile(`(?s)\A`+translate.Replace(like)+`\z`), must(Bind(Test(Like, "s", like), columns)).Condition
		for range 40 {
			if s := some("a", "a", "b", "湖", "_", "\n"); c.Holds(Text(s)) != oracle.MatchString(s) {
				t.Fatalf("%q LIKE %q is not %t", s, like, oracle.MatchString(s))
			}
		}
	}
}
