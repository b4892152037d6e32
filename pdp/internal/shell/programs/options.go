package programs

import "strings"

// arity says whether an option takes a value.
type arity uint8

const (
	noValue arity = iota
	attachedValue
	oneValue
	twoValues
)

// arities has what may follow an option's spellings in the catalogue.
var arities = map[string]arity{"=?": attachedValue, "=": oneValue, "==": twoValues}

// optionSpec is what the catalogue says about one option.
type optionSpec struct {
	name      string
	spellings []string
	arity     arity
	// guessed is the spelling that was given, if it is not among spellings.
	guessed string
}

// number is the spelling that stands for a dash and digits.
const number = "-#"

// bySpelling reads an entry's options. A later option replaces an earlier one's spellings.
func bySpelling(options string) map[string]optionSpec {
	specs := map[string]optionSpec{}
	for field := range strings.FieldsSeq(options) {
		joined, _, _ := strings.Cut(field, "=")
		spellings := strings.Split(joined, "|")
		for _, spelling := range spellings {
			specs[spelling] = optionSpec{name: spellings[0], spellings: spellings, arity: arities[field[len(joined):]]}
		}
	}
	return specs
}

// values returns how many of the next words an option takes.
func (e *entry) values(spelling string) int {
	spec, _ := e.option(spelling)
	return max(0, int(spec.arity)-int(attachedValue))
}

// option finds a spelling. One that is not listed keeps its own name.
func (e *entry) option(spelling string) (spec optionSpec, known bool) {
	if spec, known = e.specs[spelling]; known {
		return spec, true
	}
	long := strings.HasPrefix(spelling, "--")
	switch {
	case long && listed(e.Style, "single-dash"):
		return e.option(spelling[1:])
	case long && !listed(e.Style, "exact"):
		return e.abbreviated(spelling)
	case strings.HasPrefix(spelling, "+"):
		spec, known = e.specs["-"+spelling[1:]]
	}
	return optionSpec{name: spelling, arity: spec.arity}, known
}

// abbreviated finds the only option that has a spelling beginning with prefix.
func (e *entry) abbreviated(prefix string) (optionSpec, bool) {
	found := optionSpec{name: prefix}
	var first string // Spellings of one name differ if some were replaced.
	for spelling, spec := range e.specs {
		switch {
		case !strings.HasPrefix(spelling, prefix):
		case first != "" && found.name != spec.name:
			return optionSpec{name: prefix}, false
		case first == "" || spelling < first:
			found, first = spec, spelling
		}
	}
	return found, first != ""
}
