package toolspec

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

var (
	// humps are where a word starts in camel case: getURL and URLList.
	humps      = lazy.Regexp(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	letterRuns = lazy.Regexp(`\pL+`)
	// brands are written with humps, and are one word.
	brands = strings.NewReplacer("PowerShell", "Powershell", "JavaScript", "Javascript", "TypeScript", "Typescript", "AppleScript", "Applescript")
)

// Words returns the words of a name or a sentence, in lower case. It knows snake,
// kebab, camel and dotted names.
func Words(text string) []string {
	return letterRuns().FindAllString(strings.ToLower(humps().ReplaceAllString(brands.Replace(text), "$1$3 $2$4")), -1)
}

// Vocabulary is a set of words.
type Vocabulary map[string]bool

// NewVocabulary returns the set of the words that white space separates.
func NewVocabulary(words string) Vocabulary {
	v := Vocabulary{}
	for word := range strings.FieldsSeq(words) {
		v[word] = true
	}
	return v
}

// First returns the first of words that is in the set, or "".
func (v Vocabulary) First(words []string) string {
	if i := slices.IndexFunc(words, func(word string) bool { return v[word] }); i >= 0 {
		return words[i]
	}
	return ""
}

// Any reports whether one of words is in the set.
func (v Vocabulary) Any(words []string) bool { return v.First(words) != "" }
