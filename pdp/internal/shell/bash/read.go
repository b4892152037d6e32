package bash

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

func (w *walker) inputOrigin(c call) origin {
	return origin{from: w.union(c.stdin.from, w.descriptors), chosen: true}
}

func (w *walker) readCommand(c call) {
	args := c.words[1:]
	parsed := programs.Leading("read", args)
	if !parsed.Has("-u") {
		w.readInput("read")
	}
	o := w.inputOrigin(c)
	for _, option := range parsed.Options {
		if option.Name == "-a" {
			w.assignUnknowns(option.Value, o, true)
		}
	}
	if len(parsed.Operands) == 0 && !parsed.Has("-a") {
		w.assignUnknown(word.Of("REPLY"), o)
	}
	for _, i := range parsed.Operands {
		w.assignUnknown(args[i], o)
	}
	// With one name it usually holds the first line, which is worth a guess.
	if len(parsed.Operands) == 1 && c.stdin.text != nil && w.spend(cost(*c.stdin.text)) {
		lines := word.Split(*c.stdin.text, "\n")
		if name, _ := args[parsed.Operands[0]].Value(); isIdentifier(name) {
			for _, line := range lines[:min(len(lines), maxGuesses-2)] {
				w.store(assignment{name: name, value: value{line}, perhaps: true})
			}
		}
	}
}

func (w *walker) mapfile(c call) {
	args := c.words[1:]
	parsed := programs.Leading("mapfile", args)
	w.readInput("mapfile")
	o := w.inputOrigin(c)
	if callback, found := parsed.Last("-C"); found {
		w.callback(c, callback, o)
	}
	target := word.Of("MAPFILE")
	if len(parsed.Operands) > 0 {
		target = args[parsed.Operands[0]]
	}
	w.assignUnknowns(target, o, true)
}

// callback walks code to which bash appends arguments of the origin o.
func (w *walker) callback(c call, code word.Word, o origin) {
	w.remember("$callback", o)
	w.repeat(func() {
		w.runText(c.words[0].String(), c, word.Concat(code, word.Of(" $callback")), w.src.dialect)
	})
}

func (w *walker) complete(c call) {
	parsed := programs.Leading("complete", c.words[1:])
	for _, option := range parsed.Options {
		switch option.Name {
		case "-C", "-F":
			w.callback(c, option.Value, origin{chosen: true})
		case "-W":
			w.prompt(option.Value, "a word list", true)
			if strings.Contains(option.Value.String(), "<(") || strings.Contains(option.Value.String(), ">(") {
				w.unfamiliar("a substitution in an unusual place")
			}
		case "-V":
			w.assignUnknowns(option.Value, origin{chosen: true}, true)
		}
	}
}

func (w *walker) printf(c call) outcome {
	args := c.words[1:]
	parsed := programs.Leading("printf", args)
	target, assigns := parsed.Last("-v")
	if !assigns {
		// An unknown first word may be -v.
		if len(args) > 0 && mayBeOptions(args[0]) && (len(args) > 1 || args[0].Splits) && w.originOf(args[0]).chosen {
			w.evaluateUnknown(args[0])
		}
		if len(args) > 1 && strings.Contains(word.Join(args[:2], " ").String(), "%n") {
			w.assignAny(args[0])
		}
		result := w.done()
		if w.captured {
			result.output = w.printed("printf", c)
		}
		return result
	}
	w.assignUnknown(target, w.derived(args...))
	name, _ := target.Value()
	if text := w.formatted(args[len(args)-len(parsed.Operands):]); text != nil && isIdentifier(name) {
		w.assign(assignment{name: name, value: value{w.checked(*text)}, perhaps: true})
	}
	return w.done()
}

func (w *walker) getopts(c call) {
	if args := operandsOf(c); len(args) > 1 {
		w.assignUnknown(args[1], origin{chosen: true})
		w.store(assignment{name: "OPTARG", value: value{{Parts: []word.Part{w.unknown("$OPTARG", origin{chosen: true})}}}})
	}
}

func (w *walker) wait(c call) {
	parsed := programs.Leading("wait", c.words[1:])
	if target, found := parsed.Last("-p"); found {
		w.assignUnknown(target, origin{})
	}
}
