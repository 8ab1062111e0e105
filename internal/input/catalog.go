package input

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/internal/console"
)

const (
	maxTextColumns = 1024 // an archive's limit
	// maxColumns is the most that a CSV file may have. JSON may use its keys as data:
	// past this many, names are worked out afresh each time, so that memory stays bounded.
	maxColumns   = 1 << 16
	maxNameBytes = 4 << 10
)

// A column is a name as some file spells it, and what is wanted of it.
type column struct {
	name      name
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
	distinct bool
	last     *column
	lastRow  int64
}

// is reports whether n means this column.
func (c *column) is(n name) bool {
	return n.key == c.name.key && (!c.family.distinct || n.text == c.name.text)
}

// A catalog is the columns met so far, and the choice among them.
type catalog struct {
	asked struct{ text, store, id, all []name } // by the options

	columns    []*column // in the order met
	bySpelling map[string]*column
	families   map[string]*family
	row        int64 // counts rows and headers, to tell which names stand together

	chosen       bool
	text, stored []name
}

func newCatalog(opts Options) catalog {
	t := catalog{bySpelling: map[string]*column{}, families: map[string]*family{}}
	t.asked.text, t.asked.store = newNames(opts.Text...), newNames(opts.Store...)
	if opts.ID != "" {
		t.asked.id = newNames(opts.ID)
	}
	t.asked.all = slices.Concat(t.asked.text, t.asked.store, t.asked.id)
	return t
}

// lookup returns the column that the current row or header spells so.
func (t *catalog) lookup(spelling []byte) (*column, error) {
	c := t.bySpelling[string(spelling)]
	if c == nil {
		if len(spelling) > maxNameBytes {
			return nil, fmt.Errorf("the name of a column, %.40q…, is longer than the limit of %d bytes", spelling, maxNameBytes)
		}
		c = t.add(string(spelling))
	}
	if f := c.family; !t.chosen {
		f.distinct = f.distinct || f.last != nil && f.lastRow == t.row && f.last.name != c.name
		f.last, f.lastRow = c, t.row
	}
	return c, nil
}

func (t *catalog) add(spelling string) *column {
	c := &column{name: newName(spelling)}
	if c.family = t.families[c.name.key]; c.family == nil {
		c.family = new(family)
	}
	if t.chosen {
		t.bind(c)
	}
	if len(t.columns) < maxColumns || slices.ContainsFunc(t.asked.all, c.is) {
		t.columns = append(t.columns, c)
		t.bySpelling[spelling], t.families[c.name.key] = c, c.family
	}
	return c
}

func (t *catalog) isID(c *column) bool { return slices.ContainsFunc(t.asked.id, c.is) }

// choose settles the fields, once the survey is over.
func (t *catalog) choose() error {
	t.text, t.stored = nil, nil
	for _, name := range t.asked.text {
		t.text = t.appendField(t.text, name)
	}
	for _, c := range t.columns {
		if len(t.asked.text) > 0 || !c.holdsText || t.isID(c) || slices.ContainsFunc(t.text, c.is) {
			continue
		}
		if t.text = append(t.text, c.name); len(t.text) > maxTextColumns {
			return fmt.Errorf("more than the limit of %d columns hold text: name those to index with --column, among %s",
				maxTextColumns, console.List(texts(t.text)))
		}
	}
	for _, name := range t.asked.store {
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
func (t *catalog) appendField(fields []name, n name) []name {
	if f := t.families[n.key]; f == nil || !f.distinct {
		for _, known := range slices.Concat(t.text, fields) {
			if known.key == n.key {
				n = known
			}
		}
	}
	if slices.Contains(fields, n) {
		return fields
	}
	return append(fields, n)
}

func (t *catalog) bind(c *column) {
	if i := slices.IndexFunc(t.stored, c.is); i >= 0 {
		c.field, c.stored = t.stored[i].text, true
	}
	if i := slices.IndexFunc(t.text, c.is); i >= 0 {
		c.field, c.indexed = t.text[i].text, true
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
	for _, name := range t.asked.all {
		if !slices.ContainsFunc(columns, func(c *column) bool { return c.is(name) }) {
			return fmt.Errorf("there is no column %q; the columns are %s", name.text, console.List(names(columns)))
		}
	}
	return nil
}

func (t *catalog) hasText() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.holdsText && !t.isID(c) })
}

// checkText returns an error if there is nothing to index.
func (t *catalog) checkText() error {
	if len(t.asked.text) > 0 || t.hasText() {
		return nil
	}
	return fmt.Errorf("no column holds text to index; choose with --column among %s", console.List(names(t.columns)))
}

func (t *catalog) unused() []string {
	return names(slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.wanted() || c.nested }))
}

func names(columns []*column) []string {
	var names []string
	seen := map[string]bool{}
	for _, c := range columns {
		if !seen[c.name.text] {
			seen[c.name.text] = true
			names = append(names, c.name.text)
		}
	}
	return names
}
