package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

func isShell(name string) bool { return programs.Dialect(name) != "" }

// dialects has those that the catalogue names.
var dialects = map[string]dialect{"bash": bash, "posix": posix, "korn": foreign, "other": foreign}

// shellOptions is what a shell's options ask for.
type shellOptions struct {
	// command is -c, stdin is -s, and nothing is --version and its like.
	command, stdin, nothing bool
	// loads is set when an option does more than choose how strict the shell is.
	loads bool
	// parses is -n.
	parses bool
	// operands is the index of the first argument after the options.
	operands int
}

var (
	quietShellOptions = []string{"--login", "--noprofile", "--norc", "--posix", "--noediting", "--verbose", "--no-rcs"}
	quietSetOptions   = []string{"pipefail", "errexit", "nounset", "xtrace", "verbose", "errtrace", "noglob", "noclobber"}
)

// readShellOptions reads options as shells do, where -o takes the next word
// even from inside a bundle.
func (w *walker) readShellOptions(name string, c call) (o shellOptions) {
	args := c.words[1:]
	for o.operands < len(args) {
		text, known := args[o.operands].Value()
		if !known || !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "+") {
			break
		}
		o.operands++
		w.posixMode = w.posixMode || strings.HasSuffix(text, "-posix")
		switch text {
		case "-", "--":
			return o
		case "--version", "--help":
			o.nothing = true
		case "--command":
			o.command = true
		case "--rcfile", "--init-file", "-rcfile", "-init-file":
			if o.loads = true; o.operands < len(args) {
				w.child(c, nil, func() { w.runFile(name, c, args[o.operands], dialects[programs.Dialect(name)]) })
				o.operands++
			}
		case "-login", "-noprofile", "-norc", "-posix", "-noediting", "-verbose", "-restricted":
			o.loads = true
		default:
			if strings.HasPrefix(text, "--") {
				o.loads = o.loads || !slices.Contains(quietShellOptions, text)
			} else {
				w.readShellFlags(text, args, &o)
			}
		}
	}
	return o
}

func (w *walker) readShellFlags(bundle string, args []word.Word, o *shellOptions) {
	for _, flag := range bundle[1:] {
		w.prompts = w.prompts || flag == 'i'
		switch {
		case flag == 'c':
			o.command = true
		case flag == 's':
			o.stdin = true
		case (flag == 'o' || flag == 'O') && o.operands < len(args):
			w.setOption(args[o.operands], bundle[0] == '-')
			o.loads = o.loads || !slices.ContainsFunc(quietSetOptions, args[o.operands].Is)
			o.operands++
		default:
			if flag == 'n' {
				o.parses = bundle[0] == '-'
			}
			w.setOption(word.Of(string(flag)), bundle[0] == '-')
			o.loads = o.loads || !strings.ContainsRune("eluxvfnEC", flag)
		}
	}
}

// shell follows sh, bash and their like.
func (w *walker) shell(name string, c call, trusted bool) {
	o := w.readShellOptions(name, c)
	c.onlyParses = o.parses
	operands, d := c.words[1+o.operands:], dialects[programs.Dialect(name)]
	if len(operands) > 0 && !o.command && mayBeOptions(operands[0]) && (operands[0].Splits || len(operands) > 1) {
		w.unresolved(Unresolved{Cause: Dynamic, CodeFrom: w.originOf(operands...).from,
			Reason: "An unknown word stands where " + name + " takes options, so it could be -c. Quote it, and start a file's name with ./ or /."})
	}
	switch {
	case o.nothing || o.command && len(operands) == 0:
	case o.command:
		command := &w.out.Commands[c.index]
		command.Wrapped = []Range{{Start: o.operands, End: len(c.words) - 1}}
		// A folder's name can be made to hold shell syntax.
		if trusted && !o.loads && programs.Dialect(name) != "other" && isSafeCode(operands[0]) && !operands[0].Has(word.Here) {
			command.Role = Transparent
		}
		w.child(c, operands[1:], func() { w.runText(name, c, operands[0], d) })
		if o.stdin {
			w.child(c, nil, func() { w.runStream(name, c, c.stdin, d) })
		}
	case o.stdin || len(operands) == 0:
		w.child(c, append(value{c.words[0]}, operands...), func() { w.runStream(name, c, c.stdin, d) })
	default:
		w.child(c, operands, func() { w.runFile(name, c, operands[0], d) })
	}
}

// mayBeOptions reports whether an unknown word could turn out to be options.
func mayBeOptions(arg word.Word) bool {
	if _, known := arg.Value(); known || arg.Parts[0].Kind != word.Unknown && !isOption(arg) {
		return false
	}
	return arg.Splits || !slices.ContainsFunc(arg.Parts, func(part word.Part) bool {
		return part.Kind == word.Literal && strings.ContainsAny(part.Text, "/.")
	})
}
