package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// hooks has the code that entries can name. A hook takes the place of
// [unwrapper.subcommand] and [unwrapper.command], and may call them.
func hooks() map[string]func(*unwrapper) {
	return map[string]func(*unwrapper){
		"each-operand": eachOperandIsScript, "optional-number": optionalNumber, "stdin": readsScript, "versioned": versioned,

		"container": container, "entr": entr, "env": env, "fd": fd, "find": find, "git": git, "git-settings": gitSettings,
		"jobs": jobs, "npm-exec": npmExec, "parallel": parallel, "pnpm-exec": pnpmExec, "screen": screen,
		"ssh": ssh, "ssh-settings": sshOptions, "strace": strace, "su": su, "sudo": sudo, "tar": tar, "tmux": tmux,
		"tmux-if": tmuxIf, "tmux-keys": sendKeys, "uv-run": uvRun, "xargs": xargs,
	}
}

func jobs(u *unwrapper) {
	if u.Has("-x") {
		u.command()
	}
}

func entr(u *unwrapper) {
	if u.Has("-s") {
		u.form = asScript
	}
	u.command()
}

// optionalNumber is for a program whose command may follow a priority or a version.
func optionalNumber(u *unwrapper) {
	if len(u.Operands) > 0 && looksLikeValue(u.args[u.Operands[0]]) {
		u.Operands = u.Operands[1:]
	}
	u.command()
}

func tar(u *unwrapper) {
	for _, value := range u.givenInAnyReading("--checkpoint-action") {
		if action, script, found := value.Cut("="); found && action == "exec" {
			u.runScript(script)
		}
	}
}

func eachOperandIsScript(u *unwrapper) {
	for _, script := range u.words(u.Operands) {
		u.runScript(script)
	}
}

func readsScript(u *unwrapper) { u.Runs = append(u.Runs, u.base) }

// strace pipes its log to a script if the file's name starts with | or !.
func strace(u *unwrapper) {
	if file, _ := u.Last("-o"); strings.HasPrefix(file.Head(), "|") || strings.HasPrefix(file.Head(), "!") {
		u.runScript(file.From(1))
	}
	u.command()
}

// env reads the words of -S as further arguments of its own.
func env(u *unwrapper) {
	split := slices.IndexFunc(u.Options, func(o Option) bool { return o.Name == "-S" })
	if split < 0 {
		if len(u.Operands) > 0 && u.args[u.Operands[0]].Is("-") {
			u.Operands = u.Operands[1:]
		}
		u.command()
		return
	}
	option := u.Options[split]
	text, known := option.Value.Value()
	words, plain := word.SplitQuoted(word.Of(text), false)
	if !known || !plain || strings.ContainsAny(text, `$\#`) {
		u.Unclear = "The string after env -S holds expansions or escapes that are not known before it runs. Write the command without -S."
	}
	u.wrap(option.Index, len(u.args))
	u.runArgv(slices.Concat([]word.Word{word.Of("env")}, words, u.args[option.End:]))
}

// sudo starts in the user's home given -i, and then a shell expands each $.
func sudo(u *unwrapper) {
	if u.Has("-i") {
		u.base.Dirs = slices.Insert(u.base.Dirs, 0, home)
	}
	if u.Has("-i -s") && slices.ContainsFunc(u.words(u.Operands), func(arg word.Word) bool { return strings.Contains(arg.Head(), "$") }) {
		u.Unclear = "With -i or -s, sudo has a shell expand the variables in its command. Leave the option out."
	}
	u.command()
}

// su hands what follows the user's name to that user's shell.
func su(u *unwrapper) {
	if u.Has("-u") {
		u.command()
		return
	}
	operands := u.words(u.Operands)
	if len(operands) > 0 && operands[0].Is("-") {
		operands, u.base.Dirs = operands[1:], []word.Word{home}
	}
	if u.Has("-l") {
		u.base.Dirs = []word.Word{home}
	}
	if u.unclearOption(); slices.ContainsFunc(u.args, func(arg word.Word) bool { return arg.Splits }) {
		u.unclearWord()
	}
	operands = operands[min(1, len(operands)):]
	shell, named := u.Last("-s")
	script, scripted := u.Last("-c")
	switch {
	case named && scripted:
		u.runArgv(append([]word.Word{shell, word.Of("-c"), script}, operands...))
	case named:
		u.runArgv(append([]word.Word{shell}, operands...))
	case scripted:
		u.runScript(script, operands...)
	case len(operands) > 0:
		u.runArgv(append([]word.Word{word.Of("sh")}, operands...))
	default:
		readsScript(u)
	}
}
