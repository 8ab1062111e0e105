package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxTextColumns = 1024 // an archive's limit
	// JSON may use its keys as data. Past this many, further names are
	// worked out afresh each time, so that memory stays bounded.
	maxRemembered = 1 << 16
)

// A column is a name as some file spells it, and what is wanted of it.
type column struct {
	name      string
	family    *family
	holdsText bool
	nested    bool // it holds JSON objects, whose keys are columns too

	field               string // its name in a Row
	indexed, stored, id bool
}

func (c *column) wanted() bool { return c.indexed || c.stored || c.id }

// A family is the names that fold alike. They are spellings of one column,
// unless some row has two of them.
type family struct {
	key      string
	distinct bool
	last     *column
	lastRow  int64
}

// is reports whether name means this column.
func (c *column) is(name string) bool {
	return tidy(name) == c.name || !c.family.distinct && Fold(name) == c.family.key
}

// Fold maps the ways in which people spell one column's name to one string.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-,;", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// tidy makes a column's name fit for a list of fields, which "," and ";" divide.
func tidy(name string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(name, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || r == ',' || r == ';'
	})
	if len(words) == 0 {
		return "unnamed"
	}
	return strings.Join(words, " ")
}

// A catalog is the columns met so far, and the choice among them.
type catalog struct {
	opts       Options
	columns    []*column // in the order met
	bySpelling map[string]*column
	families   map[string]*family
	row        int64 // counts rows and headers, to tell which names stand together

	chosen       bool
	text, stored []string
}

func newCatalog(opts Options) catalog {
	return catalog{opts: opts, bySpelling: map[string]*column{}, families: map[string]*family{}}
}

// lookup returns the column that the current row or header spells so.
func (t *catalog) lookup(spelling []byte) *column {
	c := t.bySpelling[string(spelling)]
	if c == nil {
		c = t.add(string(spelling))
	}
	if f := c.family; !t.chosen {
		f.distinct = f.distinct || f.last != nil && f.lastRow == t.row && f.last.name != c.name
		f.last, f.lastRow = c, t.row
	}
	return c
}

func (t *catalog) add(spelling string) *column {
	name := tidy(spelling)
	key := Fold(name)
	c := &column{name: name, family: t.families[key]}
	if c.family == nil {
		c.family = &family{key: key}
	}
	if t.chosen {
		t.bind(c)
	}
	if len(t.columns) < maxRemembered || slices.ContainsFunc(t.named(), c.is) {
		t.columns = append(t.columns, c)
		t.bySpelling[spelling], t.families[key] = c, c.family
	}
	return c
}

func (t *catalog) named() []string {
	named := slices.Concat(t.opts.Text, t.opts.Store)
	if t.opts.ID != "" {
		named = append(named, t.opts.ID)
	}
	return named
}

func (t *catalog) isID(c *column) bool { return t.opts.ID != "" && c.is(t.opts.ID) }

// choose settles the fields, once the survey is over.
func (t *catalog) choose() error {
	t.text, t.stored = nil, nil
	for _, name := range t.opts.Text {
		t.text = t.appendField(t.text, name)
	}
	for _, c := range t.columns {
		if len(t.opts.Text) > 0 || !c.holdsText || t.isID(c) || slices.ContainsFunc(t.text, c.is) {
			continue
		}
		if t.text = append(t.text, c.name); len(t.text) > maxTextColumns {
			return fmt.Errorf("more than %d columns hold text (%s): name those to index with --column", maxTextColumns, List(t.text))
		}
	}
	for _, name := range t.opts.Store {
		t.stored = t.appendField(t.stored, name)
	}
	t.chosen = true
	for _, c := range t.columns {
		t.bind(c)
	}
	return nil
}

// appendField adds a name to a list that lacks it, spelled as the column to
// index is, if it is one.
func (t *catalog) appendField(fields []string, name string) []string {
	name = tidy(name)
	if f := t.families[Fold(name)]; f == nil || !f.distinct {
		for _, known := range slices.Concat(t.text, fields) {
			if Fold(known) == Fold(name) {
				name = known
			}
		}
	}
	if slices.Contains(fields, name) {
		return fields
	}
	return append(fields, name)
}

func (t *catalog) bind(c *column) {
	if i := slices.IndexFunc(t.stored, c.is); i >= 0 {
		c.field, c.stored = t.stored[i], true
	}
	if i := slices.IndexFunc(t.text, c.is); i >= 0 {
		c.field, c.indexed = t.text[i], true
	}
	c.id = t.isID(c)
}

// unbind takes the choice back, for a survey.
func (t *catalog) unbind() {
	t.chosen = false
	for _, c := range t.columns {
		c.indexed, c.stored, c.id = false, false, false
	}
}

// checkNamed returns an error if a column that was asked for is not among these.
func (t *catalog) checkNamed(columns []*column) error {
	for _, name := range t.named() {
		if !slices.ContainsFunc(columns, func(c *column) bool { return c.is(name) }) {
			return fmt.Errorf("there is no column %q; the columns are %s", name, List(names(columns)))
		}
	}
	return nil
}

func (t *catalog) hasText() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.holdsText && !t.isID(c) })
}

// checkText returns an error if there is nothing to index.
func (t *catalog) checkText() error {
	if len(t.opts.Text) > 0 || t.hasText() {
		return nil
	}
	return fmt.Errorf("no column holds text to index; choose with --column among %s", List(names(t.columns)))
}

func (t *catalog) unused() []string {
	return names(slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.wanted() || c.nested }))
}

func names(columns []*column) []string {
	var names []string
	seen := map[string]bool{}
	for _, c := range columns {
		if !seen[c.name] {
			seen[c.name] = true
			names = append(names, c.name)
		}
	}
	return names
}

// List quotes names for a message, and cuts short what is very long.
func List(names []string) string {
	const most = 40
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}
