package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// codeKind says what kind of code a variable holds.
type codeKind uint8

const (
	// holdsCommand is a script that some program runs, such as a pager.
	holdsCommand codeKind = iota + 1
	// holdsHook is a script that the shell itself runs.
	holdsHook
	// holdsPrompt is text that the shell expands.
	holdsPrompt
	// holdsFile is the name of a script, which the shell expands.
	holdsFile
	// holdsRules changes how the shell reads later commands.
	holdsRules
)

var codeVariables = table.ByName(map[string]codeKind{
	`PAGER MANPAGER GIT_PAGER GH_PAGER AWS_PAGER SYSTEMD_PAGER PSQL_PAGER BROWSER LESSOPEN LESSCLOSE
		EDITOR VISUAL FCEDIT GIT_EDITOR GIT_SEQUENCE_EDITOR SUDO_EDITOR KUBE_EDITOR
		GIT_SSH GIT_SSH_COMMAND GIT_PROXY_COMMAND GIT_EXTERNAL_DIFF GIT_ASKPASS SSH_ASKPASS SUDO_ASKPASS RSYNC_RSH`: holdsCommand,
	"PROMPT_COMMAND":           holdsHook,
	"PS0 PS1 PS2 PS4 MAILPATH": holdsPrompt,
	"BASH_ENV ENV":             holdsFile,
	"BASH_CMDS BASH_ALIASES histchars GIT_CONFIG_PARAMETERS": holdsRules,
})

// codeVariable walks the value of a variable that holds code.
func (w *walker) codeVariable(name string, v word.Word) {
	h := codeVariables[name]
	if strings.HasPrefix(name, "BASH_FUNC_") {
		h, v = holdsCommand, word.Concat(word.Of("f"), v)
	}
	if name == "SHELLOPTS" || name == "BASHOPTS" {
		for _, option := range word.Split(v, ":") {
			w.setOption(option, true)
		}
	}
	w.posixMode = w.posixMode || name == "POSIXLY_CORRECT"
	if h == 0 || slices.Contains(w.handling, name) {
		return
	}
	w.handling = append(w.handling, name)
	v = withoutOldValue(name, v)
	switch h {
	case holdsCommand:
		v = v.From(len(v.Head()) - len(strings.TrimLeft(v.Head(), "|")))
		w.child(call{}, nil, func() { w.runText(name, call{index: -1}, v, posix) })
	case holdsHook:
		w.handler(name, call{index: -1}, v, true)
	case holdsPrompt:
		w.prompt(v, name, false)
	case holdsFile:
		w.startupFile(name, v)
	case holdsRules:
		w.refuse(Dynamic, "Setting "+name+" changes what later commands mean. Write the commands out instead.")
	}
	w.handling = w.handling[:len(w.handling)-1]
}

// withoutOldValue drops the $NAME from NAME="more; $NAME", which adds nothing.
func withoutOldValue(name string, v word.Word) word.Word {
	var b word.Builder
	for _, part := range v.Parts {
		if part.Kind == word.Unknown && strings.Trim(part.Text, "${}") == name {
			b.AddText(" x= ")
		} else {
			b.Add(part)
		}
	}
	return b.Word()
}

// prompt walks text that bash expands as a prompt. Unless strict is set, the
// variables that the script inherits are taken to hold no code.
func (w *walker) prompt(text word.Word, name string, strict bool) {
	if o := w.originOf(text); o.chosen || strict && text.Has(word.Unknown) {
		u := Unresolved{Cause: Dynamic, CodeFrom: o.from,
			Reason: "Bash runs the substitutions in " + name + ", whose text is not known before it runs. Write it out."}
		// A script shows only PS4, when it is traced.
		if codeVariables[name] == holdsPrompt && name != "PS4" && !strict {
			w.atPrompt = append(w.atPrompt, u)
		} else {
			w.unresolved(u)
		}
	}
	src := w.sourceOf(text, bash)
	if !w.enter() {
		return
	}
	defer w.leave(w.src)
	w.src = src
	w.perhaps(func() {
		w.makeUncertain()
		w.document(decodePrompt(src.text))
	})
}

// decodePrompt makes the characters that a prompt can spell with backslashes.
func decodePrompt(text string) string {
	var b strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return b.String() + text
		}
		b.WriteString(before)
		n, size := leadingNumber(after, 8, 3)
		switch {
		case size > 0 && byte(n) != 0:
			b.WriteByte(byte(n))
		case after[0] == '\\':
			b.WriteByte('\\')
		}
		text = after[max(size, 1):]
	}
}

// startupFile follows BASH_ENV and ENV. ENV is also a common name for a stage.
func (w *walker) startupFile(name string, file word.Word) {
	if _, known := file.Value(); !known && name == "ENV" {
		return
	}
	w.prompt(file, name, false)
	if in := w.fileStream(file, stream{kind: piped, from: w.input().from}); in.kind == piped && name != "ENV" {
		w.child(call{}, nil, func() { w.runStream("bash", call{index: -1}, in, bash) })
	}
}

// handler walks code that the shell may run at any later time. If anytime is
// not set, that is only when it exits.
func (w *walker) handler(name string, c call, code word.Word, anytime bool) {
	d := w.src.dialect
	if w.interactive && name != "alias" {
		w.keepHandler(keptHandler{name, code})
	}
	walk := func() {
		w.subshell(func() outcome {
			w.frame = nil
			w.makeUncertainForLater()
			before := w.state
			w.runText(name, c, code, d)
			if anytime && w.merge(before, w.state) != before {
				w.variablesVolatile = true
			}
			if anytime && !sameDirs(before.dirs, w.state.dirs) {
				w.trapDirs = unionDirs(unionDirs(w.trapDirs, w.state.dirs), []Dir{somewhere})
			}
			return w.done()
		})
	}
	first := w.mark()
	walk()
	w.later = append(w.later, func() {
		again := w.mark()
		c.index = -1
		if w.handled++; w.handled <= MaxDepth {
			walk()
			w.dropRepeated(first.within(again), again)
		}
	})
}
