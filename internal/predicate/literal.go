package predicate

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// A literal is a value as it was written, so that no digit is lost before its type is known.
type literal struct {
	form    form
	text    string
	integer int64 // in place of the text, for formInteger
}

type form uint8

const (
	formNull form = iota
	formBoolean
	formInteger
	formNumber
	formString
	formTime
	formOther // a Go value of no SQL type
)

// A Number is a decimal number in full, such as "19.99".
type Number string

// literalOf goes by a value's kind, so that named types serve too.
func literalOf(value any) literal {
	switch v := value.(type) {
	case nil:
		return literal{form: formNull, text: "NULL"}
	case int:
		return literal{form: formInteger, integer: int64(v)}
	case Number:
		return numeral(string(v))
	case time.Time:
		return literal{form: formTime, text: v.UTC().Format("2006-01-02 15:04:05.999999999")}
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return literal{form: formString, text: v.String()}
	case v.Kind() == reflect.Bool:
		return literal{form: formBoolean, text: strings.ToUpper(strconv.FormatBool(v.Bool()))}
	case v.CanInt():
		return literal{form: formInteger, integer: v.Int()}
	case v.CanUint():
		return numeral(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat() && v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) <= 1<<63: // its shortest spelling may be another integer
		return numeral(strconv.FormatFloat(v.Float(), 'f', 0, 64))
	case v.CanFloat():
		return numeral(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	}
	return literal{form: formOther, text: "<" + reflect.TypeOf(value).String() + ">"}
}

// numeral quotes what SQL has no number for, such as NaN.
func numeral(s string) literal {
	if s == "" || numberLength(s) < len(s) {
		return literal{form: formString, text: s}
	}
	return literal{form: formNumber, text: s}
}

// size is the length of the shortest spelling, or for an integer a little more.
func (l *literal) size() int {
	switch l.form {
	case formInteger:
		return bits.Len64(uint64(l.integer^l.integer>>63))/3 + 2
	case formString, formTime:
		return len(l.text) + 2
	}
	return len(l.text)
}

func (l literal) String() string {
	switch l.form {
	case formInteger:
		return strconv.FormatInt(l.integer, 10)
	case formString:
		return quote(l.text, "'")
	case formTime:
		return "TIMESTAMP " + quote(l.text, "'")
	}
	return l.text
}

// Value converts a Go value, of the sorts that a scalar.Predicate takes, to the type.
func (t *Type) Value(value any) (Value, error) {
	if n, ok := value.(int); ok && t.holds(int64(n)) { // a writer calls this for every row
		return Int(int64(n)), nil
	}
	l := literalOf(value)
	return t.valueOf(&l)
}

// holds reports whether this is an integer type, and wide enough for n.
func (t *Type) holds(n int64) bool {
	return t.Class == ClassInteger && n^n>>63 <= math.MaxInt64>>(64-8*t.Size)
}

func (t *Type) valueOf(l *literal) (v Value, err error) {
	text := l.text
	switch {
	case l.form == formNull:
		return Value{}, nil
	case l.form == formInteger && t.holds(l.integer):
		return Int(l.integer), nil
	case l.form == formInteger:
		text = l.String()
	}
	if err = t.admits(l); err == nil {
		v, err = t.parse(text)
	}
	if err != nil {
		return Value{}, fmt.Errorf("%.80s does not fit the type %s: %w", l.String(), t.name, err)
	}
	return v, nil
}

// admits returns an error unless a literal has a form that values of the type are written in.
func (t *Type) admits(l *literal) error {
	switch number := l.form == formNumber || l.form == formInteger; t.Class {
	case ClassOpaque:
		return errors.New("only IS NULL applies to it")
	case ClassBoolean:
		if l.form != formBoolean {
			return errNotBoolean
		}
	case ClassInteger, ClassDecimal, ClassFloat:
		named := t.Class == ClassFloat && l.form == formString && numberLength(l.text) == 0 // NaN or an infinity
		if !number && !named {
			return errors.New("write a number, with no quotes")
		}
	case ClassText:
		if l.form != formString {
			return errors.New("write a string in single quotes")
		}
	case ClassDate, ClassTimestamp:
		if l.form != formString && l.form != formTime {
			return errors.New("write a date in single quotes, as in '2024-02-29'")
		}
	}
	return nil
}
