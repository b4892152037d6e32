package mcp

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxIDBytes bounds an id that a proxy must remember.
const MaxIDBytes = 1024

// maxExact is where doubles cease to tell whole numbers apart.
const maxExact = 1 << 53

// Key is an id in a form that is equal for any two which a server may confuse.
type Key struct {
	isText bool
	text   string
	number int64
}

// KeyOf returns the key of an id. JavaScript reads numbers as doubles, and the Go
// SDK then cuts them to an int64, so 1, 1.0 and 1.5 are one id, as are all that
// overflow. The Python SDK answers "1" as 1, so that is the same id too.
func KeyOf(id jsontext.Value) Key {
	switch id.Kind() {
	case '"':
		return keyOfText(text(id))
	case '0':
		number, _ := strconv.ParseFloat(string(id), 64) // infinite, if it is out of range
		if math.Abs(number) >= math.MaxInt64 {
			return Key{number: math.MinInt64}
		}
		return Key{number: int64(number)}
	}
	return Key{isText: true, number: -1} // null, which is no request's
}

// keyOfText leaves long numerals as text, or a client's timestamps would collide.
func keyOfText(id string) Key {
	if number, err := strconv.ParseFloat(strings.Map(asNumeral, id), 64); err == nil && math.Abs(number) < maxExact {
		return Key{number: int64(number)}
	}
	return Key{isText: true, text: id}
}

// asNumeral reads a character as Python's int does.
func asNumeral(r rune) rune {
	if r == '_' || unicode.IsSpace(r) {
		return -1
	}
	if !unicode.IsDigit(r) {
		return r
	}
	zero := r // every script's digits are in a row
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// Ambiguous reports whether a reply with this key may be to an id that has another:
// a long numeral, which the server has made a number.
func (k Key) Ambiguous() bool { return k.number >= maxExact || k.number <= -maxExact }

// IsText reports whether the id is a string that is not read as a small number.
func (k Key) IsText() bool { return k.isText }
