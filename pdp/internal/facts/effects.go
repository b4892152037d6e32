package facts

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/inline"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// addEffects files each command under what the catalogue says that it does.
func (b *builder) addEffects(analysis *bash.Analysis, commands []command) {
	if !b.needs.Any("effects") && !b.needsUses {
		return
	}
	effects := make([][]programs.Effect, len(commands))
	for i := range commands {
		c := &commands[i]
		if c.Role == bash.Fed || !programs.HasEffects(c.name) || !b.spend(pathCost*len(c.Args)*len(c.read())) {
			continue
		}
		effects[i] = programs.Effects(c.read(), func(effect programs.Effect) bool {
			if effect == programs.Fed {
				return c.Input != nil || len(c.Feeders) > 0
			}
			if effect == programs.InTests {
				return b.spend(len(analysis.Variables)) && inTests(analysis, i)
			}
			for _, arg := range c.Args {
				for _, part := range arg.Parts {
					sources := analysis.OutputIn(part)
					if b.spend(len(sources)) && slices.ContainsFunc(sources, func(j int) bool { return slices.Contains(effects[j], effect) }) {
						return true
					}
				}
			}
			return false
		})
		for _, effect := range effects[i] {
			b.addEffect(c, effect)
		}
	}
}

func (b *builder) addEffect(c *command, effect programs.Effect) {
	switch language, isConsole := strings.CutPrefix(string(effect), string(programs.Console)); {
	case effect == programs.Environment:
		b.addVariable(c, "*", true)
	case effect == programs.TakesSQL:
		for _, query := range c.given() {
			b.addQuery(c, query)
		}
	case isConsole:
		for _, code := range c.given() {
			if b.spend(4 * size(code)) {
				_, uses := inline.Read(inline.Language(language), code)
				b.addAll(c, c.Dirs, uses, true)
			}
		}
	case b.needs.Key("effects", string(effect)):
		b.file("effects", string(effect), fields{
			{"id", c.id},
			{"block", b.block},
			{"shown", c.show()},
			{"in_container", when(c.inContainer(), yes)},
			{"unseen", when(!b.isSeen(c), yes)},
		}.term())
	}
}

// given returns a command's operands, its options' values and its input.
func (c *command) given() []word.Word {
	words := c.read()[0].Arguments()
	if c.Input != nil {
		words = append(words, *c.Input)
	}
	return words
}

// inTests reports whether the command at an index is told to use its framework's test
// database, and nothing in the call names another.
func inTests(analysis *bash.Analysis, index int) (found bool) {
	first := index
	for first > 0 && analysis.Commands[first-1].Launches {
		first--
	}
	for _, v := range analysis.Variables {
		picks := v.Name == "RAILS_ENV" || v.Name == "MIX_ENV"
		if picks && !v.Value.Is("test") || v.Name == "DATABASE_URL" || v.Name == bash.AnyVariable {
			return false
		}
		found = found || picks && first <= v.Command && v.Command <= index
	}
	return found
}
