package greek

import "testing"

func TestStem(t *testing.T) {
	for _, c := range []struct{ name, word, want string }{
		{"a short word", "Το", "το"},
		{"an inflection", "ανθρώπους", "ανθρωπ"},
		{"capitals and accents", "ΛΊΜΝΕΣ", "λιμν"},
		{"an irregular noun", "γεγονότα", "γεγον"},
		{"a comparative", "μεγαλύτερος", "μεγαλ"},
		{"a repair by stem", "ακτιστος", "ακτιστ"},
		{"a repair by tail", "γηπεδες", "γηπεδ"},
		{"a doubled ending", "πιανε", "πιαανν"},
		{"the spared word", "αγαμε", "αγαμ"},
		{"all suffix", "ουσα", ""},
		{"another script", "Lakes", "Lakes"},
	} {
		if got := Stem(c.word); got != c.want {
			t.Errorf("%s: %s gives %q, want %q", c.name, c.word, got, c.want)
		}
	}
}
