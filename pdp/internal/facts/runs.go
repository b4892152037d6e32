package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// flow follows downloaded data from command to command, through pipes and files.
type flow struct {
	*resolver
	commands []command
	// outputs has, for each command so far, the downloaders that its output may
	// come from, and files the same for each file that was written.
	outputs [][]string
	files   map[string][]string
}

// shownExpansion stands for a substitution in a program's place.
var shownExpansion = ast.StringTerm("$(…)")

// addRuns lists the commands that may run what another has downloaded.
func (b *builder) addRuns(analysis *bash.Analysis, commands []command) {
	if !b.needs.Kind("runs") || !slices.ContainsFunc(commands, func(c command) bool { return programs.Downloads(c.name) }) {
		return
	}
	f := flow{resolver: &b.resolver, commands: commands, outputs: make([][]string, len(commands)), files: map[string][]string{}}
	add := func(id, shown *ast.Term, sources []string) {
		for _, source := range sources {
			b.add("runs", fields{{"id", id}, {"block", b.block}, {"shown", shown}, {"source", text(source)}})
		}
	}
	for i := range commands {
		if sources := f.step(i); len(sources) > 0 {
			add(commands[i].id, commands[i].show(), sources)
		}
	}
	for _, item := range analysis.Unresolved {
		add(b.nextID(), shownExpansion, f.origins(nil, item.CodeFrom))
	}
}

// step notes what a command writes, and returns the origins of what it runs.
func (f *flow) step(i int) []string {
	c := &f.commands[i]
	code := f.origins(nil, c.CodeFrom)
	for _, file := range []*word.Word{c.CodeFile, &c.Program} {
		if file != nil && (file == c.CodeFile || strings.Contains(file.String(), "/")) {
			for _, candidate := range f.candidates(c.Dirs, *file) {
				code = merge(code, f.files[candidate.String()])
			}
		}
	}

	output := f.origins(downloader(c), c.Feeders)
	for _, t := range c.touched {
		if t.access == programs.ReadFile {
			output = merge(output, f.files[t.place.String()])
		}
	}
	f.outputs[i] = output
	for _, t := range c.touched {
		if t.access == programs.Write {
			f.files[t.place.String()] = merge(slices.Clone(output), f.files[t.place.String()])
		}
	}
	return code
}

// origins adds to known the downloaders that the commands' output may come from.
func (f *flow) origins(known []string, commands []int) []string {
	for _, i := range commands {
		known = merge(known, downloader(&f.commands[i]))
		known = merge(known, f.outputs[i])
	}
	return known
}

func downloader(c *command) []string {
	if programs.Downloads(c.name) {
		return []string{c.name}
	}
	return nil
}

func merge(known, more []string) []string {
	for _, name := range more {
		if !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	return known
}
