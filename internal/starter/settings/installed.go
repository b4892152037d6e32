package settings

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/regent/regent/internal/source"
)

// Invocation is a command line that runs "regent hook" or "regent proxy".
type Invocation struct {
	Program string
	// Flags are the words after the subcommand, without a server's command.
	Flags []string
}

// Flag returns the value of the flag with one of these spellings, or "".
func (c Invocation) Flag(spellings ...string) (value string) {
	for i, word := range c.Flags {
		name, attached, isAttached := strings.Cut(word, "=")
		switch {
		case !slices.Contains(spellings, name):
		case isAttached:
			value = attached
		case i+1 < len(c.Flags):
			value = c.Flags[i+1]
		}
	}
	return value
}

// Hook is a handler in a host's settings that runs Regent.
type Hook struct {
	// Line is the whole command.
	Line string
	// Invocation is empty if the line is a script, and not one command.
	Invocation
	// FromInit is set if the line is as init writes it, but for added flags.
	FromInit bool
	// FailsOpen is set if the call would run when the program is missing.
	FailsOpen bool

	pointer string
}

// IsShared reports whether the hook finds its policy from the project's folder.
func (k Hook) IsShared() bool { return slices.Contains(k.Flags, inProjectFlag) }

// Hooks returns the different commands by which the settings at path run Regent.
func (h Host) Hooks(path string) ([]Hook, error) {
	text, err := read(path)
	if err != nil {
		return nil, err
	}
	_, d, err := openJSON(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	hooks := h.hooksIn(d)
	if forCalls := slices.DeleteFunc(slices.Clone(hooks), h.onlyReports); len(forCalls) > 0 {
		hooks = forCalls // The others follow these.
	}
	return slices.CompactFunc(hooks, func(a, b Hook) bool { return a.Line == b.Line }), nil
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (h Host) hooksIn(d *document) (hooks []Hook) {
	for _, event := range itemsOf(d.find("/hooks")) {
		for _, entry := range d.elements("/hooks/" + pointerEscapes.Replace(event.name)) {
			for _, handler := range append(d.elements(entry+"/hooks"), entry) {
				if hook, ok := h.readHook(d.literal(handler + "/command")); ok {
					hook.pointer = handler
					hooks = append(hooks, hook)
				}
			}
		}
	}
	return hooks
}

func (h Host) readHook(line string) (hook Hook, isRegent bool) {
	call := line
	for _, ending := range []string{posixGuard, powerShellGuard, posixPass, powerShellPass} {
		call = strings.TrimSuffix(call, ending)
	}
	hook = Hook{Line: line, FailsOpen: !strings.Contains(line, "exit 2")}
	// The variables stay, since only the host knows their values.
	words, _ := shell.Fields(strings.TrimPrefix(call, "& "), keepVariable) // a script has no words
	if i := slices.Index(words, "hook"); i > 0 && i+1 < len(words) && words[i+1] == h.Name {
		hook.Invocation = Invocation{words[i-1], words[i+2:]}
		hook.FromInit = i == 1 && call != line && hook.Flag("-p") != ""
	}
	return hook, hook.FromInit || regexp.MustCompile(`(?i)regent[^/\\\s]* hook `+h.Name+`\b`).MatchString(line)
}

func keepVariable(name string) string {
	if name == "IFS" {
		return ""
	}
	return "${" + name + "}"
}

// PlanRemoval works out how to take the hooks that init wrote out of the settings at path.
func (h Host) PlanRemoval(path string, receipts Receipts) (*Change, error) {
	c, err := planRemoval(path, h.Name, h.removeHooks, receipts)
	if err == nil && c.Needed() && c.after == nil && isLink(path) {
		c.after = []byte("{}\n") // the link must still lead somewhere
	}
	return c, err
}

// removeHooks returns nil if the file holds nothing else.
func (h Host) removeHooks(file []byte) ([]byte, error) {
	mark, d, err := openJSON(file)
	if err != nil {
		return nil, err
	}
	hooks := slices.DeleteFunc(h.hooksIn(d), func(k Hook) bool { return !k.FromInit })
	if len(hooks) == 0 {
		return file, nil
	}
	for _, hook := range slices.Backward(hooks) {
		if err := h.removeHandler(d, hook.pointer); err != nil {
			return nil, err
		}
	}
	compact := func(text string) string { return strings.Join(strings.Fields(text), "") }
	if compact(string(d.text)) == compact(d.format(h.required, "")) {
		return nil, nil
	}
	return slices.Concat(mark, d.text), nil
}

// removeHandler also removes the group, the event and "hooks", if they hold nothing else.
func (h Host) removeHandler(d *document, pointer string) error {
	for {
		if err := d.remove(pointer); err != nil {
			return err
		}
		if pointer = parentOf(pointer); pointer == "" || !d.isBare(pointer) {
			return nil
		}
		if pointer != "/hooks" && strings.HasSuffix(pointer, "/hooks") {
			pointer = parentOf(pointer)
		}
	}
}

// MissesCalls reports whether the settings at path leave an event or some tools without the hook.
func (h Host) MissesCalls(path string) bool {
	d := readDocument(path)
	hooks := h.hooksIn(d)
	return slices.ContainsFunc(h.events, func(e event) bool {
		handlers := h.handlers(d, e)
		return !slices.ContainsFunc(hooks, func(k Hook) bool { return slices.Contains(handlers, k.pointer) })
	})
}

// Switches returns the settings at path that turn every hook off.
func (h Host) Switches(path string) []string { return h.switchedOff(readDocument(path)) }

// MayIgnore returns why the host may pass over the settings at path, or "".
func (h Host) MayIgnore(path string) string {
	switch {
	case !h.comments && !readDocument(path).root.IsStandard():
		return "have comments or trailing commas"
	case h.ignoresLinks && behindLink(path):
		return "are behind a symbolic link"
	}
	return ""
}

// readDocument takes a file that cannot be read for an empty one. [Host.Hooks] reports it.
func readDocument(path string) *document {
	text, _ := read(path)
	_, d, err := openJSON(text)
	if err != nil {
		_, d, _ = openJSON(nil)
	}
	return d
}

// AwaitsTrust reports whether the host is Codex, and has never been told to trust
// the hooks at path. It cannot tell that a trusted hook has changed since.
func (h Host) AwaitsTrust(path string) bool {
	user, err := h.UserFile()
	if h.Name != "codex" || err != nil {
		return false
	}
	config, _ := read(filepath.Join(filepath.Dir(user), "config.toml")) // no file, no trust
	return !slices.ContainsFunc([]string{path, source.FollowLinks(path), quoteJSON(path)}, func(name string) bool {
		return bytes.Contains(config, []byte(strings.Trim(name, `"`)+":pre_tool_use:"))
	})
}

// Expanded returns the hook's command with its variables filled in, for the project in a folder.
func (k Hook) Expanded(project string) Invocation {
	words := append([]string{k.Program}, k.Flags...)
	for i, word := range words {
		if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
			word = "${HOME}/" + rest
		}
		words[i] = regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(word, func(variable string) string {
			if strings.HasSuffix(variable, "_PROJECT_DIR}") {
				return project
			}
			return os.ExpandEnv(variable)
		})
	}
	return Invocation{words[0], words[1:]}
}
