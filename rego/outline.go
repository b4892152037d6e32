package rego

import (
	"slices"
	"strings"
)

// Outline is a package cut into its rules, so that each can be compiled without the others.
type Outline struct {
	// Name is such as "regent.check", and so are the Imports.
	Name    string
	Imports []string
	// Path is that of its first file.
	Path  string
	Rules []Rule
}

// Rule is one definition of a document or a function.
type Rule struct {
	Name string
	// Tool, unless empty, is the only value of input.tool for which the rule can hold.
	Tool   string
	Source string
}

// Module writes the package out as one file, under a comment.
func (o *Outline) Module(comment string) Module {
	lines := append(make([]string, 0, 2*len(o.Rules)+len(o.Imports)+2), comment+"package "+o.Name, "")
	for _, name := range o.Imports {
		lines = append(lines, "import data."+name)
	}
	for _, rule := range o.Rules {
		lines = append(lines, "", rule.Source)
	}
	return Module{Path: o.Path, Source: strings.Join(append(lines, ""), "\n")}
}

const nameBytes = "abcdefghijklmnopqrstuvwxyz_0123456789"

// RuleName returns what the text of a rule defines.
func RuleName(source string) string {
	source = strings.TrimPrefix(source, "default ")
	return source[:len(source)-len(strings.TrimLeft(source, nameBytes))]
}

// Opening returns the part of the input, such as "shell.internal.runs", that the rule's first
// statement only reads. Without that part the rule cannot hold. It is empty if there is none.
func (r Rule) Opening() string {
	_, body, _ := strings.Cut(r.Source, " if {\n\t")
	statement, _, _ := strings.Cut(body, "\n")
	statement = strings.TrimPrefix(statement, RuleName(statement)+" := ")
	if strings.HasSuffix(statement, `"]`) {
		statement, _, _ = strings.Cut(statement, `["`)
	}
	path, isInput := strings.CutPrefix(statement, "input.")
	if !isInput || strings.Trim(path, nameBytes+".") != "" || strings.Contains(body, "else") {
		return ""
	}
	return path
}

// add cuts up a file as `opa fmt` lays it out: each statement starts a line, and all
// but an "else" that continues one is indented or closes a bracket.
func (o *Outline) add(source string) {
	start, end := 0, 0
	var current *Rule
	for line := range strings.Lines(source) {
		switch name := RuleName(line); name {
		case "", "else", "package":
		case "import":
			if imported := strings.TrimSpace(strings.TrimPrefix(line, "import data.")); !slices.Contains(o.Imports, imported) {
				o.Imports = append(o.Imports, imported)
			}
		default:
			o.Rules = append(o.Rules, Rule{Name: name})
			current, start = &o.Rules[len(o.Rules)-1], end
		}
		if end += len(line); current != nil && line[0] != '#' {
			current.Source = source[start:end]
		}
	}
}

// Outlines is [Modules], by package and rule.
func Outlines(names ...string) (outlines []*Outline) {
	for _, p := range closure(names) {
		outlines = append(outlines, &p.Outline)
	}
	return outlines
}
