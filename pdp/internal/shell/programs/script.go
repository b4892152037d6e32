package programs

import (
	"regexp"
	"strings"
	"sync"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// sedAddress matches what may stand before a sed command, up to a regular
// expression's opening delimiter.
var sedAddress = lazyRegexp(`^[\s;{}0-9$,~+!IM]*`)

// sedRunsOrWrites reports whether a sed script has the command e, w or W, or an
// s command with the flag e or w. What it cannot read counts as such.
func sedRunsOrWrites(script string) bool {
	for ok := true; ok; {
		script = script[len(sedAddress().FindString(script)):]
		if script == "" {
			return false
		}
		command, rest := script[0], script[1:]
		switch {
		case command == '/':
			script, ok = cutDelimited(rest, '/', true)
		case strings.IndexByte("=dDgGhHlnNpPqQxzF", command) >= 0:
			script = rest
		case strings.IndexByte("#aicrR", command) >= 0:
			_, script, _ = strings.Cut(rest, "\n")
		case strings.IndexByte(":btTv", command) >= 0:
			script = strings.TrimLeft(rest, " \t")
			script = script[strings.IndexAny(script+";", "; \t\n}"):]
		case rest == "":
			return true
		case command == '\\':
			script, ok = cutDelimited(rest[1:], rest[0], true)
		case command == 's' || command == 'y':
			script, ok = cutSubstitution(rest, command == 's')
		default:
			return true
		}
	}
	return true
}

// cutSubstitution skips the rest of an s or y command and its harmless flags.
func cutSubstitution(text string, regex bool) (rest string, ok bool) {
	rest, ok = cutDelimited(text[1:], text[0], regex)
	if ok {
		rest, ok = cutDelimited(rest, text[0], false)
	}
	return strings.TrimLeft(rest, "gpiImM0123456789 \t"), ok
}

// bracket matches a bracket expression, in which a delimiter is an ordinary
// character.
var bracket = lazyRegexp(`^\[\^?\]?(?:\[:[a-z]+:\]|\[\.[^\]]*\.\]|\[=[^\]]*=\]|[^\]])*\]`)

// cutDelimited returns what follows the first unescaped delimiter.
func cutDelimited(text string, delimiter byte, regex bool) (rest string, found bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == delimiter:
			return text[i+1:], true
		case c == '\\':
			i++
		case c == '[' && regex:
			size := len(bracket().FindString(text[i:]))
			if size == 0 {
				return "", false
			}
			i += size - 1
		}
	}
	return "", false
}

var (
	// awkData matches a comment, a string, or a regular expression together with
	// the token before it, which tells it from a division.
	awkData = lazyRegexp(`#[^\n]*|"(?:[^"\\\n]|\\.)*"|(^|[(,~!&|{};=\n])\s*/(?:[^/\\\n]|\\.)*/`)
	// awkEffect matches system, a pipe, a directive, or a print with a > in it.
	awkEffect = lazyRegexp(`\bsystem\b|(?:^|[^|])\|(?:[^|]|$)|@|\bprintf?\b(?:[^;}\n]|[,\\&|?:]\s*\n)*>`)
	// Where these match, data may have been told from code wrongly: a quote between
	// slashes that were taken for divisions, a slash in brackets, a continued line.
	awkSlashedQuote = lazyRegexp(`/[^\n]*["#][^\n]*/`)
	awkHardToRead   = lazyRegexp(`\[[^\n]*/[^\n]*\][^\n]*/|\\\r?\n`)
	// awkGroup matches innermost parentheses, in which > only compares.
	awkGroup = lazyRegexp(`\([^(){};]*\)`)
)

// awkRunsOrWrites reports whether an awk program may start a command, load code,
// reach the network or print to a file.
func awkRunsOrWrites(script string) bool {
	code := awkData().ReplaceAllString(script, "$1 ")
	code = awkGroup().ReplaceAllStringFunc(code, func(group string) string { return strings.ReplaceAll(group, ">", " ") })
	if strings.Contains(code, "/") && awkSlashedQuote().MatchString(script) || awkHardToRead().MatchString(script) {
		code = script
	}
	return awkEffect().MatchString(code) || strings.Contains(script, "/inet")
}
