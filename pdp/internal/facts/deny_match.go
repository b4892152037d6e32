package facts

import (
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// addReadings files a command as deny rules see it: under its program, under its
// program and subcommand, and as uncertain if an unknown word could change it.
func (b *builder) addReadings(c *command) {
	if !b.needs.Program("programs", c.name) && !b.needs.Program("uncertain", c.name) {
		return
	}
	readings := c.read()
	for i := range readings {
		reading := &readings[i]
		uncertainFlags := !c.Saved && slices.ContainsFunc(reading.Unsure, func(i int) bool {
			return c.Args[i].Splits && !isFound(c.Args[i]) || strings.HasPrefix(c.Args[i].String(), "-")
		})
		var fact *ast.Term
		file := func(kind, key string) {
			if !b.needs.Key(kind, key) {
				return
			}
			if fact == nil {
				fact = b.reading(c, reading, uncertainFlags)
			}
			b.file(kind, key, fact)
		}
		file("programs", c.name)
		if reading.Subcommand != "" {
			file("programs", c.name+" "+reading.Subcommand)
		}
		if uncertainFlags || reading.Uncertain && !c.Saved {
			file("uncertain", c.name)
		}
	}
}

func (b *builder) reading(c *command, reading *programs.Reading, uncertainFlags bool) *ast.Term {
	flags := reading.Flags()
	if reading.Dashes >= 0 && reading.Dashes < len(c.Args)-1 {
		flags = append(flags, "--")
	}
	var operands, values []*ast.Term
	needsArguments := b.needs.Key("arguments", c.name)
	if needsArguments {
		operands, values = b.arguments(c, reading)
	}
	// A word that splits where a global option stands may hold the subcommand.
	uncertainSubcommand := reading.Uncertain ||
		uncertainFlags && reading.Dispatches() && (len(reading.Operands) == 0 || slices.Min(reading.Unsure) < reading.Operands[0])
	return fields{
		{"id", c.id},
		{"block", b.block},
		{"shown", c.show()},
		{"subcommand", text(reading.Subcommand)},
		{"flags", texts(flags)},
		{"operands", when(needsArguments, array(operands))},
		{"values", when(values != nil, array(values))},
		{"inner_flags", when(len(c.Wrapped) > 0, texts(c.innerFlags()))},
		{"container", when(c.inContainer(), yes)},
		{"uncertain_flags", when(uncertainFlags, yes)},
		{"uncertain_subcommand", when(uncertainSubcommand, yes)},
	}.term()
}

// isFound reports whether a word is only the paths that find lists. To a deny
// rule these are no more flags than a glob's matches are, though a name with a
// space in it could yield one.
func isFound(w word.Word) bool {
	is := func(kind word.Kind) func(word.Part) bool {
		return func(part word.Part) bool { return part.Kind == kind }
	}
	return slices.ContainsFunc(w.Parts, is(word.Below)) && !slices.ContainsFunc(w.Parts, is(word.Unknown))
}

// arguments describes the operands and the options' values. Where the tables
// lack an option, the word with it may be either, and is both.
func (b *builder) arguments(c *command, reading *programs.Reading) (operands, values []*ast.Term) {
	options := reading.Options
	takeOptionsBefore := func(index int) {
		for ; len(options) > 0 && options[0].Index < index; options = options[1:] {
			if option := options[0]; option.HasValue {
				value := option.Value
				if c.wraps(option.End-1) && option.End-1 > option.Index {
					value = c.Args[option.End-1]
				}
				values = append(values, b.argument(c, value, programs.Spellings(option)))
				if !option.Known && (len(operands) > 0 || !reading.Dispatches() || len(reading.Operands) == 0) {
					operands = append(operands, values[len(values)-1])
				}
			}
		}
	}
	for _, i := range reading.Operands {
		takeOptionsBefore(i)
		operands = append(operands, b.argument(c, c.Args[i], nil))
		if reading.MayBeValue(i) {
			option, _ := reading.OptionBefore(i)
			values = append(values, b.argument(c, c.Args[i], programs.Spellings(option)))
		}
	}
	takeOptionsBefore(len(c.Args))
	return operands, values
}

// argument lists the names that a word goes by: its text, and each path that it
// may be. It is the value of an option if flags are given.
func (b *builder) argument(c *command, w word.Word, flags []string) *ast.Term {
	written := w.String()
	if !b.spend(pathCost + len(written)) {
		return ast.InternedEmptyObject
	}
	names := []string{written}
	var globs []string
	add := func(list *[]string, item string) {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	if text, known := w.Value(); known && text != "" {
		add(&names, path.Clean(text))
		// The value in a word such as dd's of=/dev//sda is a path too.
		if key, value, found := strings.Cut(text, "="); found && value != "" {
			add(&names, key+"="+path.Clean(value))
		}
	}
	add(&globs, place.WordGlob(w))
	for _, candidate := range b.candidates(c.Dirs, w) {
		add(&globs, candidate.Glob())
		for _, p := range withParentOfAll(candidate) {
			add(&names, p.String())
			add(&names, p.Full())
			if way, found := p.From(b.start); found {
				add(&names, strings.TrimPrefix(way, "./"))
			}
		}
	}
	terms := texts(names)
	return fields{{"text", terms.Value.(*ast.Array).Elem(0)}, {"names", terms}, {"globs", when(globs != nil, texts(globs))}, {"flags", when(flags != nil, texts(flags))}}.term()
}

// withParentOfAll adds the folder if p is all that is in it, as /etc/* is.
func withParentOfAll(p place.Place) []place.Place {
	if !p.Exact() {
		if folder, name := p.Parent(); name == "*" {
			return []place.Place{p, folder}
		}
	}
	return []place.Place{p}
}

// innerFlags returns the flags of the commands that c wraps.
func (c *command) innerFlags() (flags []string) {
	for _, wrapped := range c.Wrapped {
		if words := c.Args[wrapped.Start:wrapped.End]; len(words) > 1 {
			flags = append(flags, programs.Read(programs.Name(words[0].String()), words[1:])[0].Flags()...)
		}
	}
	return flags
}
