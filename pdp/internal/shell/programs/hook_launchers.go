package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// versioned runs a command whose name may carry a version, as in prettier@3.
func versioned(u *unwrapper) {
	u.command()
	if n := len(u.Runs); n > 0 && len(u.Runs[n-1].Argv) > 0 {
		words := slices.Clone(u.Runs[n-1].Argv)
		if name, known := words[0].Value(); known && strings.LastIndexByte(name, '@') > 0 {
			words[0] = word.Of(name[:strings.LastIndexByte(name, '@')])
		}
		u.Runs[n-1].Argv = words
	}
}

// npmExec is like npx, but -- may also follow the command's name.
func npmExec(u *unwrapper) {
	if len(u.Operands) == 0 {
		return
	}
	// The words after the name may be npm's own options or the command's.
	words := slices.Clone(u.args[u.Operands[0]:])
	if i := slices.IndexFunc(words, func(arg word.Word) bool { return arg.Is("--") }); i >= 0 {
		words = slices.Delete(words, i, i+1)
	}
	if slices.ContainsFunc(u.Options, func(o Option) bool { return !o.Known && !o.HasValue && o.Index < u.Operands[0] }) {
		u.unclearOption()
	}
	u.wrap(u.Operands[0], len(u.args))
	u.runArgv(words)
}

func pnpmExec(u *unwrapper) {
	if slices.ContainsFunc(u.args[:u.next], func(arg word.Word) bool { return arg.Is("-c") || arg.Is("--shell-mode") }) || u.Has("-c") {
		u.form = asScript
	}
	versioned(u)
}

// uvRun hands modules, scripts and standard input to Python.
func uvRun(u *unwrapper) {
	u.command()
	if len(u.Runs) == 0 {
		return
	}
	run := &u.Runs[len(u.Runs)-1]
	switch first := run.Argv[0]; {
	case u.Has("-m"):
		run.Argv = append([]word.Word{word.Of("python"), word.Of("-m")}, run.Argv...)
	case u.Has("-s") || first.Is("-") || strings.HasSuffix(first.String(), ".py"):
		run.Argv = append([]word.Word{word.Of("python")}, run.Argv...)
	}
}
