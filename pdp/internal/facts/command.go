package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// sharedCommand is a command that the analyser found. What follows from it is
// worked out when it is first needed, for all policies.
type sharedCommand struct {
	*bash.Command
	// name is the program's [programs.Name].
	name string
	// unnamed is set if name may be a secret.
	unnamed  bool
	readings []programs.Reading
	// reread is set once readings also has those in which a guess at an option was
	// wrong, and ambiguous if there are too many of them.
	reread, ambiguous bool
	shown             *ast.Term
}

// command is a command in one policy's facts.
type command struct {
	*sharedCommand
	id *ast.Term
	// touched has the files that it reads and writes, for following downloads.
	touched []touch
	// scratch is set for a client whose database is of no value.
	scratch bool
	// index is its place in its block.
	index int
	// seen says whether anyone sees its output, once that has been followed.
	seen, followed bool
}

// read sorts the command's own arguments. Those of a command that it wraps are
// all taken for operands.
func (c *sharedCommand) read() []programs.Reading {
	if c.readings != nil {
		return c.readings
	}
	args := c.Args
	if len(c.Wrapped) > 0 {
		args = slices.Clone(args)
	}
	for _, wrapped := range c.Wrapped {
		for i := wrapped.Start; i < wrapped.End; i++ {
			// A script may share its word with the wrapper's own option.
			if i > wrapped.Start || !strings.HasPrefix(args[i].String(), "-") {
				args[i] = masked(args[i])
			}
		}
	}
	c.readings = programs.Read(c.name, args)
	return c.readings
}

// readEveryWay makes [sharedCommand.read] return all readings, if a rule looks at them.
func (b *builder) readEveryWay(c *command) {
	if !b.needsUses && !b.needs.Kind("subjects") && !b.needs.Any("effects") && !b.needs.Program("programs", c.name) {
		return
	}
	if !c.reread {
		readings, complete := programs.Reread(c.read())
		c.readings, c.reread, c.ambiguous = readings, true, !complete
	}
	b.spend(wordCost * len(c.Args) * (len(c.readings) - 1))
	if c.ambiguous && !c.Saved {
		b.spend(maxWork / 16)
		b.addUnresolved(bash.Dynamic, "Too many options of "+c.title()+" may or may not take a value. Attach each value with =, as in --name=value.")
	}
}

// masked hides from a wrapper what could be a flag or a file of its own.
func masked(w word.Word) word.Word {
	if text, known := w.Value(); known && !strings.HasPrefix(text, "-") && !strings.Contains(text, "/") {
		return w
	}
	return word.Word{}
}

func (c *sharedCommand) wraps(index int) bool {
	return slices.ContainsFunc(c.Wrapped, func(r bash.Range) bool { return r.Start <= index && index < r.End })
}

const (
	maxShownFlags = 6
	maxShownBytes = 48
)

var subcommandName = lazy.Regexp(`^[a-z][a-zA-Z0-9-]{0,23}$`)

// show names the command in a reason: its program, subcommand and flags, but no
// word that could be a value.
func (c *sharedCommand) show() *ast.Term {
	if c.shown != nil {
		return c.shown
	}
	if c.unnamed {
		return text(unnamedProgram)
	}
	reading := &c.read()[0]
	program, subcommand, _ := strings.Cut(c.title(), " ")
	words := append(make([]string, 0, 2+maxShownFlags), program)
	unlistedAt, flags := -1, 0
	for _, option := range reading.Options {
		if subcommand != "" && option.Index > reading.Operands[0] {
			words, subcommand = append(words, subcommand), ""
		}
		name := clip(option.Name)
		if subcommand != "" && option.HasValue {
			name += " …" // Or the subcommand would look like its value.
		}
		// What follows an unlisted letter in its word may be its value.
		if option.Index != unlistedAt && flags < maxShownFlags && !slices.Contains(words, name) {
			words, flags = append(words, name), flags+1
		}
		if !option.Known {
			unlistedAt = option.Index
		}
	}
	if subcommand != "" {
		words = append(words, subcommand)
	}
	c.shown = text(strings.Join(words, " "))
	return c.shown
}

// title is the program and, where that cannot be a value, its subcommand.
func (c *sharedCommand) title() string {
	if c.unnamed {
		return unnamedProgram
	}
	if name, _, assigns := strings.Cut(c.name, "="); assigns {
		return clip(name) + "=…" // It was meant as an assignment.
	}
	reading := &c.read()[0]
	if reading.Listed() && subcommandName().MatchString(reading.Subcommand) && len(reading.Operands) > 0 && !reading.MayBeValue(reading.Operands[0]) {
		return clip(c.name) + " " + reading.Subcommand
	}
	return clip(c.name)
}

// clip shortens a name and keeps it on one line.
func clip(name string) string {
	end := strings.IndexFunc(name, func(r rune) bool { return r <= ' ' || r == '`' })
	if end < 0 && len(name) <= maxShownBytes {
		return name
	}
	if end < 0 || end > maxShownBytes {
		end = maxShownBytes
	}
	return name[:end] + "…"
}

// public returns the command's element of input.shell.commands.
func (b *builder) public(c *command) *ast.Term {
	reading := &c.read()[0]
	known := true
	args := make([]*ast.Term, len(c.Args))
	for i, arg := range c.Args {
		args[i] = text(arg.String())
		known = known && !slices.ContainsFunc(arg.Parts, func(part word.Part) bool { return part.Kind != word.Literal })
	}
	var operands []*ast.Term
	var paths []string
	for _, i := range reading.Operands {
		if c.wraps(i) {
			continue
		}
		operands = append(operands, args[i])
		if i == reading.Operands[0] && reading.Listed() && reading.Dispatches() {
			continue
		}
		for _, candidate := range b.candidates(c.Dirs, c.Args[i]) {
			paths = append(paths, candidate.String())
		}
	}
	return fields{
		{"program", text(c.name)},
		{"executable", text(c.Program.String())},
		{"args", ast.ArrayTerm(args...)},
		{"known", ast.InternedTerm(known)},
		{"subcommand", text(reading.Subcommand)},
		{"flags", texts(reading.Flags())},
		{"operands", ast.ArrayTerm(operands...)},
		{"paths", texts(paths)},
	}.term()
}
