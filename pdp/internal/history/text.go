package history

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/regent/regent/internal/lazy"
)

// maxRun is the most words that one value of [Words] has.
const maxRun = 5

// Words yields every run of one to five words, the shortest first, less the
// punctuation around it. A run also comes with the marks that are part of a name, as in
// /etc/hosts or #general.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		words := strings.Fields(text)
		for length := 1; length <= maxRun; length++ {
			for i := 0; i+length <= len(words); i++ {
				run := strings.Join(words[i:i+length], " ")
				bare := strings.TrimFunc(run, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) || r == ' ' })
				marked := strings.TrimRight(strings.TrimLeft(run, "\"'`([{<“‘« "), "\"'`)]}>”’».,;:!? ")
				if bare != "" && (!yield(bare) || marked != bare && !yield(marked)) {
					return
				}
				if length == 1 && slices.ContainsFunc(otherForms(bare), func(form string) bool { return !yield(form) }) {
					return
				}
			}
		}
	}
}

var decimal = lazy.Regexp(`^\d+\.\d*0$`)

// otherForms returns what else a call may make of one word: 98.7 of 98.70, and each item
// of a list with no spaces. The parts of 1,200 are no items.
func otherForms(word string) []string {
	const separators = ",;，；、。：！？"
	switch {
	case strings.HasSuffix(word, "0") && decimal().MatchString(word):
		return []string{strings.TrimSuffix(strings.TrimRight(word, "0"), ".")}
	case strings.ContainsAny(word, separators):
		items := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(separators, r) })
		return slices.DeleteFunc(items, func(item string) bool { return !strings.ContainsFunc(item, unicode.IsLetter) })
	}
	return nil
}

// Add puts values in a lesson, up to [MaxValues].
func (l *Lesson) Add(values iter.Seq[string]) {
	had := make(map[string]bool, len(l.Values))
	for _, value := range l.Values {
		had[value] = true
	}
	for value := range values {
		switch {
		case had[value]:
		case len(l.Values) == MaxValues:
			l.Incomplete = true
			return
		default:
			had[value], l.Values = true, append(l.Values, value)
		}
	}
}

// fileEndings are top-level domains that more often end a file's name, whose case matters.
var fileEndings = []string{"md", "py", "sh", "rs", "pl", "pm", "so", "cc", "ps", "tf", "ml", "mk", "zip", "mov", "java"}

// comparableForm puts a host or an e-mail address in lower case, and leaves all else.
func comparableForm(value string) string {
	lower := lowerASCII(value)
	if lower == value {
		return value
	}
	local, domain, isAddress := strings.Cut(lower, "@")
	if !isAddress {
		domain = lower
	}
	_, ending, dotted := strings.Cut(domain, ".")
	switch {
	case !dotted || strings.ContainsFunc(domain, func(r rune) bool { return !isHostRune(r) }):
		return value
	case isAddress && local != "" && !strings.ContainsAny(local, " \t\r\n/:"):
		return lower
	case !isAddress && isHost(domain) && !slices.Contains(fileEndings, ending):
		return lower
	}
	return value
}

// lowerASCII leaves other letters, some of which would turn into ASCII.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}
