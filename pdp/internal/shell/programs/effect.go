package programs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Effect is something that a command does, other than to the files that it names.
// catalogue/README.md lists them, and explains the patterns that find them.
type Effect string

// The effects that Go code asks about.
const (
	setup Effect = "setup"
	// starts has another program, or a script of that name, take over the arguments.
	starts Effect = "starts"
	// never marks the exceptions to an entry's other effects.
	never        Effect = "never"
	foreignShell Effect = "foreign-shell"
	// Fed stands in a pattern for anything that is piped to the command.
	Fed Effect = "input"
	// InTests stands in a pattern for a variable that picks a framework's test database.
	InTests Effect = "test-env"
	// Environment prints all the variables of a service.
	Environment Effect = "environment"
	// TakesSQL takes queries in its arguments or input, and Console followed by a
	// language takes code there.
	TakesSQL Effect = "queries"
	Console  Effect = "console-"
)

// rehearsals are the options with which a program only says what it would do.
const rehearsals = "--dry-run --dryrun --dryRun --dry --pretend --what-if --preview-only --help"

// maxStarts bounds a chain such as `yarn python manage.py`.
const maxStarts = 4

// HasEffects reports whether the catalogue gives a program any effect.
func HasEffects(name string) bool { return lookup(name).Effects != nil }

// PrintsSetup reports whether a command prints shell code that only sets up an
// environment, or the completion of a program that has subcommands.
func PrintsSetup(name string, args []word.Word) bool {
	e := lookup(name)
	if e.subcommands != nil && !e.Downloads && len(args) > 0 && listed("completion completions", args[0].String()) {
		return true
	}
	return e.Effects[setup] != "" && slices.Contains(Effects(e.read(args, nil), nil), setup)
}

// Effects returns those of a command, given its readings. From reports whether an
// argument comes from the output of a command with some effect, or for [Fed]
// whether the command is fed anything.
func Effects(readings []Reading, from func(Effect) bool) []Effect {
	var found []Effect
	for i := range readings {
		found = append(found, readings[i].effects(from, maxStarts)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (r *Reading) effects(from func(Effect) bool, depth int) (found []Effect) {
	if r.global.Effects == nil {
		return nil
	}
	for _, p := range r.global.patterns() {
		last, matches := p.match(r, from)
		switch {
		case !matches:
		case p.effect == never:
			return nil
		case p.effect == starts:
			found = append(found, r.started(last, from, depth)...)
		case p.effect == foreignShell || !r.rehearses():
			found = append(found, p.effect)
		}
	}
	return found
}

// packageOf finds the package in a path such as node_modules/typeorm/cli.js.
var packageOf = lazy.Regexp(`node_modules/([^./@][^/]*)/`)

// started returns the effects of the program that the argument at an index names.
// A project's script may share a name with a command of the system, so only the
// effects of tools count.
func (r *Reading) started(at int, from func(Effect) bool, depth int) []Effect {
	path, args := strings.TrimPrefix(r.args[at].String(), "-m"), r.args[at+1:]
	if inPackage := packageOf().FindStringSubmatch(path); inPackage != nil {
		path = inPackage[1]
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(Name(path), ":", "@"), "@") // Less a package's version or an image's tag.
	if depth == 0 || !HasEffects(name) {
		return nil
	}
	if i := slices.IndexFunc(args, func(arg word.Word) bool { return arg.Is("--") }); i >= 0 {
		args = slices.Delete(slices.Clone(args), i, i+1)
	}
	var found []Effect
	for _, reading := range Read(name, args) {
		found = append(found, reading.effects(from, depth-1)...)
		depth = min(depth, 2) // Or the readings of readings would multiply.
	}
	return slices.DeleteFunc(found, func(e Effect) bool { return listed("setup shutdown kill foreign-shell", string(e)) })
}

// rehearses reports whether the command is a dry run, or asks for help.
func (r *Reading) rehearses() (rehearses bool) {
	for _, option := range r.Options {
		switch {
		case strings.HasPrefix(option.Name, "--no-dry"):
			rehearses = false
		case slices.ContainsFunc(Spellings(option), func(spelling string) bool { return listed(rehearsals, spelling) }):
			rehearses = !isOff(option)
		case r.args[option.Index].Is("-help"), !option.Known && option.Index == len(r.args)-1 && r.args[option.Index].Is("-h"):
			return true
		}
	}
	return rehearses
}

func isOff(option Option) bool {
	return option.HasValue && listed("false none no 0", strings.ToLower(option.Value.String()))
}

// effectPattern is one of the ways in which a program has an effect.
type effectPattern struct {
	effect Effect
	// operands must come in this order. A nil stands for any number of others.
	operands []alternatives
	// ends says that no operand follows those.
	ends       bool
	conditions []condition
}

// condition is something that a command must have, or lack, anywhere.
type condition struct {
	negated bool
	// flags are spellings, separated by spaces, and text is what their value, or else
	// an operand, is like.
	flags  string
	text   alternatives
	source Effect
}

// lazyPatterns parses an entry's effects when they are first asked for.
func (c catalogue) lazyPatterns(effects map[Effect]string) func() []effectPattern {
	return sync.OnceValue(func() (patterns []effectPattern) {
		for effect, list := range effects {
			for text := range strings.SplitSeq(list, ",") {
				patterns = append(patterns, c.parsePattern(effect, text))
			}
		}
		return patterns
	})
}

func (c catalogue) parsePattern(effect Effect, text string) effectPattern {
	p := effectPattern{effect: effect}
	for field := range strings.FieldsSeq(text) {
		field, negated := strings.CutPrefix(field, "!")
		switch {
		case field == "...":
			p.operands = append(p.operands, nil)
		case field == "$":
			p.ends = true
		case field[0] == '<':
			p.conditions = append(p.conditions, condition{negated: negated, source: Effect(field[1:])})
		case field[0] == '-':
			flags, value, _ := strings.Cut(field, "=")
			p.conditions = append(p.conditions, condition{negated: negated, flags: strings.ReplaceAll(flags, "|", " "), text: c.wildcards(value)})
		case negated:
			p.conditions = append(p.conditions, condition{negated: true, text: c.wildcards(field)})
		default:
			p.operands = append(p.operands, c.wildcards(field))
		}
	}
	return p
}

var wildcardsToRegexp = strings.NewReplacer(`\\\*`, `\*`, `\*`, `.*`, `\?`, `.`, `\|`, `|`)

// alternatives reports whether a word is one of them.
type alternatives func(string) bool

// wildcards reads alternatives, or the words of the shared entry that @ names. A hook
// pays for each regular expression, so one is made only for a wildcard that is reached.
func (c catalogue) wildcards(text string) alternatives {
	if name, shared := strings.CutPrefix(text, "@"); shared {
		text = strings.Join(strings.Fields(child(must(c.node("shared/"+name)), "words").Value), "|")
	}
	if text == "" {
		return nil
	}
	if !strings.ContainsAny(text, "*?") {
		names := strings.Split(text, "|")
		return func(w string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, w) })
		}
	}
	compiled := lazy.Regexp(`(?is)^(?:` + wildcardsToRegexp.Replace(regexp.QuoteMeta(text)) + `)$`)
	return func(w string) bool { return compiled().MatchString(w) }
}

