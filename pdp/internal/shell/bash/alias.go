package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

func (w *walker) alias(c call) {
	for i, arg := range c.words[1:] {
		name, text, found := arg.Cut("=")
		if _, known := arg.Value(); !found && !known {
			w.unknownCode(c, "An alias is not known before it is set. Write it out.", w.originOf(arg).from)
		}
		if !found {
			continue
		}
		w.markWrapped(c, i, i+1)
		w.handler("alias", c, text, false)
		if syntax.IsKeyword(name) || declarers[name] || name == "let" {
			w.refuse(Dynamic, "An alias for a keyword changes what later commands mean. Write the commands out instead.")
		}
		if w.spend(len(w.aliases[name])); !slices.ContainsFunc(w.aliases[name], func(old word.Word) bool { return sameWord(old, text) }) {
			aliases := made(&w.aliases)
			aliases[name] = append(aliases[name], text)
		}
	}
}

// expandAliases also walks a command as it is if aliases are on, starting from
// before, and adds that to its result.
func (w *walker) expandAliases(cmd *syntax.CallExpr, before *state, result outcome) outcome {
	name := cmd.Args[0].Lit()
	if len(w.aliases[name]) == 0 || slices.Contains(w.expanding, name) {
		return result
	}
	end := w.state
	w.expanding = append(w.expanding, name)
	for _, text := range w.aliasTexts(cmd.Args, 0) {
		w.state = before
		w.script(w.src.with(text))
		end = w.merge(end, w.state)
	}
	w.expanding = w.expanding[:len(w.expanding)-1]
	w.state = end
	return w.done()
}

// aliasTexts returns the ways to write args with the first one's alias replaced.
// An alias that ends in a blank has the next word replaced too.
func (w *walker) aliasTexts(args []*syntax.Word, depth int) (texts []string) {
	if depth > MaxDepth {
		w.exceed(reasonDepth)
	}
	if len(args) == 0 || w.stopped {
		return nil
	}
	var written strings.Builder
	for _, arg := range args[1:] {
		written.WriteString(" " + w.src.slice(arg))
	}
	for _, alias := range w.aliases[args[0].Lit()] {
		text := alias.String()
		rests := []string{written.String()}
		if strings.HasSuffix(text, " ") || strings.HasSuffix(text, "\t") {
			rests = append(rests, w.aliasTexts(args[1:], depth+1)...)
		}
		for _, rest := range rests {
			if w.spend(stepCost + len(text) + len(rest)) {
				texts = append(texts, text+rest)
			}
		}
	}
	return texts
}
