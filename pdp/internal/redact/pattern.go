package redact

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pattern is a regular expression, with what lets most text be passed over: Go's own
// search reads some 20 MB a second.
type Pattern struct {
	expression *regexp.Regexp
	// alphabet has every byte that a match can hold.
	alphabet [256]bool
	// A match has at least shortest bytes, and holds needle.
	shortest int
	needle   string
}

// NewPattern takes an expression that is known to compile.
func NewPattern(expression string) *Pattern {
	p := &Pattern{expression: regexp.MustCompile(expression)}
	parsed, _ := syntax.Parse(expression, syntax.Perl)
	p.shortest = max(1, p.study(parsed, true))
	return p
}

// study returns the length of the shortest match of a part, which every match has if it is needed.
func (p *Pattern) study(re *syntax.Regexp, needed bool) (shortest int) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			p.allow(r, r)
			for other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
				p.allow(other, other)
				needed = false
			}
		}
		if needed && len(re.Rune) > len(p.needle) {
			p.needle = string(re.Rune)
		}
		return len(re.Rune)
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			p.allow(re.Rune[i], re.Rune[i+1])
		}
		return 1
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		p.allow(0, '\n'-1)
		p.allow('\n'+1, unicode.MaxRune)
		p.alphabet['\n'] = p.alphabet['\n'] || re.Op == syntax.OpAnyChar
		return 1
	case syntax.OpAlternate:
		shortest = p.study(re.Sub[0], false)
		for _, sub := range re.Sub[1:] {
			shortest = min(shortest, p.study(sub, false))
		}
		return shortest
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		return re.Min * p.study(re.Sub[0], needed && re.Min > 0)
	}
	for _, sub := range re.Sub {
		shortest += p.study(sub, needed)
	}
	return shortest
}

func (p *Pattern) allow(low, high rune) {
	if high >= utf8.RuneSelf {
		low, high = min(low, utf8.RuneSelf), 0xff
	}
	for b := low; b <= high; b++ {
		p.alphabet[b] = true
	}
}

// findPattern searches each stretch of the pattern's alphabet, with a byte on either side
// for the likes of \b and ^ to see.
func (r *redactor) findPattern(edits []edit, rule int, text string) []edit {
	p := r.rules[rule].Pattern
	for end := 0; end < len(text); end++ {
		for end < len(text) && p.needle == "" && !p.alphabet[text[end]] {
			end++
		}
		skip := strings.Index(text[end:], p.needle)
		if skip < 0 {
			break
		}
		start := end + skip
		for start > end && p.alphabet[text[start-1]] {
			start--
		}
		end += skip
		for end < len(text) && p.alphabet[text[end]] {
			end++
		}
		if end-start < p.shortest || !r.spend(end-start) {
			continue
		}
		from := max(0, start-1)
		matches := p.expression.FindAllStringIndex(text[from:min(len(text), end+1)], maxEdits)
		if len(matches) == maxEdits {
			r.err = errTooManyEdits
		}
		for _, match := range matches {
			if match[1] > match[0] {
				edits = r.add(edits, edit{from + match[0], from + match[1], Marker, rule})
			}
		}
	}
	return edits
}
