package facts

import (
	"slices"

	"github.com/regent/regent/pdp/internal/shell/programs"
)

// addInputReader lists a command that would run whatever the tool's own standard
// input holds.
func (b *builder) addInputReader(c *command) {
	if !c.OpenInput || !b.needs.Kind("input_readers") {
		return
	}
	reading := &c.read()[0]
	isQuery := func(use programs.Use) bool { return use.Access == programs.Query }
	if c.RunsInput || reading.TakesQueries() && !reading.Has("-f -l --version --help") && !slices.ContainsFunc(reading.Uses(), isQuery) {
		b.add("input_readers", fields{{"id", c.id}, {"block", b.block}, {"shown", c.show()}})
	}
}
