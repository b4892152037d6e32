package inline

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// use reports what is done with a file, unless the code works out all of its path.
func (e *evaluator) use(access programs.Access, file value, tree bool) {
	if file.kind == name {
		file = e.charge(e.variables[file.written].value)
	}
	if !file.isText() {
		return
	}
	path := slices.Clone(file.parts)
	if e.dir != nil && !path.isComputed() {
		path = descend(slices.Clone(e.dir.Parts), path)
	}
	// Unlike a shell's variable, a computed folder is hardly ever empty.
	for i, part := range path {
		if part == computed {
			path[i].Kind = word.NonEmpty
		}
	}
	e.uses = append(e.uses, programs.Use{Access: access, Word: path.word(), Tree: tree})
}

// accessOf reads the mode in which a file is opened.
func accessOf(mode string) programs.Access {
	if mode, _, _ = strings.Cut(mode, ":"); strings.ContainsAny(mode, "wax>") {
		return programs.Write
	}
	return programs.ReadFile
}

func (e *evaluator) open(file, mode value, args arguments) value {
	how := mode.parts.known() + args.option("mode").parts.known()
	e.use(accessOf(how), file, false)
	if strings.Contains(how, "r") && strings.Contains(how, "+") {
		e.use(programs.Write, file, false)
	}
	return value{kind: opaque}
}

func opens(e *evaluator, args arguments) value {
	if file := args.option("file"); file.kind != nothing {
		return e.open(file, value{}, args)
	}
	return e.open(args.first(), args.positional(1), args)
}

// opensWithMode is Perl's open(F, "<file").
func (e *evaluator) opensWithMode(file value) {
	for _, mode := range []string{">>", ">", "<"} {
		if rest, found := file.asText().cutPrefix(mode); found {
			rest, _ = rest.cutPrefix(" ")
			e.use(accessOf(mode), value{kind: text, parts: rest}, false)
			return
		}
	}
	e.use(programs.ReadFile, file, false)
}

func readsFirst(e *evaluator, args arguments) value {
	e.use(programs.ReadFile, args.first(), false)
	return value{kind: opaque}
}

func writesFirst(e *evaluator, args arguments) value {
	e.use(programs.Write, args.first(), false)
	return value{kind: opaque}
}

func copies(e *evaluator, args arguments) value {
	e.use(programs.ReadFile, args.first(), true)
	e.use(programs.Write, args.positional(1), false)
	return value{kind: opaque}
}

func moves(e *evaluator, args arguments) value {
	e.use(programs.Delete, args.first(), true)
	return copies(e, args)
}

var fileMethods = table.ByName(map[string]programs.Access{
	"read_text read_bytes read readlines binread": programs.ReadFile,
	"write_text write_bytes write binwrite":       programs.Write,
})

// fileMethod calls a method of a pathlib.Path or a Pathname.
func (e *evaluator) fileMethod(file value, member string, args arguments) value {
	if member == "open" {
		return e.open(file, args.positional(0), args)
	}
	if access, known := fileMethods[member]; known {
		e.use(access, file, false)
	}
	return value{kind: opaque}
}

// variableMethod is [evaluator.fileMethod] for a path in a variable, or for an object that
// is told to read one.
func (e *evaluator) variableMethod(callee value, args arguments) {
	variable, member, _ := strings.Cut(callee.name, ".")
	if e.variables[variable].kind == path {
		e.fileMethod(e.charge(e.variables[variable].value), member, args)
	} else if member == "read" { // as of a ConfigParser
		e.use(programs.ReadFile, e.charge(args.first()), false)
	}
}

// prints reports the environment variables among its arguments.
func prints(e *evaluator, args arguments) value {
	for _, arg := range args {
		if variable := arg.environment(); variable != "" {
			e.uses = append(e.uses, programs.Use{Access: programs.Print, Word: word.Of(variable)})
		}
	}
	return value{kind: opaque}
}

// Printed returns the environment variables that are shown if some JavaScript's value is.
func Printed(code ...word.Word) []programs.Use {
	_, uses := Read(Node, slices.Concat([]word.Word{word.Of("console.log(")}, code, []word.Word{word.Of(")")})...)
	return slices.DeleteFunc(uses, func(use programs.Use) bool { return use.Access != programs.Print })
}

// environment returns the environment variable that a value is, or * for all of them.
func (v value) environment() string {
	for _, all := range []string{"os.environ", "process.env", "ENV"} {
		if v.name == all {
			return "*"
		}
		if variable, found := strings.CutPrefix(v.name, all+"."); found {
			return variable
		}
	}
	return v.variable
}

func givesEnvironment(_ *evaluator, args arguments) value {
	return value{kind: opaque, variable: args.first().environment()}
}

var plainRead = lazy.Regexp(`\b(?:file_get_contents|readfile|file|io\.lines|(?:fopen|io\.open))\s*\(\s*(getenv\(.HOME.\)\s*\.\s*)?["']([^"']+)["']\s*(?:\)|,\s*["']r)`)

// PlainReads returns the files that PHP or Lua code reads by a literal name.
func PlainReads(code ...word.Word) (uses []programs.Use) {
	for _, found := range plainRead().FindAllStringSubmatch(word.Join(code, "\n").String(), -1) {
		if found[1] != "" {
			found[2] = "~" + found[2]
		}
		uses = append(uses, programs.Use{Access: programs.ReadFile, Word: word.Path(found[2])})
	}
	return uses
}
