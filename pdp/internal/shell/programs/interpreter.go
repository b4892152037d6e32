package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// interpreter is an entry's interprets, which catalogue/README.md explains.
type interpreter struct {
	Language                                                     string
	Code, File, Operand, Prints, Last, Interactive, Exits, Verbs string
}

// Invocation says where an interpreter's code is. With no field set but
// Language it runs a module (python -m) or nothing (--version).
type Invocation struct {
	Language string
	// Code has the code that the arguments hold, as after -c or -e. The pieces
	// are lines of one program.
	Code []word.Word
	// File is the named file that is run.
	File *word.Word
	// Stdin is set when code is read from standard input.
	Stdin bool
	// Prints is set when the code's value is printed.
	Prints bool

	// settled is set once the options have said what runs.
	settled, operandIsCode bool
}

// Interprets reports whether a program, given by its base name, is an
// interpreter, and where args tell it to find its code.
func Interprets(program string, args []word.Word) (in Invocation, ok bool) {
	e := lookup(Name(program))
	if in.Language = e.Interprets.Language; in.Language == "" {
		return in, false
	}
	in.operandIsCode = in.Language == "awk"
	operand := in.readOptions(e, args, 0)
	if !in.settled && operand < len(args) && slices.ContainsFunc(strings.Fields(e.Interprets.Verbs), args[operand].Is) {
		in.operandIsCode = in.operandIsCode || args[operand].Is("eval")
		operand = in.readOptions(e, args, operand+1)
	}
	switch {
	case in.settled:
	case operand == len(args):
		in.Stdin = !in.operandIsCode
	case in.Language == "php" && operand > 0 && args[operand-1].Is("--"):
		// What follows is for the code, as in `php -- --quiet`.
		in.Stdin = true
	case in.operandIsCode:
		in.Code = append(in.Code, args[operand])
	default:
		in.runs(args[operand])
	}
	return in, true
}

// readOptions reads from args[start], and returns the first operand's index or len(args).
func (in *Invocation) readOptions(e *entry, args []word.Word, start int) int {
	i, parsed := &e.Interprets, e.parse(args, start, leading)
	for _, option := range parsed.Options {
		in.Prints = in.Prints || listed(i.Prints, option.Name)
		switch {
		case listed(i.Interactive, option.Name):
			in.Stdin = true
		case listed(i.Exits, option.Name):
			in.settled = in.settled || len(parsed.Operands) == 0 && parsed.surelyHas(option.Name)
		case !option.HasValue:
			in.operandIsCode = in.operandIsCode || listed(i.Operand, option.Name)
		case listed(i.File, option.Name):
			in.settled = true
			in.runs(option.Value)
		case listed(i.Code, option.Name):
			in.settled, in.Code = true, append(in.Code, option.Value)
		}
		if listed(i.Last, option.Name) && (option.HasValue || !listed(i.Code, option.Name)) {
			in.settled = true
			break
		}
	}
	if !in.settled {
		in.readHiddenCode(e, args, start)
	}
	return len(args) - len(parsed.Operands)
}

// readHiddenCode adds the code that is given if an option which the catalogue
// lacks takes a value, as in `node --stack-size 9 -e CODE`. An unknown word there
// is far more likely to be an argument for a script.
func (in *Invocation) readHiddenCode(e *entry, args []word.Word, start int) {
	eachGuess(func(wrong []string) []string {
		parsed := e.parseMore(Parsed{wrong: wrong}, args, start, leading)
		for _, code := range parsed.given(e.Interprets.Code) {
			if text, known := code.Value(); known && !slices.ContainsFunc(in.Code, func(old word.Word) bool { return old.Is(text) }) {
				in.Code = append(in.Code, code)
			}
		}
		return parsed.doubts(true)
	})
}

func (in *Invocation) runs(file word.Word) {
	if name, _ := file.Value(); listed("- /dev/stdin /dev/fd/0 /proc/self/fd/0", name) {
		in.Stdin = true
	} else {
		in.File = &file
	}
}
