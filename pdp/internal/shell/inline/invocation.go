package inline

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/options"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// interpreter describes a command line.
type interpreter struct {
	language Language
	options  *options.Table
	// roles maps a canonical option to its role; others have none.
	roles map[string]role
}

// role is what an option says about the code.
type role uint8

const (
	givesCode    role = iota + 1 // its value is code
	endsCode                     // its value is code, and the words after it are the code's
	givesFile                    // its value is the file to run
	printsCode                   // the first operand is code
	interactive                  // standard input is read after the code
	runsOther                    // a module or a package's script is run
	readsNoInput                 // standard input is not run, though code or a file may be
)

const leading = options.Leading | options.Exact

var (
	python = interpreter{Python,
		options.New(leading, `-c= -m= -W= -X= -Q= --check-hash-based-pycs= -V|--version|-h|--help`),
		map[string]role{"-c": endsCode, "-m": runsOther, "-V": readsNoInput, "-i": interactive}}
	node = interpreter{Node,
		options.New(leading, `-e|--eval= -p|--print -i|--interactive -v|--version|-h|--help|-c|--check|--test
			--run= -r|--require= --import= --preload= --loader= --experimental-loader= --input-type= -C|--conditions=
			--env-file= --env-file-if-exists= --title= --inspect-port= --disable-warning= --unhandled-rejections=
			--redirect-warnings= --icu-data-dir= --openssl-config= --dns-result-order= --watch-path= --cwd=
			--max-http-header-size= --diagnostic-dir= --report-dir= --project= --tsconfig= --config= --ext=`),
		map[string]role{"-e": givesCode, "-p": printsCode, "-i": interactive, "-v": readsNoInput, "--run": runsOther}}
	perl = interpreter{Perl,
		options.New(leading, `-e|-E= -I= -M=? -m=? -i=? -F=? -x=? -C=? -D=? -V=? -v|--version|-h|--help`),
		map[string]role{"-e": givesCode, "-v": readsNoInput, "-V": readsNoInput}}
	ruby = interpreter{Ruby,
		options.New(leading, `-e= -r= -I= -C= -X= -E|--encoding= --external-encoding= --internal-encoding=
			--enable= --disable= -F=? -i=? -x=? -K=? -W=? -h|--help|--version|-c`),
		map[string]role{"-e": givesCode, "-h": readsNoInput}}
	awk = interpreter{Awk,
		options.New(options.Leading, `-F|--field-separator= -v|--assign= -f|--file|-E|--exec= -e|--source=
			-i|--include= -l|--load= -W= -d=? -D=? -L=? -o=? -p=? -V|--version|-h|--help`),
		map[string]role{"-e": givesCode, "-f": givesFile, "-V": readsNoInput}}
	php = interpreter{Unread,
		options.New(leading, `-r|--run|-R|-B|-E= -f|--file|-F= -c= -d= -z= -t= -v|--version|-h|--help|-l|-i|-m|-s|-w|-S`),
		map[string]role{"-r": givesCode, "-f": givesFile, "-v": readsNoInput}}
	lua = interpreter{Unread,
		options.New(leading, `-e= -l= -i -v`),
		map[string]role{"-e": givesCode, "-i": interactive, "-v": readsNoInput}}
)

var interpreters = table.ByName(map[string]*interpreter{
	"python pythonw pypy py ipython micropython": &python,
	"node nodejs bun deno tsx ts-node":           &node,
	"perl":                                       &perl,
	"ruby jruby truffleruby":                     &ruby,
	"awk gawk mawk nawk goawk original-awk":      &awk,
	"php":                                        &php,
	"lua luajit":                                 &lua,
})

// Recognise reports whether program, a base name, is an interpreter, and where
// args tell it to find its code.
func Recognise(program string, args []word.Word) (Invocation, bool) {
	name := unversioned(program)
	i, ok := interpreters[name]
	if !ok {
		return Invocation{}, false
	}
	r := reader{Invocation: Invocation{Language: i.language}, args: args, operandIsCode: i.language == Awk}
	operand := r.readOptions(i, 0)
	if (name == "bun" || name == "deno") && !r.settled && operand < len(args) {
		switch subcommand, _ := args[operand].Value(); subcommand {
		case "eval":
			r.operandIsCode = true
			fallthrough
		case "run", "repl":
			operand = r.readOptions(i, operand+1)
		}
	}
	switch {
	case r.settled:
	case operand == len(args):
		r.Stdin = !r.operandIsCode
	case i == &php && operand > 0 && args[operand-1].Is("--"):
		// What follows is for the code, as in `php -- --quiet`.
		r.Stdin = true
	case r.operandIsCode:
		r.Code = append(r.Code, Code{args[operand], operand})
	default:
		r.runs(args[operand], operand)
	}
	return r.Invocation, true
}

// unversioned turns python3.12, python3.13t and gawk-5.1 into plain names.
func unversioned(program string) string {
	name := strings.TrimSuffix(strings.ToLower(program), ".exe")
	digit := strings.IndexAny(name, "0123456789")
	if digit < 0 || strings.Trim(name[digit:], "0123456789.dmtu") != "" {
		return name
	}
	return strings.TrimSuffix(name[:digit], "-")
}

type reader struct {
	Invocation
	args []word.Word
	// settled is set once the options have said what runs.
	settled       bool
	operandIsCode bool
}

// readOptions reads from args[start], and returns the first operand's index or len(args).
func (r *reader) readOptions(i *interpreter, start int) int {
	parsed := i.options.Parse(r.args[start:])
	for _, option := range parsed.Options {
		at := start + option.End - 1
		switch role := i.roles[option.Name]; {
		case role == interactive:
			r.Stdin = true
		case role == runsOther:
			r.settled = true
			return len(r.args)
		case role == readsNoInput:
			r.settled = r.settled || len(parsed.Operands) == 0 && options.Stands(parsed.Options, option.Name)
		case role == printsCode && !option.HasValue:
			r.operandIsCode = true
		case role == 0 || !option.HasValue:
		case role == givesFile:
			r.settled = true
			r.runs(option.Value, at)
		default:
			r.settled = true
			r.Code = append(r.Code, Code{option.Value, at})
			if role == endsCode {
				return len(r.args)
			}
		}
	}
	if len(parsed.Operands) == 0 {
		return len(r.args)
	}
	return start + parsed.Operands[0]
}

var standardInput = []string{"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}

func (r *reader) runs(file word.Word, at int) {
	if name, _ := file.Value(); slices.Contains(standardInput, name) {
		r.Stdin = true
	} else {
		r.File, r.FileArg = &file, at
	}
}
