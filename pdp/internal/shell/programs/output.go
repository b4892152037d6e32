package programs

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Outlet is where a program puts what it reads or is given.
type Outlet string

// The outlets. The zero value is a program that only uses what it reads.
const (
	Output  Outlet = "output"
	Network Outlet = "network"
)

// masks has the catalogue's compiled expressions, by their text.
var masks sync.Map

// Outlet returns where the command puts the content of its files and its input.
func (r *Reading) Outlet() Outlet {
	if r.Has(cmp.Or(r.own.Quiet, r.global.Quiet)) {
		return ""
	}
	if text := cmp.Or(r.own.Masks, r.global.Masks); text != "" {
		mask, compiled := masks.Load(text)
		if !compiled {
			mask, _ = masks.LoadOrStore(text, regexp.MustCompile(text))
		}
		if mask.(*regexp.Regexp).MatchString(word.Join(r.args, " ").String()) {
			return ""
		}
	}
	return Outlet(cmp.Or(r.own.Passes, r.global.Passes))
}

// Searches reports whether the program looks into files, even if it is told to print
// only which of them match.
func (r *Reading) Searches() bool { return Outlet(r.own.Passes) == Output && r.own.Quiet != "" }

// Echoed returns the words that the command itself puts out, as echo does.
func (r *Reading) Echoed() []word.Word { return r.pick(r.own.Echoes) }
