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
	if r.Has(r.own.Quiet) {
		return ""
	}
	if r.own.Masks != "" {
		mask, compiled := masks.Load(r.own.Masks)
		if !compiled {
			mask, _ = masks.LoadOrStore(r.own.Masks, regexp.MustCompile(r.own.Masks))
		}
		if mask.(*regexp.Regexp).MatchString(word.Join(r.args, " ").String()) {
			return ""
		}
	}
	return Outlet(cmp.Or(r.own.Passes, r.global.Passes))
}

// Searches reports whether the program prints what it finds in files, or at least
// which of them hold it.
func (r *Reading) Searches() bool { return Outlet(r.own.Passes) == Output }

// Echoed returns the words that the command itself puts out, as echo does.
func (r *Reading) Echoed() []word.Word { return r.pick(r.own.Echoes) }
