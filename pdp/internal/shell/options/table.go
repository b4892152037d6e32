// Package options splits a command's words into options and operands, as the
// program would, from a short description of the options that it has.
package options

import "strings"

// Style says how a program departs from GNU's way of reading options, in which
// short options bundle, long ones may be abbreviated, and both may follow
// operands. Styles combine with |.
type Style uint8

// The styles.
const (
	// GNU is the zero value.
	GNU Style = 0
	// Leading options end at the first operand, as those of sudo do.
	Leading Style = 1 << iota
	// SingleDash options are whole words, as in go and find. They neither bundle
	// nor abbreviate, and --name is -name unless the table lists it.
	SingleDash
	// Exact long options cannot be abbreviated.
	Exact
	// Plus lets short options begin with + too, as a shell's do. Such an option
	// keeps its + and takes a value if the one with a dash does.
	Plus
)

// arity says whether an option takes a value.
type arity uint8

const (
	noValue arity = iota
	attachedValue
	oneValue
	twoValues
)

// entry is what a table knows about one spelling.
type entry struct {
	name      string
	spellings []string
	arity     arity
}

// number is the spelling that stands for a dash and digits.
const number = "-#"

// Table describes one program's options. It is safe for concurrent use.
type Table struct {
	style   Style
	entries map[string]entry
}

// New builds a table from spec, which lists options separated by white space.
// An option is its spellings joined by |, the canonical one first, and then:
//
//	-r|-R|--recursive   nothing, if it takes no value
//	-u|--user=          = if it takes one, attached or as the next word
//	-i|--in-place=?     =? if it may have one, but only attached
//	--arg==             == if it takes two words; the first is its value
//	-n|-#=              the spelling -# is a dash and digits, as in head -5
//
// A later option replaces an earlier one's spellings.
func New(style Style, spec string) *Table {
	t := &Table{style: style, entries: map[string]entry{}}
	for field := range strings.FieldsSeq(spec) {
		joined, arity := cutArity(field)
		spellings := strings.Split(joined, "|")
		for _, spelling := range spellings {
			t.entries[spelling] = entry{spellings[0], spellings, arity}
		}
	}
	return t
}

func cutArity(field string) (string, arity) {
	if rest, ok := strings.CutSuffix(field, "=?"); ok {
		return rest, attachedValue
	}
	if rest, ok := strings.CutSuffix(field, "=="); ok {
		return rest, twoValues
	}
	if rest, ok := strings.CutSuffix(field, "="); ok {
		return rest, oneValue
	}
	return field, noValue
}

// Canonical returns the name under which [Table.Parse] reports one option, and
// whether the table lists it.
func (t *Table) Canonical(spelling string) (name string, known bool) {
	e, known := t.lookup(spelling)
	return e.name, known
}

// TakesValue reports whether an option takes the next word as its value.
func (t *Table) TakesValue(spelling string) bool {
	e, _ := t.lookup(spelling)
	return e.arity >= oneValue
}

// lookup finds a spelling. One that is not listed keeps its own name.
func (t *Table) lookup(spelling string) (entry, bool) {
	if e, ok := t.entries[spelling]; ok {
		return e, true
	}
	long := strings.HasPrefix(spelling, "--")
	switch {
	case long && t.style&SingleDash != 0:
		return t.lookup(spelling[1:])
	case long && t.style&Exact == 0:
		return t.abbreviated(spelling)
	case strings.HasPrefix(spelling, "+"):
		e, ok := t.entries["-"+spelling[1:]]
		return entry{name: spelling, arity: e.arity}, ok
	}
	return entry{name: spelling}, false
}

// abbreviated finds the only option that has a spelling beginning with prefix.
func (t *Table) abbreviated(prefix string) (entry, bool) {
	var found entry
	var first string // Spellings of one name differ if some were replaced.
	for spelling, e := range t.entries {
		if !strings.HasPrefix(spelling, prefix) {
			continue
		}
		if found.name != "" && found.name != e.name {
			return entry{name: prefix}, false
		}
		if first == "" || spelling < first {
			found, first = e, spelling
		}
	}
	if found.name == "" {
		return entry{name: prefix}, false
	}
	return found, true
}
