package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// tmux reads a list of commands with ; between them.
func tmux(u *unwrapper) {
	if len(u.Operands) == 0 {
		return
	}
	all, base, program := u.args, u.base, u.entry
	for start := u.Operands[0]; start < len(all) && u.spend(8); {
		end := start + slices.IndexFunc(all[start:], func(arg word.Word) bool { return arg.Is(";") })
		if end < start {
			end = len(all)
		}
		if name, _ := all[start].Value(); program.subcommand(name).wraps() && u.spend(end-start) {
			u.args, u.next, u.base = all[:end], start+1, base
			u.base.NoInput = true
			u.read(program.subcommand(name))
		}
		start = end + 1
	}
	u.args = all
}

func tmuxIf(u *unwrapper) {
	for i, script := range u.words(u.Operands) {
		if i > 0 {
			script = word.Concat(word.Of("tmux "), script)
		}
		u.runScript(script)
	}
}

// tmuxKey returns what the name of a key types. An interrupt starts a new line.
func tmuxKey(name string) (text string, named bool) {
	switch name {
	case "enter", "c-m", "c-j", "kpenter", "c-c":
		return "\n", true
	case "space":
		return " ", true
	}
	return "", listed("c-d c-l c-z", name)
}

// sendKeys takes what is typed into a pane for a script.
func sendKeys(u *unwrapper) {
	var typed []word.Word
	for _, key := range u.words(u.Operands) {
		text, _ := key.Value()
		name := strings.ToLower(text)
		if meaning, named := tmuxKey(name); named && !u.Has("-l") {
			key = word.Of(meaning)
		} else if u.Has("-H") || !u.Has("-l") && (listed("tab bspace up down left right escape home end dc", name) || len(name) == 3 && name[1] == '-') {
			u.Unclear = "Keys that edit or recall a line make it unclear what tmux would run. Send the whole command and Enter."
		}
		typed = append(typed, key)
	}
	if len(typed) > 0 && !u.Has("-X") {
		u.base.Typed = true
		u.runScript(word.Concat(typed...))
	}
}

// screen starts a command, or with -X sends one of its own to a session.
func screen(u *unwrapper) {
	words := u.words(u.Operands)
	u.base.NoInput = true
	switch {
	case !u.Has("-X"):
		u.command()
	case len(words) < 2:
	case words[0].Is("stuff"):
		typed := word.Join(words[1:], " ")
		for _, enter := range []string{`\n`, `\r`, `\015`, "^M", "\r"} {
			typed = word.Replace(typed, enter, word.Of("\n"))
		}
		u.base.Typed = true
		u.runScript(typed)
	case words[0].Is("screen") || words[0].Is("exec"):
		u.runArgv(words[1:])
	}
}
