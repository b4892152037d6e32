package bash

import (
	"fmt"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

const maxBytes = 256 << 10

func analyse(script string) *Analysis {
	a := NewAnalyser(maxBytes)
	a.Script(Text{Source: script})
	return a.Result()
}

// showWord writes a word so that each kind of part can be told from the others:
// ? is unknown, # is not empty, <...> is a pattern, and a final ... splits.
func showWord(w word.Word) string {
	var b strings.Builder
	for _, part := range w.Parts {
		switch part.Kind {
		case word.Literal:
			if part.Text == "" || strings.ContainsAny(part.Text, " \t\n?#~<;") {
				part.Text = "'" + part.Text + "'"
			}
			b.WriteString(part.Text)
		case word.Glob:
			b.WriteString("<" + part.Text + ">")
		case word.Home:
			b.WriteString("~" + part.Text)
		case word.Here:
			b.WriteString("<here>")
		case word.Below:
			b.WriteString("<below" + part.Text + ">")
		case word.Unknown:
			b.WriteString("?")
		case word.NonEmpty:
			b.WriteString("#")
		}
	}
	if w.Splits {
		b.WriteString("...")
	}
	return b.String()
}

func showWords(words []word.Word, sep string) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = showWord(w)
	}
	return strings.Join(texts, sep)
}

// showCommands writes the commands, and then the causes of what is unresolved.
// A transparent wrapper starts with = and a function with @.
func showCommands(a *Analysis) string {
	var lines []string
	for _, c := range a.Commands {
		role := map[Role]string{Transparent: "=", Function: "@"}[c.Role]
		lines = append(lines, role+showWords(append([]word.Word{c.Program}, c.Args...), " "))
	}
	for i, u := range a.Unresolved {
		if i == 0 || u.Cause != a.Unresolved[i-1].Cause {
			lines = append(lines, fmt.Sprint("!", u.Cause))
		}
	}
	return strings.Join(lines, " ; ")
}

func showDirs(dirs []Dir) string {
	texts := make([]string, len(dirs))
	for i, dir := range dirs {
		texts[i] = "(" + showWords(dir, " ") + ")"
	}
	return strings.Join(texts, "")
}
