// Package programs knows how common programs read their arguments: which words
// are flags, which flags run or write something, and which words name files.
//
// The knowledge is in the tables of the table_*.go files, one [spec] for each
// program or subcommand. A program that is in none is read as GNU's are.
package programs

import (
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/pdp/internal/shell/options"
)

// spec describes a program or a subcommand. Lists are separated by white space,
// and name an option by its canonical spelling.
type spec struct {
	// names lists the programs that are alike, or a subcommand and its aliases.
	// An alias of two words is written "container+rm".
	names string
	style options.Style
	// options is a spec for [options.New]. It must not give a value to an option
	// that takes none, or the next word would go unseen.
	options string
	// shorthands maps an option to the several that it stands for.
	shorthands map[string]string
	// dashless says that the first word is options even without a dash.
	dashless bool
	// endless says that options go on after --.
	endless bool
	// risky lists the options that run or write something.
	risky string
	// wrappers lists those of them that only run the command that follows.
	wrappers string
	// script reports whether the program's text, in the language of sed or awk,
	// runs or writes something.
	script func(text string) bool
	// uses says which words name files or queries. Without any, a program is
	// taken to read its operands.
	uses []use

	// dispatches says that the first operand is a subcommand, as having any
	// subcommands does. The options above are then the global ones.
	dispatches  bool
	subcommands []spec
	// harmless lists the global options that an allow pattern skips.
	harmless string
	// separate says that global options cannot follow the subcommand.
	separate bool
}

// program is a spec that is ready for use.
type program struct {
	*spec
	name  string
	table *options.Table
	risky []string
	// subcommands is nil unless the program dispatches. Under "" it has the
	// description of any that is not listed.
	subcommands map[string]func() *program
}

// programs builds each program's tables when it is first seen.
var programs = sync.OnceValue(func() map[string]func() *program {
	byName := map[string]func() *program{}
	for _, s := range allSpecs() {
		build := sync.OnceValue(func() *program { return newProgram(&s) })
		for name := range strings.FieldsSeq(s.names) {
			byName[name] = build
		}
	}
	return byName
})

func allSpecs() []spec {
	return slices.Concat(fileSpecs, textSpecs, systemSpecs, networkSpecs, gitSpecs, buildSpecs, cloudSpecs, databaseSpecs)
}

// unlisted describes a program that is in no table.
var unlisted = newProgram(&spec{dispatches: true})

// lookup finds a program by its base name in lower case. A family such as
// mkfs.ext4 or python3.12 is found by what precedes the dot.
func lookup(name string) *program {
	family, _, _ := strings.Cut(name, ".")
	for _, key := range [...]string{name, family + ".*"} {
		if build, listed := programs()[key]; listed {
			return build()
		}
	}
	return unlisted
}

func newProgram(s *spec) *program {
	p := &program{spec: s, risky: strings.Fields(s.risky)}
	if !s.dispatches && s.subcommands == nil {
		p.table = options.New(s.style, s.options)
		return p
	}
	p.table = options.New(s.style|options.Leading, s.options)
	p.subcommands = map[string]func() *program{"": sync.OnceValue(func() *program { return s.subcommand(spec{}) })}
	for _, sub := range s.subcommands {
		build := sync.OnceValue(func() *program { return s.subcommand(sub) })
		for name := range strings.FieldsSeq(sub.names) {
			p.subcommands[name] = build
		}
	}
	return p
}

// subcommand builds sub with what it inherits from s.
func (s *spec) subcommand(sub spec) *program {
	sub.style |= s.style &^ options.Plus
	if !s.separate {
		sub.options = s.options + " " + sub.options
		sub.risky = s.risky + " " + sub.risky
	}
	if sub.uses == nil {
		sub.uses = s.uses
	}
	p := newProgram(&sub)
	p.name, _, _ = strings.Cut(sub.names, " ")
	return p
}

// Name returns the name by which tables and deny rules know the program at a
// path: its base name in lower case, without Windows' .exe.
func Name(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexByte(path, '/')+1:]), ".exe")
}

// Installed returns the bare name of a program that is given by one, or by a
// path in one of the folders where every system keeps its programs.
func Installed(path string) (name string, installed bool) {
	slash := strings.LastIndexByte(path, '/') + 1
	return path[slash:], slash == 0 || listed("/bin/ /usr/bin/ /usr/local/bin/", path[:slash])
}

// listed reports whether a list separated by spaces holds name.
func listed(list, name string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}