// match also returns the index of the last argument that the pattern names.
func (p *effectPattern) match(r *Reading, from func(Effect) bool) (last int, matches bool) {
	if last, matches = p.matchOperands(r); !matches {
		return 0, false
	}
	for _, c := range p.conditions {
		at, holds := c.find(r, from)
		if holds == c.negated {
			return 0, false
		}
		if holds && p.operands == nil {
			last = at
		}
	}
	return last, true
}

// matchOperands passes over an operand that may be the value of an option.
func (p *effectPattern) matchOperands(r *Reading) (last int, matches bool) {
	// Bit n is set if the operands so far can match the pattern's first n.
	reached, all := uint(1), uint(1)<<len(p.operands)
	for n, i := range r.Operands {
		if reached == 0 || reached&all != 0 && !p.ends {
			break
		}
		text, next := r.args[i].String(), uint(0)
		if n == 0 && r.Subcommand != "" {
			text = r.Subcommand
		} else if r.MayBeValue(i) && !p.ends {
			next = reached
		}
		for at, wanted := range p.operands {
			switch bit := uint(1) << at; {
			case reached&bit == 0:
			case wanted == nil:
				reached, next = reached|bit<<1, next|bit
			case wanted(text):
				next |= bit << 1
			}
		}
		last, reached = i, next
	}
	return last, reached&all != 0
}

// find returns the index of the argument that meets the condition.
func (c *condition) find(r *Reading, from func(Effect) bool) (at int, found bool) {
	switch {
	case c.source != "":
		return 0, from != nil && from(c.source)
	case c.flags == "":
		return 0, slices.ContainsFunc(r.Operands, func(i int) bool { return c.text(r.args[i].String()) })
	}
	for _, option := range r.Options {
		switch {
		case !slices.ContainsFunc(Spellings(option), func(spelling string) bool { return listed(c.flags, spelling) }):
		case c.text == nil && !isOff(option), c.text != nil && option.HasValue && c.text(option.Value.String()):
			return option.End - 1, true
		case c.text != nil && !option.Known && !option.HasValue && option.End < len(r.args) && c.text(r.args[option.End].String()):
			return option.End, true
		}
	}
	return 0, false
}
