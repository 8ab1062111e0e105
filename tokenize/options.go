package tokenize

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/analysis"
)

// Version numbers the analysis. It changes whenever the same options and text give other tokens.
const Version = 1

const (
	maxFields         = 1024
	defaultFieldName  = "text"
	defaultRowIDField = "row_id"
	defaultK1         = 1.2
	defaultB          = 0.75
	maxK1             = 1000 // far above any useful value, and no score overflows
)

// Options are the options of one index. They must not be changed once parsed.
type Options struct {
	Fields  []Field // in the order given
	Unnamed bool    // there is one field, which was given no name: any column name means it
	K1, B   float32 // BM25's parameters

	rowIDField string
}

// Field is an indexed field.
type Field struct {
	Name     string
	Analyzer *Analyzer
}

// ParseOptions checks options and fills in the defaults. It refuses an unknown key, and names the
// nearest known one.
func ParseOptions(options map[string]string) (*Options, error) {
	index, byField, err := groupOptions(options)
	if err != nil {
		return nil, err
	}
	o := new(Options)
	if o.K1, err = parseParameter(index, keyK1, defaultK1, maxK1); err != nil {
		return nil, err
	}
	if o.B, err = parseParameter(index, keyB, defaultB, 1); err != nil {
		return nil, err
	}
	if err := o.nameFields(index); err != nil {
		return nil, err
	}
	var common *analysis.Analyzer // fields with no options of their own share it, and its dictionary
	for i := range o.Fields {
		f := &o.Fields[i]
		own, analyzer := byField[f.Name], common
		delete(byField, f.Name)
		if own != nil {
			if analyzer, err = analysis.New(index, own); err != nil {
				return nil, fmt.Errorf("field %q: %w", f.Name, err)
			}
		} else if common == nil {
			if common, err = analysis.New(index, nil); err != nil {
				return nil, err
			}
			analyzer = common
		}
		f.Analyzer = (*Analyzer)(analyzer)
	}
	if len(byField) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(byField)))
		return nil, fmt.Errorf("option %s%s: %w", fieldPrefix, name, o.noSuchField(name))
	}
	return o, nil
}

func parseParameter(given values, key string, fallback, limit float32) (float32, error) {
	text, ok := given[key]
	if !ok {
		return fallback, nil
	}
	x, err := strconv.ParseFloat(text, 32)
	if inRange := x >= 0 && x <= float64(limit); err != nil || !inRange {
		return 0, fmt.Errorf("option %s: %q is not a number from 0 to %g", key, text, limit)
	}
	return float32(x), nil
}

func (o *Options) nameFields(given values) error {
	var names []string
	if list, ok := given[keyTextFields]; ok {
		names = analysis.SplitList(list, fieldSeparators)
	} else if name, ok := given[keyTextField]; !ok {
		names, o.Unnamed = []string{defaultFieldName}, true
	} else if name != "" {
		names = []string{name}
	}
	if len(names) == 0 {
		return errors.New("option text-fields: no field is named")
	}
	o.rowIDField = defaultRowIDField
	if name, ok := given[keyRowIDField]; ok {
		if o.rowIDField = name; name == "" {
			return errors.New("option row-id-field: the name is empty")
		}
	}
	for _, name := range names {
		switch {
		case name == o.rowIDField:
			return fmt.Errorf("option text-fields: %q is the name of the row id; set row-id-field to another", name)
		case o.find(name) >= 0:
		case len(o.Fields) == maxFields:
			return fmt.Errorf("option text-fields: more than %d fields", maxFields)
		default:
			o.Fields = append(o.Fields, Field{Name: name})
		}
	}
	return nil
}

// Field returns the index in Fields of the field that a column name means.
func (o *Options) Field(column string) (int, error) {
	if o.Unnamed {
		return 0, nil
	}
	if i := o.find(strings.TrimSpace(column)); i >= 0 {
		return i, nil
	}
	return 0, o.noSuchField(column)
}

func (o *Options) find(name string) int {
	return slices.IndexFunc(o.Fields, func(f Field) bool { return f.Name == name })
}

func (o *Options) names() []string {
	names := make([]string, len(o.Fields))
	for i, f := range o.Fields {
		names[i] = f.Name
	}
	return names
}

func (o *Options) noSuchField(name string) error {
	return fmt.Errorf("the index has no field %q: its fields are %q", name, o.names())
}

// Map returns the options in canonical form, for ParseOptions to read back: no prefix, no default
// value, and no option that has no effect. Options that mean the same give the same map.
func (o *Options) Map() map[string]string {
	byField := make([]values, len(o.Fields))
	formatted := map[*Analyzer]values{}
	for i, f := range o.Fields {
		if formatted[f.Analyzer] == nil {
			formatted[f.Analyzer] = f.Analyzer.rules().Options()
		}
		byField[i] = formatted[f.Analyzer]
	}
	common := maps.Clone(byField[0])
	for _, own := range byField[1:] {
		maps.DeleteFunc(common, func(key, value string) bool { return own[key] != value })
	}
	options := maps.Clone(common)
	for i, own := range byField {
		for key, value := range own {
			if _, shared := common[key]; !shared {
				options[fieldPrefix+o.Fields[i].Name+"."+key] = value
			}
		}
	}

	if first := o.Fields[0].Name; strings.ContainsAny(first, fieldSeparators) {
		options[keyTextField] = first
	} else if !o.Unnamed {
		options[keyTextFields] = strings.Join(o.names(), ",")
	}
	if o.find(defaultRowIDField) >= 0 {
		options[keyRowIDField] = o.rowIDField
	}
	if o.K1 != defaultK1 {
		options[keyK1] = fmt.Sprint(o.K1)
	}
	if o.B != defaultB {
		options[keyB] = fmt.Sprint(o.B)
	}
	return options
}
