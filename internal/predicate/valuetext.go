package predicate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	errNotBoolean = errors.New("write TRUE or FALSE")
	errNotNumber  = errors.New("it is not a number")
	errOutOfRange = errors.New("it is out of range")
	errTooFine    = errors.New("it has more digits after the point than the type keeps")
)

// Parse reads a value as SQL or ISO 8601 writes it, without quotes. It rounds only floats:
// any other value that the type cannot hold exactly is an error.
func (t *Type) Parse(s string) (Value, error) {
	v, err := t.parse(s)
	if err != nil {
		return Value{}, fmt.Errorf("%.80q does not fit the type %s: %w", s, t.name, err)
	}
	return v, nil
}

func (t *Type) parse(s string) (Value, error) {
	switch t.Class {
	case ClassBoolean:
		if strings.EqualFold(s, "true") {
			return Int(1), nil
		} else if !strings.EqualFold(s, "false") {
			return Value{}, errNotBoolean
		}
	case ClassInteger:
		if n, err := strconv.ParseInt(s, 10, 8*t.Size); err == nil {
			return Int(n), nil
		}
		digits, err := unscaled(s, 0, 19) // such as 1e6
		n, rangeErr := strconv.ParseInt(digits, 10, 8*t.Size)
		return Int(n), cmp.Or(err, numberError(rangeErr))
	case ClassFloat:
		x, err := strconv.ParseFloat(s, 8*t.Size)
		return Float(x), numberError(err)
	case ClassDecimal:
		digits, err := unscaled(s, t.scale, t.Precision)
		if err == nil && t.Size == 0 {
			n, _ := new(big.Int).SetString(digits, 10)
			return Wide(n), nil
		}
		n, _ := strconv.ParseInt(digits, 10, 64)
		return Int(n), err
	case ClassDate, ClassTimestamp:
		return t.parseTime(s)
	case ClassText:
		return Text(s), nil
	}
	return Int(0), nil
}

func numberError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errOutOfRange
	}
	return errNotNumber
}

// unscaled returns a number times 10^scale, which must be whole and have at most so many digits.
// It works on the text, so that a short one cannot ask for a huge number.
func unscaled(s string, scale, precision int) (string, error) {
	if s == "" || numberLength(s) < len(s) {
		return "", errNotNumber
	}
	mantissa, power, _ := strings.Cut(strings.ToLower(s), "e")
	exponent, _ := strconv.ParseInt(cmp.Or(power, "0"), 10, 32) // one that is too large comes out as the largest
	whole, fraction, _ := strings.Cut(strings.TrimLeft(mantissa, "+-"), ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	zeros := exponent + int64(scale+len(padded)-len(digits)-len(fraction))
	switch {
	case digits == "":
		return "0", nil
	case zeros < 0:
		return "", errTooFine
	case zeros > int64(precision-len(digits)):
		return "", errOutOfRange
	case s[0] == '-':
		digits = "-" + digits
	}
	return digits + strings.Repeat("0", int(zeros)), nil
}

func (t *Type) parseTime(s string) (Value, error) {
	const day = 24 * 60 * 60
	at, zoned, err := readTime(s)
	switch {
	case err != nil:
		return Value{}, err
	case zoned && !t.zoned:
		return Value{}, errors.New("it names a time zone, and the type has none")
	case t.Class == ClassDate && (at.Unix()%day != 0 || at.Nanosecond() != 0):
		return Value{}, errors.New("it has a time of day")
	case t.Class == ClassDate:
		return Int(at.Unix() / day), nil
	case at.Nanosecond()%int(math.Pow10(9-t.Precision)) != 0:
		return Value{}, errTooFine
	}
	return Instant(at.UnixMilli(), int64(at.Nanosecond()%1e6)), nil
}

// timeSyntax has the spellings that start with the year, since only those have one meaning.
var timeSyntax = regexp.MustCompile(`(?i)^\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)` +
	`(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:([.,]\d{1,9})0*)?)?\s*(Z|UTC|([+-]\d\d)(?::?(\d\d))?)?)?\s*$`)

// readTime takes a time that names no zone to be in UTC.
func readTime(s string) (at time.Time, zoned bool, err error) {
	// The cells of a table take the quick way. Package time would drop a tenth digit of a fraction.
	const finest = len("2006-01-02 15:04:05.999999999")
	layout := time.DateOnly
	if len(s) > len(layout) {
		layout = time.DateTime
		if s[len(time.DateOnly)] == 'T' {
			layout = "2006-01-02T15:04:05"
		}
	}
	if plain := strings.TrimSuffix(s, "Z"); len(plain) < finest || len(plain) == finest && plain[len(time.DateTime)] == '.' {
		if at, err := time.Parse(layout, plain); err == nil {
			return at, plain != s, nil
		}
	}

	p := timeSyntax.FindStringSubmatch(s)
	if p == nil {
		return at, false, errors.New("write the year first, as in '2024-02-29' or '2024-02-29 10:30:00.25'")
	}
	at, err = time.Parse(time.RFC3339, fmt.Sprintf("%s-%02s-%02sT%02s:%02s:%02s%s%s:%02s", p[1], p[2], p[3], p[4], p[5], p[6], p[7], cmp.Or(p[9], "+00"), p[10]))
	if err != nil {
		return at, false, errors.New("there is no such date or time")
	}
	return at, p[8] != "", nil
}
