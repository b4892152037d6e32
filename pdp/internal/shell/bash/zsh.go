package bash

import (
	"regexp"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// commandStart is where a command's first word may stand.
const commandStart = `(?m)((?:^|[;&|({]|\b(?:then|do|else))[ \t]*)`

// zshForms turn what only zsh runs into the bash that does the same.
var zshForms = []struct {
	// hint saves most texts the search.
	hint    []string
	pattern func() *regexp.Regexp
	bash    string
}{
	// At a prompt, zsh has no comments.
	{[]string{"#"}, lazy.Regexp(`(?m)(^|[\s;&|])#`), `$1\#`},
	{[]string{"noglob", "nocorrect", "repeat", "- "}, lazy.Regexp(commandStart + `(?:(?:noglob|nocorrect|-|repeat[ \t]+[^\s;]+;?)[ \t]+)+`), `$1`},
	// =rm is the path of rm, and =(a) a file with the output of a.
	{[]string{"="}, lazy.Regexp(`(?m)(^|[\s;&|(])=([A-Za-z/])`), `$1$2`},
	{[]string{"=("}, lazy.Regexp(`(\s)=\(`), `$1<(`},
	{[]string{"for"}, lazy.Regexp(commandStart + `for(?:each)?[ \t]+(\w+)[ \t]*\(([^()\n]*)\)[ \t]*(.+)`), `${1}for $2 in $3; do $4; done`},
	{[]string{"for"}, lazy.Regexp(commandStart + `(for[ \t]+\w+[ \t]+in[ \t][^;\n]*;)[ \t]*((?:[^d\s]|d[^o]|do\S).*)`), `$1$2 do $3; done`},
	{[]string{"]]", "))"}, lazy.Regexp(commandStart + `(?:if|while|until)[ \t]+(\[\[.*?\]\]|\(\(.*?\)\))[ \t]+([^\s;&|])`), `$1$2; $3`},
	{[]string{"}"}, lazy.Regexp(`(?m)((?:^|[;&|)])[ \t]*)\{[ \t]*([^{}\n]*[^\s;&{}])[ \t]*\}([ \t]*(?:$|[;&|]|always))`), `$1{ $2; }$3`},
	{[]string{"()"}, lazy.Regexp(`(?m)^[ \t]*\(\)[ \t]*\{|\}[ \t]*always[ \t]*\{`), "\n{"},
	// A glob's qualifiers may hold code, and otherwise only narrow it.
	{[]string{"e"}, lazy.Regexp(`\([^()\s'"]*e[:{\[]['"]([^'"]*)['"][:}\]]\)(.*)`), "$2\n$1"},
	{[]string{"("}, lazy.Regexp(`([ \t][^\s()$<>=]*[*~/.])\([\w.,/@^*+\-\[\]]+\)`), `$1`},
	{[]string{"!", "&|"}, lazy.Regexp(`(>|&)!|(&)\|`), `$1$2`},
}

// AsZsh returns bash for what an interactive zsh would run of a text, as far as the two
// are known to differ. It is "" if they do not.
func AsZsh(text string) string {
	rewritten := text
	for _, form := range zshForms {
		if holdsAny(rewritten, form.hint) {
			rewritten = form.pattern().ReplaceAllString(rewritten, form.bash)
		}
	}
	if rewritten == text {
		return ""
	}
	return strings.TrimSuffix(rewritten, "\n")
}
