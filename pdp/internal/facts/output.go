package facts

import (
	"slices"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// isSeen reports whether what a command puts out reaches the agent or another machine.
func (b *builder) isSeen(c *command) bool {
	if !c.followed {
		c.seen, c.followed = b.follow(c), true
	}
	return c.seen
}

func (b *builder) follow(c *command) bool {
	switch {
	case c.Output == bash.Shown || c.read()[0].Outlet() == programs.Network:
		return true
	case c.Output == bash.Piped:
		next := b.pipedTo(c)
		return next != nil && (next.read()[0].Outlet() != "" || next.name == "xargs") && b.isSeen(next)
	case c.Output == bash.Substituted:
		for i := c.index + 1; i < len(b.current) && b.spend(1+len(b.current[i].Args)); i++ {
			if later := &b.current[i]; b.echoes(later, c) && b.isSeen(later) {
				return true
			}
		}
	}
	return false
}

// pipedTo returns the command that reads c's output, past any wrappers, or nil.
func (b *builder) pipedTo(c *command) *command {
	for i := c.index + 1; i < len(b.current) && b.spend(1); i++ {
		if _, fed := slices.BinarySearch(b.current[i].Feeders, c.index); fed && len(b.current[i].Wrapped) == 0 {
			return &b.current[i]
		}
	}
	return nil
}

// echoes reports whether a command puts out a word that holds the output of source.
func (b *builder) echoes(c, source *command) bool {
	return slices.ContainsFunc(c.echoed(), func(w word.Word) bool {
		return slices.ContainsFunc(w.Parts, func(part word.Part) bool {
			_, found := slices.BinarySearch(b.analysis.OutputIn(part), source.index)
			return found
		})
	})
}

// echoed returns the words that a command puts out, if any word of it is unknown.
func (c *command) echoed() []word.Word {
	if !slices.ContainsFunc(c.Args, func(w word.Word) bool { return w.Has(word.Unknown) }) || c.read()[0].Outlet() == "" {
		return nil
	}
	return c.read()[0].Echoed()
}

// wholeValue matches the expansions that give all of a variable's value.
var wholeValue = lazy.Regexp(`^\$(?:(\w+)$|\{(\w+)(?:\}|:?[-=?]))`)

// addPrinted adds the variables whose values a command shows or sends.
func (b *builder) addPrinted(c *command) {
	if !b.needs.Kind("printed") {
		return
	}
	for _, w := range c.echoed() {
		for _, part := range w.Parts {
			if part.Kind != word.Unknown {
				continue
			}
			if name := wholeValue().FindStringSubmatch(part.Text); name != nil {
				b.addVariable(c, name[1]+name[2], false)
			}
		}
	}
	lists, takesNames := false, false
	switch c.name {
	case "printenv":
		lists, takesNames = true, true
	case "declare", "typeset":
		lists, takesNames = !c.read()[0].Has("-f -F"), c.read()[0].Has("-p")
	case "env", "export":
		lists = !c.read()[0].Has("-i --help --version")
	case "set":
		lists = len(c.Args) == 0
	}
	if lists && len(c.read()[0].Operands) == 0 {
		b.addVariable(c, "*", c.inContainer())
	} else if takesNames {
		for _, i := range c.read()[0].Operands {
			b.addVariable(c, c.Args[i].String(), false)
		}
	}
}

// addVariable adds one that is printed. Routine says that * is a service's, and
// so is mostly listed to see how that is set up.
func (b *builder) addVariable(c *command, name string, routine bool) {
	if b.needs.Kind("printed") && b.spend(pathCost+len(name)) && b.isSeen(c) {
		b.add("printed", fields{
			{"id", c.id},
			{"block", b.block},
			{"shown", c.show()},
			{"name", text(name)},
			{"filter", when(name == "*", optional(b.filterOf(c)))},
			{"routine", when(routine, yes)},
		})
	}
}

func (c *sharedCommand) inContainer() bool { return c.Site != nil && c.Site.Container != nil }

// filterOf returns what a later command of c's pipeline searches its output for.
func (b *builder) filterOf(c *command) string {
	for c != nil && c.Output == bash.Piped {
		if c = b.pipedTo(c); c != nil && slices.Contains([]string{"grep", "egrep", "fgrep", "rg", "jq"}, c.name) && !c.read()[0].Has("-v") {
			return word.Join(c.Args, " ").String()
		}
	}
	return ""
}
