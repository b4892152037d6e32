package programs

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Option is one option of a command.
type Option struct {
	// Name is the canonical spelling, with its dashes.
	Name string
	// Spellings are all that the catalogue lists. They must not be changed.
	Spellings []string
	// Known is false for an option that the catalogue does not list. It is taken to
	// have no value but one after =.
	Known    bool
	Value    word.Word
	HasValue bool
	// isSwitch is set when the catalogue gives it no value.
	isSwitch bool
	// guessed names what decides whether it takes the next word, if that is not known:
	// its own spelling, or a value that may expand to nothing.
	guessed string
	// The option and its value are in the words from Index up to, but not
	// including, End. Bundled options share an Index.
	Index, End int
}

// Parsed is a command's words, sorted. Its numbers are indexes of those words.
type Parsed struct {
	Options []Option
	// Operands are the words that are neither options nor their values. Where
	// options only lead, they are all the words from the first such one.
	Operands []int
	// Unsure are the words that may hold further options once they are expanded,
	// such as "$x", -$x and a value that splits. One that does not begin with a
	// dash is among the Operands too.
	Unsure []int
	// Dashes is the -- that ended the options, or -1.
	Dashes int
	// wrong has the guessed options that are read the other way.
	wrong []string
}

// Last returns the value of the last option that is in a list of canonical
// names, which are separated by spaces.
func (p *Parsed) Last(list string) (value word.Word, found bool) {
	for _, option := range slices.Backward(p.Options) {
		if listed(list, option.Name) {
			return option.Value, true
		}
	}
	return value, false
}

// Has reports whether an option is in the list.
func (p *Parsed) Has(list string) bool {
	_, found := p.Last(list)
	return found
}

