package source

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength keeps a guess cheap. Nobody mistypes a longer name.
const maxLength = 128

// Closest returns the candidate that word is most likely a slip for, and false
// if none is near. Letter case and the separators "_", "-" and " " are ignored.
// Of equally near candidates the first wins.
func Closest[T ~string](word string, candidates []T) (T, bool) {
	var best T
	if len(word) > maxLength {
		return best, false
	}
	word = simplify(word)
	// A third of the letters may be wrong, so very short words must be right.
	tolerance := min(len(word)/3, 3)
	least := tolerance + 1
	for _, candidate := range candidates {
		known := simplify(string(candidate))
		if max(len(known)-len(word), len(word)-len(known)) >= least {
			continue
		}
		if d := distance(word, known); d < least {
			best, least = candidate, d
		}
	}
	return best, least <= tolerance
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func simplify(word string) string { return separators.Replace(strings.ToLower(word)) }

// distance counts edits, and takes two swapped letters for one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return d
}
