package secret

import (
	"math"
	"regexp/syntax"
	"slices"
	"sync"
)

// format is an entry of the table, ready to be matched. Go's regular expressions would
// take some fifty times as long over ordinary text.
type format struct {
	token
	runs []run
	// secretFrom is the first of the runs that are secret.
	secretFrom int
}

// run is from least to most bytes of a class.
type run struct {
	class
	least, most int
}

type index struct {
	// opens has a bit for each format, or few, at the bytes that may be its first, second and
	// third. Nearly everywhere in a text, no bit is set for all three.
	opens [256][3]uint64
	// formats has those that start with each byte.
	formats [256][]*format
}

var table = sync.OnceValue(func() *index {
	x := new(index)
	one := func(b string) class { return classOf("", b) }
	anything := class(slices.Repeat([]bool{true}, 256))
	x.open(0, one(":=>"), anything, anything)
	x.open(1, one("@"), one("t"), one("c"))
	x.open(1, one("-"), one("-"), one("-"))
	x.open(1, one("P"), one("r"), one("i"))
	for i, t := range tokens {
		parsed, err := syntax.Parse(t.pattern, syntax.Perl)
		if err != nil {
			panic(err)
		}
		f := &format{token: t}
		f.add(parsed)
		x.open(2+i%62, f.runs[0].class, f.runs[1].class, f.runs[2].class)
		for first, opens := range f.runs[0].class {
			if opens {
				x.formats[first] = append(x.formats[first], f)
			}
		}
	}
	return x
})

func (x *index) open(bit int, classes ...class) {
	for i, c := range classes {
		for b, holds := range c {
			if holds {
				x.opens[b][i] |= 1 << bit
			}
		}
	}
}

// next returns the first place from some place on where a credential may start, or the end of the text.
func (x *index) next(text string, from int) int {
	var afterOne, afterTwo uint64
	for i, b := range []byte(text[from:]) {
		opens := &x.opens[b]
		if afterTwo&opens[2] != 0 {
			return from + i - 2
		}
		afterOne, afterTwo = opens[0], afterOne&opens[1]
	}
	return len(text)
}

func (f *format) add(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpCapture:
		f.secretFrom = len(f.runs)
		f.add(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			f.add(sub)
		}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			one := run{least: 1, most: 1}
			one.class[r] = true
			if re.Flags&syntax.FoldCase != 0 { // It is how [Bb] is parsed.
				one.class[r^' '] = true
			}
			f.runs = append(f.runs, one)
		}
	case syntax.OpCharClass:
		f.runs = append(f.runs, run{classOf(string(re.Rune), ""), 1, 1})
	case syntax.OpRepeat:
		f.add(re.Sub[0])
		last := &f.runs[len(f.runs)-1]
		if last.least, last.most = re.Min, re.Max; re.Max < 0 {
			last.most = math.MaxInt32
		}
	default:
		panic("a token's pattern has " + re.String())
	}
}

// match takes all that it can for each run, and never gives any back.
func (s *scanner) match(f *format, start int) (span Span, found bool) {
	if !f.runs[1].class[s.text[start+1]] || !f.anywhere && !startsWord(s.text, start) || start < s.ruledOut[f] {
		return Span{}, false
	}
	at, longEnd := start, 0
	found = true
	for i := 0; i < len(f.runs) && found; i++ {
		if i == f.secretFrom {
			span.Start = at
		}
		r := &f.runs[i]
		end := r.skip(s.text[:at+min(r.most, len(s.text)-at)], at)
		if longEnd == 0 && end-at > 64 {
			longEnd = end
		}
		found, at = end-at >= r.least, end
	}
	span.End = at
	if found && (at == len(s.text) || !alphanumeric[s.text[at]] || f.anywhere) && !isBlankedOut(s.text[span.Start:at]) && (f.check == nil || f.check(s.text[span.Start:at])) {
		return span, true
	}
	if longEnd > 0 { // A later start within that run would only read it again.
		if s.ruledOut == nil {
			s.ruledOut = map[*format]int{}
		}
		s.ruledOut[f] = longEnd - 64
	}
	return Span{}, false
}
