package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/options"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// maxReadings bounds the guesses at where a command's subcommand stands.
const maxReadings = 8

// Reading is one way to understand a command's arguments. Its numbers are
// indexes of those.
type Reading struct {
	// Parsed has the global options and those of the subcommand. The subcommand
	// is the first of its Operands.
	options.Parsed
	// Subcommand has its usual name if it was given by an alias. It is empty if
	// there is none, or if Open says that it cannot be known.
	Subcommand string
	Open       bool

	args []word.Word
	// global describes the program, and own its subcommand if it has one.
	global, own *program
	// globals counts the Options that stand before the subcommand.
	globals int
}

// Read sorts the arguments of the program with the given [Name]. The first
// reading is the likeliest. There are others if an option that the tables lack
// may have taken the subcommand's word as its value, or if the subcommand has a
// shorter name.
func Read(name string, args []word.Word) []Reading {
	p := lookup(name)
	if p.subcommands == nil {
		return []Reading{{Parsed: p.parse(args), args: args, global: p, own: p}}
	}
	var readings []Reading
	head := Reading{Parsed: options.Parsed{Dashes: -1}, args: args, global: p, own: p}
	for start := 0; ; {
		at := head.readGlobals(start)
		if at == len(args) {
			return append(readings, head)
		}
		readings = append(readings, head.dispatch(at)...)
		if !head.MayBeValue(at) && !args[at].Splits {
			return readings
		}
		if len(readings) >= maxReadings {
			last := head.withSubcommand(at, "")
			last.Open = true
			return append(readings, last)
		}
		start = at + 1
	}
}

// readGlobals adds the options from start on, and returns where they end.
func (r *Reading) readGlobals(start int) int {
	parsed := r.global.table.Parse(r.args[start:])
	end := len(r.args)
	if len(parsed.Operands) > 0 {
		end = start + parsed.Operands[0]
	}
	parsed.Operands, parsed.Dashes = nil, -1
	r.add(parsed, start)
	r.globals = len(r.Options)
	return end
}

// dispatch returns the readings in which the subcommand stands at the index.
func (r *Reading) dispatch(at int) []Reading {
	name, known := r.args[at].Value()
	if !known {
		reading := r.withSubcommand(at, "")
		reading.Open = r.args[at].Splits || !slices.ContainsFunc(r.args[at].Parts, isPath)
		return []Reading{reading}
	}
	readings := []Reading{r.withSubcommand(at, name)}
	if at+1 < len(r.args) && r.global.spec.subcommands != nil {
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
	r.Subcommand = name
	if build := r.global.subcommands[name]; build != nil && name != "" {
		r.own = build()
		r.Subcommand = r.own.name
	} else {
		r.own = r.global.subcommands[""]()
	}
	r.Operands = append(make([]int, 0, len(r.args)-at), at)
	r.Options, r.Unsure = slices.Clip(r.Options), slices.Clip(r.Unsure)
	r.add(r.own.parse(r.args[at+1:]), at+1)
	return r
}

// add takes in the parse of the arguments from offset on.
func (r *Reading) add(parsed options.Parsed, offset int) {
	for _, option := range parsed.Options {
		option.Index += offset
		option.End += offset
		r.Options = append(r.Options, option)
	}
	for _, i := range parsed.Operands {
		r.Operands = append(r.Operands, i+offset)
	}
	for _, i := range parsed.Unsure {
		r.Unsure = append(r.Unsure, i+offset)
	}
	if parsed.Dashes >= 0 {
		r.Dashes = parsed.Dashes + offset
	}
}

// MayBeValue reports whether the word at an index follows an option that the
// tables lack, and so may be its value.
func (r *Reading) MayBeValue(index int) bool {
	option, found := r.OptionBefore(index)
	return found && !option.Known && !option.HasValue
}

// OptionBefore returns the option that ends just before an index.
func (r *Reading) OptionBefore(index int) (options.Option, bool) {
	next, _ := slices.BinarySearchFunc(r.Options, index, func(o options.Option, i int) int { return o.Index - i })
	if next == 0 || r.Options[next-1].End != index {
		return options.Option{}, false
	}
	return r.Options[next-1], true
}

// Listed reports whether the tables know the program. If not, its first operand
// is only guessed to be a subcommand.
func (r *Reading) Listed() bool { return r.global != unlisted }

// Dispatches reports whether the first operand is, or may be, a subcommand.
func (r *Reading) Dispatches() bool { return r.global.subcommands != nil }

// Expand returns the options that an option is short for, or else itself.
func (r *Reading) Expand(option options.Option) []options.Option {
	long, short := r.own.shorthands[option.Name]
	if !short || r.isGlobal(option) {
		return []options.Option{option}
	}
	var words []word.Word
	for name := range strings.FieldsSeq(long) {
		words = append(words, word.Of(name))
	}
	return r.own.table.Parse(words).Options
}

// Flags returns every spelling of every option, once.
func (r *Reading) Flags() []string { return r.flags(r.Options) }

// OwnFlags is [Reading.Flags] without the options before the subcommand.
func (r *Reading) OwnFlags() []string { return r.flags(r.Options[r.globals:]) }

func (r *Reading) flags(given []options.Option) []string {
	var flags []string
	for _, option := range given {
		flags = append(flags, Spellings(option)...)
		if r.own.shorthands[option.Name] != "" && !r.isGlobal(option) {
			for _, part := range r.Expand(option) {
				flags = append(flags, part.Spellings...)
			}
		}
	}
	slices.Sort(flags)
	return slices.DeleteFunc(slices.Compact(flags), func(flag string) bool { return flag == "-#" })
}

func (r *Reading) isGlobal(option options.Option) bool {
	return r.globals > 0 && option.Index <= r.Options[r.globals-1].Index
}

// Spellings returns the ways to write an option.
func Spellings(option options.Option) []string {
	if option.Spellings == nil {
		return []string{option.Name}
	}
	return option.Spellings
}

func (p *program) parse(args []word.Word) options.Parsed {
	if p.dashless && len(args) > 0 {
		if letters, known := args[0].Value(); known && letters != "" && letters[0] != '-' {
			return p.parseDashless(letters, args)
		}
	}
	parsed := p.table.Parse(args)
	if !p.endless || parsed.Dashes < 0 {
		return parsed
	}
	args = slices.Clone(args)
	for i := range args {
		if text, _ := args[i].Value(); text == "--" {
			args[i] = word.Of("-P")
		}
	}
	return p.table.Parse(args)
}

// parseDashless reads tar's old style, in which the values of the first word's
// letters follow it in order.
func (p *program) parseDashless(letters string, args []word.Word) options.Parsed {
	r := Reading{Parsed: options.Parsed{Dashes: -1}}
	next := 1
	for _, letter := range letters {
		words := []word.Word{word.Of("-" + string(letter))}
		if p.table.TakesValue("-"+string(letter)) && next < len(args) {
			words = append(words, args[next])
			if args[next].Splits {
				r.Unsure = append(r.Unsure, next)
			}
			next++
		}
		r.Options = append(r.Options, p.table.Parse(words).Options...)
	}
	r.add(p.table.Parse(args[next:]), next)
	return r.Parsed
}
