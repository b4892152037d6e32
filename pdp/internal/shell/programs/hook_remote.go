package programs

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// container runs the words after an image. They may be only arguments for the
// image's own program, which shows when they start with an option.
func container(u *unwrapper) {
	operands := u.commandOperands()
	if len(operands) > 0 && u.args[operands[0]].Is("--") {
		operands = operands[1:]
	}
	words := u.words(operands)
	if entry, found := u.Last("--entrypoint"); found && !entry.Is("") {
		words = append([]word.Word{entry}, words...)
	}
	if len(words) == 0 || strings.HasPrefix(words[0].Head(), "-") {
		return
	}
	if len(operands) > 0 {
		u.wrap(operands[0], len(u.args))
	}
	u.runArgv(words)
}

func ssh(u *unwrapper) {
	sshOptions(u)
	u.base.NoInput = u.Has("-n -f")
	if !u.Has("-N -W -O -G -Q -V -s") {
		u.command()
	}
}

// sshOptions runs the settings of -o that hold scripts.
func sshOptions(u *unwrapper) {
	for _, setting := range u.given("-o") {
		head := strings.TrimLeft(setting.Head(), " \t")
		end := strings.IndexAny(head, "= \t")
		if _, known := setting.Value(); end < 0 && !known {
			u.unclearWord()
		}
		if end < 0 || !listed("proxycommand localcommand remotecommand knownhostscommand", strings.ToLower(strings.Trim(head[:end], `"`))) {
			continue
		}
		script := setting.From(len(setting.Head()) - len(strings.TrimLeft(head[end:], "= \t")))
		if !script.Is("none") {
			u.Runs = append(u.Runs, Run{Script: &script, NoInput: true})
		}
	}
}
