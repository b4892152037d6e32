package facts

import (
	"strings"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// Text that is typed or forwarded may answer a prompt, so what stands in a program's
// place may be a password. It is named only if Regent or a policy knows the name.

const (
	unnamedProgram  = "(unknown program)"
	unnamedVariable = "(a variable)"
)

func (t shellText) isTyped() bool { return t.form == toolspec.Terminal || t.form == toolspec.Keys }

func (a *analysis) mayBeSecret(c *sharedCommand) bool {
	return (a.isTyped() || c.Forwarded) && !programs.Known(c.name) && !bash.Knows(c.name)
}

// variableName hides an assignment that stands alone, as a password with an = in it does.
func (a *analysis) variableName(v bash.Variable) string {
	if (a.isTyped() || v.Forwarded) && v.Command < 0 && !programs.HarmlessVariable(v.Name) && !a.declares(v.Name) {
		return unnamedVariable
	}
	return clip(v.Name)
}

// declares reports whether a builtin such as export is given the assignment.
func (a *analysis) declares(name string) bool {
	for i := range a.commands {
		for _, arg := range a.commands[i].Args {
			if !a.commands[i].unnamed && strings.HasPrefix(arg.Head(), name+"=") {
				return true
			}
		}
	}
	return false
}

// reveal lets the programs be named that a policy's patterns or presets are for.
func (a *analysis) reveal(needs compiler.Needs) {
	for i := range a.commands {
		if c := &a.commands[i]; c.unnamed && needs.Names(c.name) {
			c.unnamed = false
		}
	}
}

// ProgramNames is [Facts.CommandNames] without the subcommands, and with the guesses.
func (f *Facts) ProgramNames() (names []string) {
	eachCommand(f.logged, func(c *sharedCommand) {
		if names = append(names, c.name); c.unnamed {
			names[len(names)-1] = unnamedProgram
		}
	})
	return names
}
