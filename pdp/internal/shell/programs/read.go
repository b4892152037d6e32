package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// maxReadings bounds the guesses at where a command's subcommand stands.
const maxReadings = 8

// Reading is one way to understand a command's arguments. Its numbers are
// indexes of those.
type Reading struct {
	// Parsed has the global options and those of the subcommand. The subcommand
	// is the first of its Operands.
	Parsed
	// Subcommand has its usual name if it was given by an alias. It is empty if
	// there is none, or if Uncertain says that it cannot be known.
	Subcommand string
	Uncertain  bool

	args []word.Word
	// global describes the program, and own its subcommand if it has one.
	global, own *entry
	// globals counts the Options that stand before the subcommand.
	globals int
}

// Read sorts the arguments of the program with the given [Name]. The first
// reading is the likeliest. There are others if an option that the catalogue lacks
// may have taken the subcommand's word as its value, or if the subcommand has a
// shorter name.
func Read(name string, args []word.Word) []Reading { return lookup(name).read(args, nil) }

func (e *entry) read(args []word.Word, wrong []string) []Reading {
	head := Reading{Parsed: Parsed{wrong: wrong}, args: args, global: e, own: e}
	if e.subcommands == nil {
		head.Parsed = e.parseOwn(head.Parsed, args, 0)
		return []Reading{head}
	}
	var readings []Reading
	for start := 0; ; {
		head.Parsed = e.parseMore(head.Parsed, args, start, leading)
		at := len(args) - len(head.Operands)
		head.Operands, head.Dashes, head.globals = nil, -1, len(head.Options)
		if at == len(args) {
			return append(readings, head)
		}
		readings = append(readings, head.dispatch(at)...)
		if !head.MayBeValue(at) && !args[at].Splits {
			return readings
		}
		if len(readings) >= maxReadings {
			last := head.withSubcommand(at, "")
			last.Uncertain = true
			return append(readings, last)
		}
		start = at + 1
	}
}

// dispatch returns the readings in which the subcommand stands at the index.
func (r *Reading) dispatch(at int) []Reading {
	name, known := r.args[at].Value()
	if !known {
		reading := r.withSubcommand(at, "")
		reading.Uncertain = r.args[at].Splits || !slices.ContainsFunc(r.args[at].Parts, isPath)
		return []Reading{reading}
	}
	readings := []Reading{r.withSubcommand(at, name)}
	if at+1 < len(r.args) && len(r.global.Subcommands) > 0 {
		second, _ := r.args[at+1].Value()
		if alias := name + "+" + second; r.global.subcommands[alias] != nil {
			readings = append(readings, r.withSubcommand(at+1, alias))
		}
	}
	return readings
}

// isPath reports whether a word with this part is a path, and so no subcommand.
func isPath(part word.Part) bool {
	if part.Kind == word.Literal {
		return strings.ContainsAny(part.Text, "/.")
	}
	return part.Kind == word.Home || part.Kind == word.Here || part.Kind == word.Below
}

func (r Reading) withSubcommand(at int, name string) Reading {
	r.own = r.global.subcommand(name)
	r.Subcommand = cmp.Or(r.own.name, name)
	r.Operands = append(make([]int, 0, len(r.args)-at), at)
	r.Parsed = r.own.parseOwn(r.Parsed, r.args, at+1)
	return r
}

// MayBeValue reports whether the word at an index follows an option that the
// catalogue lacks, and so may be its value.
func (r *Reading) MayBeValue(index int) bool {
	option, found := r.OptionBefore(index)
	return found && !option.Known && !option.HasValue
}

// OptionBefore returns the option that ends just before an index.
func (r *Reading) OptionBefore(index int) (Option, bool) {
	next, _ := slices.BinarySearchFunc(r.Options, index, func(o Option, i int) int { return o.Index - i })
	if next == 0 || r.Options[next-1].End != index {
		return Option{}, false
	}
	return r.Options[next-1], true
}

// Listed reports whether the catalogue has the program. If not, its first operand
// is only guessed to be a subcommand.
func (r *Reading) Listed() bool { return !r.global.unlisted }

// Dispatches reports whether the first operand is, or may be, a subcommand.
func (r *Reading) Dispatches() bool { return r.global.subcommands != nil }

// Expand returns the options that an option is short for, or else itself.
func (r *Reading) Expand(option Option) []Option {
	long := r.shorthand(option)
	if long == "" {
		return []Option{option}
	}
	return r.own.parse(word.Split(word.Of(long), " "), 0, anywhere).Options
}

// shorthand returns what an option stands for, alone or with its value.
func (r *Reading) shorthand(option Option) string {
	switch {
	case r.own.Shorthands == nil || r.isGlobal(option) && listed(r.global.Style, "separate"):
		return ""
	case option.HasValue:
		return r.own.Shorthands[option.Name+"="+option.Value.String()]
	}
	return r.own.Shorthands[option.Name]
}

// Flags returns every spelling of every option, once.
func (r *Reading) Flags() []string { return r.flags(r.Options) }

// OwnFlags is [Reading.Flags] without the options before the subcommand.
func (r *Reading) OwnFlags() []string { return r.flags(r.Options[r.globals:]) }

func (r *Reading) flags(given []Option) []string {
	var flags []string
	for _, option := range given {
		flags = append(flags, Spellings(option)...)
		if r.shorthand(option) != "" {
			for _, part := range r.Expand(option) {
				flags = append(flags, part.Spellings...)
			}
		}
	}
	slices.Sort(flags)
	return slices.DeleteFunc(slices.Compact(flags), func(flag string) bool { return flag == "-#" })
}

func (r *Reading) isGlobal(option Option) bool {
	return r.globals > 0 && option.Index <= r.Options[r.globals-1].Index
}

// Spellings returns the ways to write an option.
func Spellings(option Option) []string {
	if option.Spellings == nil {
		return []string{option.Name}
	}
	return option.Spellings
}

// parseOwn is parseMore for the words after a program or its subcommand. In
// tar's old style the first is letters, whose values follow it in order.
func (e *entry) parseOwn(parsed Parsed, args []word.Word, start int) Parsed {
	if start == len(args) || !listed(e.Style, "dashless") {
		return e.parseMore(parsed, args, start, anywhere)
	}
	letters, _ := args[start].Value()
	if letters == "" || letters[0] == '-' {
		return e.parseMore(parsed, args, start, anywhere)
	}
	start++
	for _, letter := range letters {
		words := []word.Word{word.Of("-" + string(letter))}
		if e.values("-"+string(letter)) > 0 && start < len(args) {
			if words = append(words, args[start]); args[start].Splits {
				parsed.Unsure = append(parsed.Unsure, start)
			}
			start++
		}
		parsed.Options = append(parsed.Options, e.parse(words, 0, anywhere).Options...)
	}
	return e.parseMore(parsed, args, start, anywhere)
}
