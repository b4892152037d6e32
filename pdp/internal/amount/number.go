package amount

import (
	"encoding/json"
	"math/big"
	"strings"
)

// WellFormed reports whether text is exactly one JSON number, of any size.
func WellFormed(text string) bool {
	return strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text))
}

// IsNumber reports whether text spells a JSON number that passes [CheckSize].
func IsNumber(text string) bool { return WellFormed(text) && CheckSize(text) == nil }

// Canonical returns the one plain decimal spelling of a JSON number that passes
// [CheckSize]: 5.0 and 0.5e1 both give 5.
func Canonical(number string) string {
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return number
	}
	places, _ := exact.FloatPrec()
	return exact.FloatString(places)
}
