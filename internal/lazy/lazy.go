// Package lazy keeps work out of start-up, which a hook pays for on every call.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile], at the first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
