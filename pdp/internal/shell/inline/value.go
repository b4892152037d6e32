package inline

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

type valueKind uint8

const (
	nothing valueKind = iota
	opaque
	name   // a variable, module or function, such as os.path.join
	text   // a string, known in part at least
	path   // a text in a pathlib.Path or a Pathname
	list   // of texts
	object // with fields
)

// value is what is known of an expression.
type value struct {
	kind valueKind
	// name has aliases resolved; written is the bare name as it stands, if it is one.
	name, written string
	// member is a method of a text, path or list that is yet to be called.
	member string
	// variable is the environment variable that a call has fetched.
	variable string
	// chain has the last members and calls that led to an opaque value, as in a.b(…).c().
	chain  string
	parts  parts
	items  []parts
	fields []argument
}

// argument is an argument of a call, or an element of a list or object.
type argument struct {
	key string
	value
}

// parts is a text. Unlike in a word, neighbouring literals are not yet merged.
type parts []word.Part

var (
	// computed is a piece that the code works out as it runs.
	computed = word.Part{Kind: word.Unknown, Text: "${value}"}
	home     = word.Part{Kind: word.Home}
)

func literal(s string) parts { return parts{{Kind: word.Literal, Text: s}} }

func (v value) isText() bool { return v.kind == text || v.kind == path }

// asText returns the value as a piece of a longer text.
func (v value) asText() parts {
	if v.isText() {
		return v.parts
	}
	return parts{computed}
}

// asItems returns the value as elements of a longer list.
func (v value) asItems() []parts {
	if v.kind == list {
		return v.items
	}
	return []parts{v.asText()}
}

// size is what it costs to copy or read the value.
func (v value) size() int {
	n := v.parts.size()
	for _, item := range v.items {
		n += 1 + item.size()
	}
	return n
}

func (p parts) size() int {
	n := len(p)
	for _, part := range p {
		if part.Kind == word.Literal {
			n += len(part.Text)
		}
	}
	return n
}

func (p parts) word() word.Word {
	var b word.Builder
	b.Add(p...)
	return b.Word()
}

// known returns the text if all of it is literal, else "".
func (p parts) known() string {
	if len(p) == 0 {
		return ""
	}
	s, _ := p.word().Value()
	return s
}

// isComputed reports whether the text starts with a piece that the code works out.
func (p parts) isComputed() bool {
	w := p.word()
	return w.Is("") || w.Parts[0] == computed
}

// cutPrefix removes a literal prefix, and any blanks before it.
func (p parts) cutPrefix(prefix string) (parts, bool) {
	if before, after, found := p.word().Cut(prefix); found && strings.Trim(before, " ") == "" {
		return after.Parts, true
	}
	return p, false
}

// cutSuffix removes a literal suffix, and any blanks after it.
func (p parts) cutSuffix(suffix string) (parts, bool) {
	merged := parts(p.word().Parts)
	last := len(merged) - 1
	if merged[last].Kind != word.Literal {
		return p, false
	}
	rest, ok := strings.CutSuffix(strings.TrimRight(merged[last].Text, " "), suffix)
	if !ok {
		return p, false
	}
	merged[last].Text = rest
	return merged, true
}

func join(items []parts, separator string) parts {
	var out parts
	for i, item := range items {
		if i > 0 {
			out = append(out, literal(separator)...)
		}
		out = append(out, item...)
	}
	return out
}

// listOf returns the words as a list.
func listOf(words []word.Word) value {
	v := value{kind: list}
	for _, w := range words {
		v.items = append(v.items, w.Parts)
	}
	return v
}

// split cuts a text at any of the separators, leaving out empty pieces.
func (p parts) split(separators string) value { return listOf(word.Split(p.word(), separators)) }

// shellSplit cuts a text into words as a shell does.
func (p parts) shellSplit() value {
	words, _ := word.SplitQuoted(p.word(), true)
	return listOf(words)
}
