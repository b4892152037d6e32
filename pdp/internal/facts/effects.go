package facts

import (
	"slices"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// addEffects files each command under what the catalogue says that it does.
func (b *builder) addEffects(analysis *bash.Analysis, commands []command) {
	if !b.needs.Any("effects") {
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
			if b.needs.Key("effects", string(effect)) {
				b.file("effects", string(effect), fields{{"id", c.id}, {"block", b.block}, {"shown", c.show()}, {"in_container", when(c.inContainer(), yes)}}.term())
			}
		}
	}
}
