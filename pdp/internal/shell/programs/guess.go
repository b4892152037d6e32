package programs

import (
	"slices"
	"strings"
)

// Whether an option takes a value is only a guess unless the catalogue lists that
// very spelling. Even what looks like an abbreviation may be an option of its own.

// maxGuesses bounds the combinations of wrong guesses that are tried, and
// maxGuessedWords the words in all the readings that they lead to.
const (
	maxGuesses      = 64
	maxGuessedWords = 1 << 16
)

// Reread adds to what [Read] returned the readings in which it guessed wrong about
// some options. Complete is false if there are too many of those.
func Reread(first []Reading) (all []Reading, complete bool) {
	all, args := slices.Clip(first), first[0].args
	complete = eachGuess(func(wrong []string) (doubts []string) {
		readings := first
		if wrong != nil {
			if len(all)*len(args) > maxGuessedWords {
				return nil
			}
			readings = first[0].global.read(args, wrong)
			all = append(all, readings...)
		}
		for i := range readings {
			doubts = append(doubts, readings[i].doubts(readings[i].own.positional)...)
		}
		return doubts
	}) && (len(all) == len(first) || len(all)*len(args) <= maxGuessedWords)
	if !complete {
		return first, false
	}
	return all, true
}

// eachGuess calls read with no wrong guesses, and then with each combination of the
// spellings that it returns. It reports whether it got through them all.
func eachGuess(read func(wrong []string) (doubts []string)) bool {
	queue := [][]string{nil}
	for i := 0; i < len(queue); i++ {
		for _, spelling := range read(queue[i]) {
			wrong := slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(queue[i]), spelling))))
			if slices.ContainsFunc(queue, func(old []string) bool { return slices.Equal(old, wrong) }) {
				continue
			}
			if len(queue) == maxGuesses {
				return false
			}
			queue = append(queue, wrong)
		}
	}
	return true
}

// doubts returns the guessed options about which a wrong guess could hide something.
// Losing a switch hides nothing, as [Parsed.surelyHas] does not trust one there.
// Nor does losing an operand, unless the program goes by their positions.
func (p *Parsed) doubts(countsOperands bool) (spellings []string) {
	valued := -1 // The nearest later word that has a listed option with a value.
	for _, option := range slices.Backward(p.Options) {
		hides := option.HasValue || option.End == p.Dashes || valued == option.Index || valued == option.End
		if option.Known && option.HasValue {
			valued = option.Index
		}
		if option.guessed == "" || len(spellings) > maxGuesses || slices.Contains(spellings, option.guessed) {
			continue
		}
		if _, beforeOperand := slices.BinarySearch(p.Operands, option.End); hides || beforeOperand && countsOperands {
			spellings = append(spellings, option.guessed)
		}
	}
	return spellings
}

// countsOperands reports whether an operand's meaning depends on its position.
func (e *entry) countsOperands() bool {
	for i := range e.Uses {
		_, selectors := e.Uses[i].target()
		for selector := range strings.FieldsSeq(selectors) {
			if listed("first second last rest init files sources emptied", selector) {
				return true
			}
		}
	}
	return e.Script != ""
}

// mayBeTaken reports whether the option at an index of Options could really be
// the value of the one before it.
func (p *Parsed) mayBeTaken(i int) bool {
	for j := i - 1; j >= 0 && p.Options[j].End >= p.Options[i].Index; j-- {
		if p.Options[j].guessed != "" && !p.Options[j].HasValue {
			return true
		}
	}
	return false
}
