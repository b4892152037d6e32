package programs

import (
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// sedAddress matches what may stand before a sed command, up to a regular
// expression's opening delimiter.
var sedAddress = lazy.Regexp(`^[\s;{}0-9$,~+!IM]*`)

// sedScript is what a sed script does besides editing its input.
type sedScript struct {
	// runsOrWrites is set for the command e, w or W, for an s command with the flag
	// e or w, and for what cannot be read.
	runsOrWrites bool
	// reads and writes are the files that it names.
	reads, writes []string
}

func readSed(script string) (found sedScript) {
	for ok := true; ok; {
		script = script[len(sedAddress().FindString(script)):]
		if script == "" {
			return found
		}
		command, rest := script[0], script[1:]
		switch {
		case command == '/':
			script, ok = cutDelimited(rest, '/', true)
		case strings.IndexByte("=dDgGhHlnNpPqQxzF", command) >= 0:
			script = rest
		case strings.IndexByte("#aicrRwW", command) >= 0:
			rest, script, _ = strings.Cut(rest, "\n")
			switch file := strings.TrimLeft(rest, " \t"); command {
			case 'r', 'R':
				found.reads = append(found.reads, file)
			case 'w', 'W':
				found.writes, found.runsOrWrites = append(found.writes, file), true
			}
		case strings.IndexByte(":btTv", command) >= 0:
			script = strings.TrimLeft(rest, " \t")
			if end := strings.IndexAny(script, "; \t\n}"); end >= 0 {
				script = script[end:]
			} else {
				script = ""
			}
		case command == '\\' && rest != "":
			script, ok = cutDelimited(rest[1:], rest[0], true)
		case (command == 's' || command == 'y') && rest != "":
			script, ok = cutSubstitution(rest, command == 's')
		default:
			ok = false
		}
	}
	found.runsOrWrites = true
	return found
}

// sedFiles returns the files that the command's scripts read, or write.
func (r *Reading) sedFiles(written bool) (files []word.Word) {
	scripts := r.given("-e")
	if !r.Has("-e -f") {
		scripts = r.pick("first")
	}
	for _, script := range scripts {
		if script.Has(word.Unknown) {
			continue
		}
		found := readSed(script.String())
		if written {
			found.reads = found.writes
		}
		for _, file := range found.reads {
			files = append(files, word.Path(file))
		}
	}
	return files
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
var bracket = lazy.Regexp(`^\[\^?\]?(?:\[:[a-z]+:\]|\[\.[^\]]*\.\]|\[=[^\]]*=\]|[^\]])*\]`)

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
	awkData = lazy.Regexp(`#[^\n]*|"(?:[^"\\\n]|\\.)*"|(^|[(,~!&|{};=\n])\s*/(?:[^/\\\n]|\\.)*/`)
	// awkEffect matches system, a pipe, a directive, or a print with a > in it.
	awkEffect = lazy.Regexp(`\bsystem\b|(?:^|[^|])\|(?:[^|]|$)|@|\bprintf?\b(?:[^;}\n]|[,\\&|?:]\s*\n)*>`)
	// Where these match, data may have been told from code wrongly: a quote between
	// slashes that were taken for divisions, a slash in brackets, a continued line.
	awkSlashedQuote = lazy.Regexp(`/[^\n]*["#][^\n]*/`)
	awkHardToRead   = lazy.Regexp(`\[[^\n]*/[^\n]*\][^\n]*/|\\\r?\n`)
	// awkGroup matches innermost parentheses, in which > only compares.
	awkGroup = lazy.Regexp(`\([^(){};]*\)`)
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
