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

const (
	// usualPlace matches the settings that the preset self knows by name.
	usualPlace = `(^|/)\.(claude|codex|gemini|cursor)/(settings(\.local)?\.json|hooks\.json)$`
	// settingsNames are the files of a host's folder that can add, disable or distrust a hook.
	settingsNames = "{settings.json,settings.local.json,hooks.json,config.toml,trustedFolders.json}"
)

// Policy returns the policy's text. Beside the hosts' usual settings it guards the
// given ones, which are absolute paths.
func Policy(settings ...string) ([]byte, error) {
	// A glob cannot escape these, so any one character stands in for each.
	plain := strings.NewReplacer("*", "?", "[", "?", "]", "?", "{", "?", "}", "?", `\`, "?")
	var globs []string
	for _, file := range settings {
		if file = filepath.ToSlash(file); regexp.MustCompile(usualPlace).MatchString(file) {
			continue
		}
		dir, name := path.Split(plain.Replace(file))
		if name == "settings.json" || name == "hooks.json" {
			name = settingsNames
		}
		if !slices.Contains(globs, dir+name) {
			globs = append(globs, dir+name)
		}
	}
	policy := template.Must(template.New("policy").Funcs(template.FuncMap{"json": quote}).Parse(source))
	var text bytes.Buffer
	err := policy.Execute(&text, globs)
	return text.Bytes(), err
}

func quote(s string) (string, error) {
	quoted, err := jsontext.AppendQuote(nil, s)
	return string(quoted), err
}
