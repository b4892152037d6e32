package place

import (
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// maxGlobBytes bounds the globs that are told apart. A longer one is taken to
// match anything.
const maxGlobBytes = 4096

const (
	anyCharacter = `[^/\x00\x01]`
	// A wildcard does not match the dot that begins a hidden file's name.
	firstCharacter = `[^./\x00\x01]`
)

var (
	globAtom = lazy.Regexp(`(?s)^(?:[?*+@!]\(.*\)|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\*+|.)`)
	// simpleClass matches the bracket expressions that RE2 reads as bash does.
	simpleClass = lazy.Regexp(`^\[([!^]?)((?:a-z|A-Z|0-9|[\w.])+)\]$`)
)

// Glob describes the paths that p could be, in the form of [Place.String], or
// returns "" if p holds no glob.
//
// The result is a regular expression that matches any substring of such a path,
// once the path is put between the characters U+0000 and U+0001. So one
// expression tells whether the glob could be a given path, begin or end with a
// given text, or hold one.
func (p Place) Glob() string { return substringPattern(p.folded()) }

// FullGlob is [Place.Glob] in the form of [Place.Full].
func (p Place) FullGlob() string {
	return substringPattern(strings.ReplaceAll(p.marked, markUser, shown(markUser)))
}

// WordGlob is [Place.Glob] for the word as it stands.
func WordGlob(w word.Word) string {
	text, _ := mark(w)
	return substringPattern(text)
}

func substringPattern(marked string) string {
	switch {
	case !strings.Contains(marked, markGlob):
		return ""
	case len(marked) > maxGlobBytes:
		return "^"
	}
	// A substring skips the atoms before its start and those after its end.
	return `^(?:\x00|^)(?:` + strings.Join(atoms(marked), `|^|$)(?:`) + `|^|$)(?:\x01|$)$`
}

// couldMatch reports whether a marked component could be name. It is quicker
// than a regular expression, and takes any bracket or group for a *.
func couldMatch(marked, name string) bool {
	pieces := strings.Split(marked, markGlob)
	for i, piece := range pieces {
		if inGlob := i%2 == 1; inGlob && strings.ContainsAny(piece, "[(") {
			pieces[i] = "*"
		}
	}
	matched, _ := path.Match(strings.Join(pieces, ""), name) // A literal [ is in no such name.
	return matched
}

// atoms returns a regular expression for each character or wildcard.
func atoms(marked string) []string {
	var out []string
	first := true
	for i, piece := range strings.Split(marked, markGlob) {
		for piece != "" {
			_, size := utf8.DecodeRuneInString(piece)
			atom := piece[:size]
			if inGlob := i%2 == 1; inGlob {
				atom = globAtom().FindString(piece)
				out = append(out, wildcard(atom, first))
			} else {
				out = append(out, regexp.QuoteMeta(atom))
			}
			piece, first = piece[len(atom):], atom == "/"
		}
	}
	return out
}

func wildcard(atom string, first bool) string {
	one := anyCharacter
	if first {
		one = firstCharacter
	}
	class := simpleClass().FindStringSubmatch(atom)
	switch {
	case class != nil && class[1] == "":
		return "[" + class[2] + "]"
	case class != nil:
		return strings.TrimSuffix(one, "]") + class[2] + "]"
	case strings.HasSuffix(atom, ")") && len(atom) > 1:
		return anyCharacter + "*"
	case atom[0] == '*':
		return "(?:(?:" + one + "|^)" + anyCharacter + "*)?"
	case atom == "?" || atom[0] == '[' && len(atom) > 1:
		return one
	}
	return regexp.QuoteMeta(atom)
}
