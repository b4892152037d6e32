package source

import (
	"strings"
	"time"
)

// ParseTime reads a time with its zone. Besides RFC 3339 it takes what date, Python and
// databases print: a space for the T, and an offset such as +0100 or +01.
func ParseTime(text string) (at time.Time, ok bool) {
	for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
		if at, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1)); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
