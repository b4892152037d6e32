package programs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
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

var (
	loadingVariables = lazy.Regexp(`^((LD|DYLD|BASH|GIT_CONFIG)_\w+|(BASH|SHELL)OPTS|ENV|PROMPT_COMMAND|R?PROMPT\d?|PS\d|ZDOTDIR|INPUTRC|IFS|[CF]D?PATH|SHELL|` +
		`GIT_EXEC_PATH|GCONV_PATH|XDG_CONFIG_HOME|NODE_OPTIONS|PYTHON(STARTUP|HOME)|PERL5(OPT|DB)|RUBYOPT|_?JAVA_(TOOL_)?OPTIONS)$`)
	// usualValues has the values with which such a variable, or one that finds programs, loads nothing.
	usualValues = map[string]func() *regexp.Regexp{
		"PATH":         lazy.Regexp(`^((/usr(/local)?|/opt/(homebrew|local)|/snap)?/(s?bin|games)/?(:|$))+$`),
		"HOME":         lazy.Regexp(`^(/(home|Users)/\w[\w.-]*|/root)/?$`),
		"SHELL":        lazy.Regexp(`^(/usr(/local)?|/opt/homebrew)?/bin/(ba|z|da)?sh$`),
		"ENV":          lazy.Regexp(`^(dev(elopment)?|test(ing)?|stag(e|ing)|prod(uction)?|local|ci)$`),
		"NODE_OPTIONS": lazy.Regexp(`^(\s*--(max-old-space-size=\d+|no-warnings|enable-source-maps))*$`),
		"PS1":          lazy.Regexp(`^([\w\s:@>#%~\[\]-]|\\[uhwW$]|\$\s)*$`),
	}
)

// LoadsCode reports whether a variable in a new shell's environment could make that, or
// what it starts, run code from a file or text that is not a command.
func LoadsCode(name, value string) bool {
	if usual := usualValues[name]; usual != nil {
		return !usual().MatchString(value)
	}
	return loadingVariables().MatchString(name)
}
