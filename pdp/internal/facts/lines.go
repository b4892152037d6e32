package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// maxInputRunes is how much of a heredoc a line shows. The arguments have all of it.
const maxInputRunes = 200

// CommandLines writes out each command that the entries locate, for a person to approve.
func (f *Facts) CommandLines(entries []*policy.Entry) (lines []string) {
	count := 0
	for _, b := range f.blocks(entries) {
		if b.problem != nil {
			continue
		}
		if count += len(b.commands); count > bash.MaxCommands {
			break
		}
		for _, folder := range b.folders {
			lines = append(lines, "# in "+strings.ToValidUTF8(folder, "\ufffd"))
		}
		lines = append(lines, b.lines()...)
	}
	return lines
}

// lines gives each command its assignments and redirections. The assignments that belong
// to no one command come first, and such redirections last.
func (a *analysis) lines() (lines []string) {
	before, after := map[int][]string{}, map[int][]string{}
	for _, v := range a.Variables {
		if v.Name != bash.AnyVariable {
			before[v.Command] = append(before[v.Command], v.Name+"="+quoted(v.Value))
		}
	}
	for _, r := range a.Redirects {
		after[r.Command] = append(after[r.Command], r.Operator+" "+quoted(r.Target))
	}
	for i := range a.commands {
		c := &a.commands[i]
		if c.Input != nil && len(c.Feeders) == 0 {
			after[i] = append(after[i], "<<< "+quoted(shortened(*c.Input)))
		}
		lines = append(lines, c.lineBetween(before[i], after[i]))
	}
	lines = slices.Concat(before[-1], lines, after[-1])
	for i, line := range lines {
		lines[i] = strings.ToValidUTF8(line, "\ufffd")
	}
	return lines
}

func shortened(input word.Word) word.Word {
	text := input.String()
	if short := fmt.Sprintf("%.*s", maxInputRunes, text); short != text {
		return word.Of(short + "…")
	}
	return input
}

// line writes a command out in full, for a person. Unlike what reasons show, it
// holds argument values.
func (c *sharedCommand) line() string { return c.lineBetween(nil, nil) }

func (c *sharedCommand) lineBetween(before, after []string) string {
	words := append(slices.Clone(before), quoted(c.Program))
	for _, arg := range c.Args {
		words = append(words, quoted(arg))
	}
	if words = append(words, after...); c.Guess {
		words = append(words, "# a guess")
	}
	return strings.Join(words, " ")
}

// quoted keeps a word one word, and a literal apart from an expansion.
func quoted(w word.Word) string {
	if value, known := w.Value(); known && value == "" {
		return "''"
	}
	var b strings.Builder
	for _, part := range w.Parts {
		if part.Kind == word.Literal && strings.ContainsAny(part.Text, " \t\n'\"\\$`*?[]{}()<>|&;#~!") {
			b.WriteString("'" + strings.ReplaceAll(part.Text, "'", `'\''`) + "'")
		} else {
			b.WriteString(word.Word{Parts: []word.Part{part}}.String())
		}
	}
	return b.String()
}
