package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// harmlessVariables neither choose what runs nor make a program write.
const harmlessVariables = `LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE
	CI PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONUTF8 RUST_BACKTRACE CARGO_TERM_COLOR GIT_TERMINAL_PROMPT
	DEBIAN_FRONTEND REPLY OPTARG OPTIND _`

// Programs and shells do read these lower-case variables.
var (
	readVariables = "cdpath fpath module_path histchars auto_resume"
	readPrefixes  = []string{"npm_", "pnpm_", "yarn_", "bun_", "pip_", "uv_", "cargo_", "ld_", "dyld_", "git_config"}
)

// HarmlessVariable reports whether setting a variable cannot change what a
// command runs or writes: it is one of a few, or a script's own in lower case.
func HarmlessVariable(name string) bool {
	if strings.HasPrefix(name, "LC_") || listed(harmlessVariables, name) {
		return true
	}
	first := strings.TrimLeft(name, "_")
	if first == "" || first[0] < 'a' || first[0] > 'z' {
		return false
	}
	lower := strings.ToLower(name)
	return !listed(readVariables, lower) && !strings.HasSuffix(lower, "_proxy") &&
		!slices.ContainsFunc(readPrefixes, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
}

// OnlyAssigns reports whether a command is export or its like, and does nothing
// but give variables values.
func OnlyAssigns(name string, args []word.Word) bool {
	if !listed("export local declare typeset readonly", name) {
		return false
	}
	assigns := false
	for _, arg := range args {
		text := arg.Head()
		switch {
		case listed("-x -r -a -A -i", text):
		case strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+"):
			return false
		case strings.Contains(text, "=") || HarmlessVariable(text) || name == "export" && text != "":
			assigns = true
		default:
			return false
		}
	}
	return assigns
}
