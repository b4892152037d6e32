package bash

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// maxBraceWords bounds the words that the braces of one word make.
const maxBraceWords = 10000

var reasonBraces = fmt.Sprintf("A brace expansion makes more than the limit of %d words. Use a loop or a smaller range.", maxBraceWords)

// braces returns the words that brace expansion makes of pieces.
func (w *walker) braces(pieces []piece) [][]piece {
	all := w.expandBraces(w.braceTokens(pieces))
	for i, alternative := range all {
		if len(all) > 1 {
			w.checkJoins(alternative)
		}
		all[i] = joinBare(alternative)
	}
	return all
}

// braceTokens gives each bare brace and comma a piece of its own.
func (w *walker) braceTokens(pieces []piece) []piece {
	var tokens []piece
	for i, p := range pieces {
		// Bash pairs up the braces of ${...} too, and takes $${ for that.
		if p.mode == bare && i > 0 && pieces[i-1].Text == "$$" && strings.HasPrefix(p.Text, "{") {
			w.unfamiliar("a brace right after $$")
		}
		for p.mode == bare && w.spend(2*partCost) {
			i := strings.IndexAny(p.Text, "{,}")
			if i < 0 {
				break
			}
			if i > 0 {
				tokens = append(tokens, textPiece(p.Text[:i], bare))
			}
			tokens = append(tokens, textPiece(p.Text[i:i+1], bare))
			p.Text = p.Text[i+1:]
		}
		if p.mode != bare || p.Text != "" {
			tokens = append(tokens, p)
		}
	}
	return tokens
}

func (p piece) isBare(text string) bool { return p.mode == bare && p.Text == text }

func (w *walker) expandBraces(tokens []piece) [][]piece {
	all := [][]piece{nil}
	done := 0
	for i := 0; i < len(tokens) && !w.stopped; i++ {
		// Bash leaves alone the {} that starts a word, as find's does.
		if !tokens[i].isBare("{") || i == done && i+1 < len(tokens) && tokens[i+1].isBare("}") {
			continue
		}
		if choices, size := w.braceGroup(tokens[i:]); size > 0 {
			all = w.product(all, tokens[done:i], choices)
			done = i + size
			i = done - 1
		}
	}
	return w.product(all, tokens[done:], [][]piece{nil})
}

// braceGroup expands the group that tokens begin with, and returns how many of
// them it takes: none if the brace is only text.
func (w *walker) braceGroup(tokens []piece) (choices [][]piece, size int) {
	level, cuts := 0, []int{0}
	dots := false
	for i := 1; i < len(tokens) && w.spend(1); i++ {
		switch p := tokens[i]; {
		case p.isBare("{"):
			level++
		case p.isBare("}") && level > 0:
			level--
		case level > 0:
		case p.isBare(","):
			cuts = append(cuts, i)
		case p.isBare("}") && len(cuts) > 1:
			return w.braceChoices(tokens, append(cuts, i)), i + 1
		case p.isBare("}") && dots:
			return w.braceSequence(tokens[:i+1]), i + 1
		case p.mode == bare && strings.Contains(p.Text, ".."):
			dots = dots || strings.Index(p.Text, "..") < len(p.Text)-2 || i+1 < len(tokens) && !tokens[i+1].isBare("}")
		}
	}
	return nil, 0
}

func (w *walker) braceChoices(tokens []piece, cuts []int) (choices [][]piece) {
	if !w.enter() {
		return nil
	}
	defer w.leave(w.src)
	for i := 1; i < len(cuts) && !w.stopped; i++ {
		if choices = append(choices, w.expandBraces(tokens[cuts[i-1]+1:cuts[i]])...); len(choices) > maxBraceWords {
			w.exceed(reasonBraces)
		}
	}
	return choices
}

var sequencePattern = lazy.Regexp(`^(?:([+-]?\d+)\.\.([+-]?\d+)|([A-Za-z])\.\.([A-Za-z]))(?:\.\.[+-]?(\d+))?$`)

// braceSequence expands a group such as {1..9}, {01..10..2} or {a..z}.
func (w *walker) braceSequence(group []piece) (choices [][]piece) {
	w.spend(4 * stepCost)
	m := sequencePattern().FindStringSubmatch(group[1].Text)
	if m == nil || len(group) != 3 {
		if slices.ContainsFunc(group, func(p piece) bool { return strings.Contains(p.Text, ",") }) {
			w.unfamiliar("braces that mix a range and a list")
		}
		return [][]piece{group}
	}
	first, errFirst := strconv.ParseInt(m[1], 10, 48)
	last, errLast := strconv.ParseInt(m[2], 10, 48)
	step, errStep := strconv.ParseInt("0"+m[5], 10, 48)
	format := "%d"
	switch {
	case m[3] != "":
		first, last, format = int64(m[3][0]), int64(m[4][0]), "%c"
		if (first < 'a') != (last < 'a') {
			w.unfamiliar("a range of letters in both cases, which holds a backquote")
		}
	case errFirst != nil || errLast != nil || errStep != nil || len(m[0]) > 64:
		w.exceed(reasonBraces)
	case isPadded(m[1]) || isPadded(m[2]):
		format = "%0" + strconv.Itoa(max(len(m[1]), len(m[2]))) + "d"
	}
	step = max(step, 1)
	count := max(last-first, first-last)/step + 1
	if count > maxBraceWords {
		w.exceed(reasonBraces)
	}
	if last < first {
		step = -step
	}
	for i := int64(0); i < count && w.spend(2*partCost); i++ {
		choices = append(choices, []piece{textPiece(fmt.Sprintf(format, first+i*step), bare)})
	}
	return choices
}

func isPadded(bound string) bool {
	digits := strings.TrimPrefix(bound, "-")
	return len(digits) > 1 && digits[0] == '0'
}

// product returns each of starts followed by middle and each of ends.
func (w *walker) product(starts [][]piece, middle []piece, ends [][]piece) [][]piece {
	if len(starts)*len(ends) > maxBraceWords {
		w.exceed(reasonBraces)
	}
	var all [][]piece
	for _, start := range starts {
		for _, end := range ends {
			if !w.spend(partCost + 3*(len(start)+len(middle)+len(end))) {
				return nil
			}
			all = append(all, slices.Concat(start, middle, end))
		}
	}
	return all
}

// checkJoins handles expansions that only come about when braces are removed,
// which bash does first: $a{b,c} is $ab $ac.
func (w *walker) checkJoins(pieces []piece) {
	for i, p := range pieces {
		w.spend(len(p.Text) / 4)
		if i+1 == len(pieces) {
			break
		}
		next := pieces[i+1]
		if p.mode == bare && strings.HasSuffix(p.Text, "$") {
			w.unfamiliar("a $ that braces join to other text")
		}
		if p.endsName && next.mode == bare && isNameByte(next.Text[0]) {
			w.unfamiliar("a variable name that braces join to other text")
		}
	}
}
