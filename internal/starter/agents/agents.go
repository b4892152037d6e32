// Package agents holds the first policy for coding agents. One policy serves all
// hosts, so that those in a project can share it, and none can unhook another.
package agents

import (
	"bytes"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json/jsontext"
)

//go:embed policy.json.tmpl
var source string

// Parts of the regular expressions by which the policy knows what it guards.
const (
	folder = `\.(claude|codex|gemini|cursor)`
	// name is that of a file in a folder which can add, disable or distrust a hook.
	name = `(settings(\.local)?\.json|hooks\.json|config\.toml|trustedFolders\.json)`
	// managed holds an administrator's settings, on Linux, macOS and Windows.
	managed = `(etc|Application Support|ProgramData|Program Files)/((claude-?code|codex|gemini-?cli)/|cursor/hooks\.json)`
	// config names the policies and the admins, wherever it is.
	config = `regent(-admins)?\.ya?ml$`
	// state is Regent's own folders.
	state = `(\.regent|(\.local/state|Application Support|AppData/Local)/regent)(/|$)`

	// words is any part of one command.
	words = `('[^']*'|"[^"]*"|[^;&|\n])*`
	// changers are programs that change any file they name, and copiers any but the first.
	changers = `rm|unlink|mv|ln|tee|sponge|truncate|shred|chmod|git (checkout|restore)|(sed|perl|yq)\b` + words + `\s-(-in-place|\w*i)\S*`
	copiers  = `cp|install|rsync`
	// change is all of a command up to a word that names a file which it changes.
	change = `(>\|?\s*|\bof=|(^|[\s;&|("'/])(` + changers + `|(` + copiers + `)(\s+-\S+)*\s+[^-\s]\S*)(\s` + words + `)?\s)`
	// above is what such a word may have before the file's own name.
	above = `("[^"]*/|'[^']*/|[^\s;&|]*/)?["']?`
	// wordEnd follows the last character of a word.
	wordEnd = `["']?($|[\s;&|)])`
)

// Policy returns the policy's text. Beside the hosts' usual settings it guards
// the given files, which are absolute paths and should include the policy's own.
func Policy(guarded ...string) ([]byte, error) {
	files := []string{`(^|/)` + folder + `(/` + name + `)?$`, `/` + managed, `(^|/)` + state, `(^|/)` + config}
	// targets are the files that the preset self does not know by name.
	var targets []string
	for _, file := range guarded {
		file = filepath.ToSlash(file)
		if regexp.MustCompile(files[0]).MatchString(file) {
			continue
		}
		inTool, inCommand := patterns(file)
		files = append(files, inTool)
		if path.Base(file) != "policy.json" {
			targets = append(targets, inCommand)
		}
	}
	var commands string
	if len(targets) > 0 {
		commands = `(?i)` + change + above + `(` + strings.Join(slices.Compact(targets), "|") + `)` + wordEnd
	}

	policy := template.Must(template.New("policy").Funcs(template.FuncMap{"json": quote}).Parse(source))
	var text bytes.Buffer
	err := policy.Execute(&text, map[string]string{
		"Files":    `(?i)` + strings.Join(slices.Compact(files), "|"),
		"Commands": commands,
		"Reason":   "This would change Regent's policy, or the settings that hold its hook. Tell the user what should change instead.",
	})
	return text.Bytes(), err
}

// patterns match a guarded file as a file tool's path, and in a command.
func patterns(file string) (inTool, inCommand string) {
	dir, base := path.Split(file)
	whole := regexp.QuoteMeta(file)
	switch {
	case regexp.MustCompile(`^` + name + `$`).MatchString(base):
		whole = regexp.QuoteMeta(dir) + name // a host's folder, in an unusual place
	case path.Ext(base) != "":
		// Text alone does not say where a relative path starts, so the name counts.
		base = regexp.QuoteMeta(base)
		return `^(` + regexp.QuoteMeta(dir) + `|(\./)?)` + base + `$`, base
	}
	return `^` + whole + `$`, whole
}

func quote(s string) (string, error) {
	quoted, err := jsontext.AppendQuote(nil, s)
	return string(quoted), err
}
