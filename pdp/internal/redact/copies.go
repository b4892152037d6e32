package redact

import (
	"slices"
	"strings"
)

// headBytes is how much of a value it is looked up by.
const headBytes = 4

// literals is a set of values to find in text, in one pass however many they are.
type literals struct {
	rules map[string]int
	// lengths has those of the values with each head.
	lengths map[string][]int
}

func (l *literals) add(value string, rule int) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	if l.rules == nil {
		l.rules, l.lengths = map[string]int{}, map[string][]int{}
	}
	l.rules[value] = rule
	if head := value[:min(len(value), headBytes)]; !slices.Contains(l.lengths[head], len(value)) {
		l.lengths[head] = append(l.lengths[head], len(value))
	}
}

// addNumber adds the ways in which a sentence would write it too: 91000.0, 91000 and 91,000.
func (l *literals) addNumber(number string, rule int) {
	l.add(number, rule)
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		fraction = "." + fraction
	}
	l.add(whole+fraction, rule)
	for at := len(whole) - 3; at > 0 && len(whole) < 32; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	l.add(whole+fraction, rule)
}

// findCopies finds the values that paths have led to, where they are whole words.
func (r *redactor) findCopies(edits []edit, text string) []edit {
	for start := range len(text) {
		if splitsWord(text, start) {
			continue
		}
		for head := 1; head <= min(headBytes, len(text)-start); head++ {
			for _, length := range r.taken.lengths[text[start:start+head]] {
				if end := start + length; end <= len(text) && !splitsWord(text, end) && r.spend(length) {
					if rule, taken := r.taken.rules[text[start:end]]; taken {
						edits = r.add(edits, edit{start, end, Marker, rule})
					}
				}
			}
		}
	}
	return edits
}

// splitsWord reports whether a place is between two letters or two digits.
func splitsWord(text string, at int) bool {
	isLetter := func(b byte) bool { return b|' ' >= 'a' && b|' ' <= 'z' }
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	return at > 0 && at < len(text) && (isLetter(text[at-1]) && isLetter(text[at]) || isDigit(text[at-1]) && isDigit(text[at]))
}

func hasWord(text, word string) bool {
	for at := 0; at < len(text); at++ {
		next := strings.Index(text[at:], word)
		if next < 0 {
			return false
		}
		if at += next; !splitsWord(text, at) && !splitsWord(text, at+len(word)) {
			return true
		}
	}
	return false
}
