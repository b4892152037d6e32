package inline

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// arguments are those of one call, with the fields of its options among them.
type arguments []argument

// positional returns the nth argument that has no key.
func (a arguments) positional(n int) value {
	for _, arg := range a {
		if arg.key == "" {
			if n == 0 {
				return arg.value
			}
			n--
		}
	}
	return value{}
}

func (a arguments) option(keys ...string) value {
	for _, arg := range a {
		if slices.Contains(keys, arg.key) {
			return arg.value
		}
	}
	return value{}
}

// first returns the first argument, which may be given by name.
func (a arguments) first() value {
	if v := a.positional(0); v.kind != nothing {
		return v
	}
	return a.option("args", "cmd", "command", "path")
}

func (a arguments) enabled(key string) bool {
	v := a.option(key)
	return v.kind != nothing && !strings.EqualFold(v.name, "false")
}

func (a arguments) items() []parts {
	var items []parts
	for _, arg := range a {
		if arg.key == "" {
			items = append(items, arg.asItems()...)
		}
	}
	return items
}

// invoke returns what a call gives, and reports what it runs.
func (e *evaluator) invoke(callee value, written []argument) value {
	run := e.functions[callee.name]
	if run == nil && callee.member == "" {
		if callee.isText() { // a constant such as Path.home
			return callee
		}
		e.variableMethod(callee, written)
		return value{kind: opaque, chain: e.called(callee.name+callee.chain, written)}
	}
	var args arguments
	for _, arg := range written {
		if arg.kind != object || arg.key != "" {
			args = append(args, argument{arg.key, e.charge(arg.value)})
			continue
		}
		for _, field := range arg.fields {
			if field.key != "" {
				args = append(args, argument{field.key, e.charge(field.value)})
			}
		}
	}
	if run == nil {
		return e.method(e.charge(callee), args)
	}
	return run(e, args)
}

func (e *evaluator) report(c Call, args arguments) {
	c.Dir = e.dir
	if dir := args.option("cwd", "chdir"); dir.isText() && !dir.parts.isComputed() {
		c.Dir = new(dir.parts.word())
	}
	e.calls = append(e.calls, c)
}

// script reports a script. If the code works out its start, only the commands
// after the first are literal, so the null command takes that place.
func (e *evaluator) script(script parts, args arguments) {
	merged := parts(script.word().Parts)
	if !slices.ContainsFunc(merged, func(p word.Part) bool { return p != computed && p != word.Part{} }) {
		return
	}
	if merged[0] == computed {
		merged[0] = word.Part{Text: ":"}
	}
	e.report(Call{Script: merged.word()}, args)
}

// argv reports a command, unless the code works out its program's name.
func (e *evaluator) argv(items []parts, args arguments) {
	if len(items) == 0 {
		return
	}
	words := make([]word.Word, len(items))
	for i, item := range items {
		words[i] = item.word()
	}
	for _, part := range slices.Backward(words[0].Parts) {
		if part == computed {
			return
		}
		if strings.Contains(part.Text, "/") {
			break
		}
	}
	e.report(Call{Argv: words}, args)
}

// feed reports input as a script if the command that reads it is a bare shell.
func (e *evaluator) feed(command, input parts, args arguments) {
	if programs.Dialect(programs.Name(command.known())) != "" {
		e.script(input, args)
	}
}

// command reports one text as a script, and several as a program and its arguments.
func (e *evaluator) command(items []parts, args arguments) value {
	if len(items) != 1 {
		e.argv(items, args)
	} else {
		e.script(items[0], args)
		e.feed(items[0], args.option("input", "stdin_data").asText(), args)
	}
	return value{kind: opaque}
}

// runsAll is Perl's and Ruby's system.
func runsAll(e *evaluator, args arguments) value { return e.command(args.items(), args) }

// runsFirst is os.system and subprocess.run. With shell=True the first element
// of a list is the script.
func runsFirst(e *evaluator, args arguments) value {
	items := args.first().asItems()
	if args.enabled("shell") {
		items = items[:min(1, len(items))]
	}
	return e.command(items, args)
}

// spawns is Node's spawn(program, [arguments], {shell}).
func spawns(e *evaluator, args arguments) value {
	items := []parts{args.first().asText()}
	for _, rest := range []value{args.positional(1), args.option("args")} {
		if rest.kind == list {
			items = append(items, rest.items...)
		}
	}
	if args.enabled("shell") {
		items = []parts{join(items, " ")}
	}
	return e.command(items, args)
}

// execs is os.execv and its like, where the program follows skip arguments and
// is itself followed by the name that it runs under.
func execs(skip int) function {
	return func(e *evaluator, args arguments) value {
		if items := args.items(); len(items) > skip+1 {
			e.argv(slices.Delete(items[skip:], 1, 2), args)
		}
		return value{kind: opaque}
	}
}

// opensPerlPipe is open(F, "command |") and open(F, "-|", command...).
func opensPerlPipe(e *evaluator, args arguments) value {
	items := args.items()
	if len(items) > 2 {
		if mode := strings.TrimSpace(items[1].known()); strings.HasPrefix(mode, "-|") || strings.HasPrefix(mode, "|-") {
			e.command(items[2:], nil)
		} else {
			e.use(accessOf(mode), args.positional(2), false)
		}
	} else if len(items) == 2 {
		script, writes := items[1].cutPrefix("|")
		script, reads := script.cutSuffix("|")
		if writes || reads {
			e.script(script, nil)
		} else {
			e.opensWithMode(args.positional(1))
		}
	}
	return value{kind: opaque}
}

// opensRubyPipe is open("|command"), or else open(file).
func opensRubyPipe(e *evaluator, args arguments) value {
	if script, ok := args.first().asText().cutPrefix("|"); ok {
		e.script(script, nil)
		return value{kind: opaque}
	}
	return opens(e, args)
}

// The commands that stand for delete calls.
const (
	removeFile   = "rm"
	removeFolder = "rmdir"
	removeTree   = "rm -r -f"
)

func removesFirst(command string) function {
	return func(e *evaluator, args arguments) value { return e.remove(command, args.first().asItems(), args) }
}

func removesAll(command string) function {
	return func(e *evaluator, args arguments) value { return e.remove(command, args.items(), args) }
}

func (e *evaluator) remove(command string, paths []parts, args arguments) value {
	if args.enabled("recursive") {
		command = removeTree
	}
	paths = slices.DeleteFunc(paths, parts.isComputed)
	// A path is never a flag.
	if slices.ContainsFunc(paths, func(p parts) bool {
		first := p.word().Parts[0]
		return first.Kind == word.Unknown || strings.HasPrefix(first.Text, "-")
	}) {
		command += " --"
	}
	if len(paths) > 0 {
		e.argv(append(literal(command).split(blanks).items, paths...), nil)
	}
	return value{kind: opaque}
}

func changesDir(e *evaluator, args arguments) value {
	e.dir = nil
	if dir := args.first().asText(); !dir.isComputed() && dir.size() <= maxDir {
		e.dir = new(dir.word())
	}
	return value{kind: opaque}
}

// maxDir is the longest path that a system takes.
const maxDir = 4096