// given returns the values of the options that are in the list and have one.
func (p *Parsed) given(list string) (values []word.Word) {
	for _, option := range p.Options {
		if option.HasValue && listed(list, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

// surelyHas reports whether an option in the list is given and surely on. Ask this
// before trusting a flag that makes a command harmless, since programs let
// --help=false or a later --no-dry-run take it back.
func (p *Parsed) surelyHas(list string) bool {
	for name := range strings.FieldsSeq(list) {
		last := -1
		for i, option := range p.Options {
			if option.Name == name {
				last = i
			} else if last >= 0 && option.negates(&p.Options[last]) {
				last = -1
			}
		}
		if last >= 0 && (!p.Options[last].isSwitch || !p.Options[last].HasValue) && !p.mayBeTaken(last) {
			return true
		}
	}
	return false
}

// negates allows for an abbreviation, as in Git's --no-dry.
func (o Option) negates(other *Option) bool {
	rest, negative := strings.CutPrefix(o.Name, "--no-")
	return negative && slices.ContainsFunc(other.Spellings, func(spelling string) bool { return strings.HasPrefix(spelling, "--"+rest) })
}

// order says where options may stand.
type order bool

const (
	// leading options end at the first operand, as those of sudo do.
	leading  order = true
	anywhere order = false
)

// Leading sorts the arguments of a program whose options end at its first operand.
func Leading(name string, args []word.Word) Parsed { return lookup(name).parse(args, 0, leading) }

// parse sorts args, the words after the program's name, from start on.
func (e *entry) parse(args []word.Word, start int, o order) Parsed {
	return e.parseMore(Parsed{}, args, start, o)
}

// parseMore is parse, adding to what was found before start.
func (e *entry) parseMore(before Parsed, args []word.Word, start int, o order) Parsed {
	before.Options, before.Unsure, before.Dashes = slices.Clip(before.Options), slices.Clip(before.Unsure), -1
	p := parser{entry: e, args: args, next: start, out: before, leading: o == leading || listed(e.Style, "leading")}
	for more := true; more && p.next < len(args); {
		more = p.step()
	}
	for i := p.next; i < len(args); i++ {
		p.operand(i)
	}
	return p.out
}

type parser struct {
	*entry
	args    []word.Word
	leading bool
	// at is the word being read, and next the first that nothing has taken.
	at, next int
	out      Parsed
}

// step reads one word, and reports whether options may follow it.
func (p *parser) step() bool {
	p.at = p.next
	p.next++
	w := p.args[p.at]
	head := w.Head()
	whole := w.Is(head)
	switch {
	case whole && head == "--" && listed(p.Style, "endless"):
		p.long("-P", whole) // To find it is one more option, with the effect of its default.
	case whole && head == "--":
		p.out.Dashes = p.at
		return false
	case !p.beginsOption(head) || whole && len(head) == 1:
		p.operand(p.at)
		if w.MayHoldFlags() {
			p.unsure(p.at)
		}
		return !p.leading
	case whole && strings.Trim(head[1:], "0123456789") == "" && p.specs[number].name != "":
		p.attach(p.specs[number], true, 1)
	case strings.HasPrefix(head, "--") || listed(p.Style, "single-dash") || p.listsWhole(head) || p.lacksDash(head):
		p.long(head, whole)
	default:
		p.bundle(head, whole)
	}
	if p.mayAddOptions(w) {
		p.unsure(p.at)
	}
	return true
}

// mayAddOptions reports whether an option's value may expand to more options, or,
// where they only lead, to the command or subcommand that ends them.
func (p *parser) mayAddOptions(w word.Word) bool { return w.Splits && (p.leading || !w.IsPlain()) }

func (p *parser) beginsOption(head string) bool {
	return strings.HasPrefix(head, "-") || strings.HasPrefix(head, "+") && listed(p.Style, "plus")
}

// listsWhole reports whether what looks like a bundle is one option, as zip's -TT is.
func (p *parser) listsWhole(head string) bool {
	spelling, _, _ := strings.Cut(head, "=")
	return len(spelling) > len("-T") && p.specs[spelling].name != ""
}

// lacksDash reports whether what looks like a bundle is a long option to npm.
func (p *parser) lacksDash(head string) bool {
	if !listed(p.Style, "loose") {
		return false
	}
	spelling, _, _ := strings.Cut(head, "=")
	_, known := p.option("-" + spelling)
	return known && len(spelling) > len("-ab")
}

func (p *parser) operand(i int) {
	if p.out.Operands == nil {
		p.out.Operands = make([]int, 0, len(p.args)-i)
	}
	p.out.Operands = append(p.out.Operands, i)
}

func (p *parser) unsure(i int) {
	if !slices.Contains(p.out.Unsure[max(0, len(p.out.Unsure)-3):], i) {
		p.out.Unsure = append(p.out.Unsure, i)
	}
}

func (p *parser) long(head string, whole bool) {
	spelling, _, attached := strings.Cut(head, "=")
	if !attached && !whole {
		p.unsure(p.at)
		return
	}
	offset := len(spelling) + 1
	if !p.listsWhole(spelling) && p.lacksDash(spelling) {
		spelling = "-" + spelling
	}
	if attached {
		spec, known := p.option(spelling)
		p.attach(spec, known, offset)
	} else {
		p.detach(p.guess(spelling))
	}
}

// guess is [entry.option] for an option that may take the next word.
func (p *parser) guess(spelling string) (optionSpec, bool) {
	spec, known := p.option(spelling)
	if known && (slices.Contains(spec.spellings, spelling) || listed(p.Style, "single-dash") || spelling[0] == '+') {
		return spec, true
	}
	name, negative := strings.CutPrefix(spelling, "--no-")
	switch {
	case negative && !known && p.specs["--"+name].name != "":
		return spec, false
	case !slices.Contains(p.out.wrong, spelling):
		spec.guessed = spelling
		return spec, known
	case spec.arity >= oneValue:
		return optionSpec{name: spelling}, false
	}
	return optionSpec{name: spelling, arity: oneValue}, false
}

func (p *parser) bundle(head string, whole bool) {
	for i := 1; i < len(head); {
		_, size := utf8.DecodeRuneInString(head[i:])
		spelling := head[:1+size]
		if i > 1 {
			spelling = head[:1] + head[i:i+size]
		}
		i += size
		spec, known := p.guess(spelling)
		switch {
		case spec.arity != noValue && (i < len(head) || !whole):
			p.attach(spec, known, i)
			return
		case !known && strings.HasPrefix(head[i:], "="):
			p.attach(spec, known, i+1)
			return
		}
		p.detach(spec, known)
	}
	if !whole {
		p.unsure(p.at)
	}
}

func (p *parser) begin(spec optionSpec, known bool) Option {
	return Option{Name: spec.name, Spellings: spec.spellings, Known: known, isSwitch: spec.arity == noValue, Index: p.at}
}

// attach adds an option whose value is its own word from the byte offset on.
func (p *parser) attach(spec optionSpec, known bool, offset int) {
	option := p.begin(spec, known)
	option.Value, option.HasValue, option.End = p.args[p.at].From(offset), true, p.next
	p.out.Options = append(p.out.Options, option)
}

// detach adds an option that takes its values, if any, from the next words.
func (p *parser) detach(spec optionSpec, known bool) {
	option := p.begin(spec, known)
	option.guessed = spec.guessed
	if option.isSwitch && listed(p.Style, "loose") && p.next < len(p.args) && (p.args[p.next].Is("true") || p.args[p.next].Is("false")) {
		spec.arity = oneValue
	}
	for wanted := spec.arity; wanted >= oneValue && p.next < len(p.args); wanted-- {
		// A value that expands to nothing leaves the next word in its place.
		if value := p.args[p.next]; value.Splits && !p.mayAddOptions(value) && !value.Has(word.Literal) && p.next+1 < len(p.args) {
			if slices.Contains(p.out.wrong, value.String()) {
				p.next, wanted = p.next+1, wanted+1
				continue
			}
			option.guessed = value.String()
		}
		if !option.HasValue {
			option.Value, option.HasValue = p.args[p.next], true
		}
		if p.mayAddOptions(p.args[p.next]) {
			p.unsure(p.next)
		}
		p.next++
	}
	option.End = p.next
	p.out.Options = append(p.out.Options, option)
}
