package word

import (
	"slices"
	"strings"
)

// Is reports whether the word is exactly text.
func (w Word) Is(text string) bool {
	value, known := w.Value()
	return known && value == text
}

// Has reports whether the word has a part of the kind.
func (w Word) Has(kind Kind) bool {
	return slices.ContainsFunc(w.Parts, func(part Part) bool { return part.Kind == kind })
}

// IsPlain reports whether the word is made of literal and [Part.Plain] parts, and
// has one of the latter.
func (w Word) IsPlain() bool {
	return w.Has(Unknown) && !slices.ContainsFunc(w.Parts, func(part Part) bool { return part.Kind != Literal && !part.Plain })
}

// MayHoldFlags reports whether a word that does not begin with a literal dash
// could expand to one that does.
func (w Word) MayHoldFlags() bool {
	if !w.Splits && (len(w.Parts) == 0 || w.Parts[0].Kind != Unknown) {
		return false
	}
	// A plain part may be empty, and leave a dash in front.
	first := slices.IndexFunc(w.Parts, func(part Part) bool { return !part.Plain })
	return !w.IsPlain() || first > 0 && strings.HasPrefix(w.Parts[first].Text, "-")
}

// Head returns the literal text that the word begins with.
func (w Word) Head() string {
	if len(w.Parts) > 0 && w.Parts[0].Kind == Literal {
		return w.Parts[0].Text
	}
	return ""
}

// From returns the word without the first n bytes of its [Word.Head].
func (w Word) From(n int) Word {
	if n == 0 {
		return w
	}
	return Concat(Of(w.Head()[n:]), Word{Parts: w.Parts[1:], Splits: w.Splits})
}

// Cut splits the word at the first sep in its [Word.Head].
func (w Word) Cut(sep string) (before string, after Word, found bool) {
	before, _, found = strings.Cut(w.Head(), sep)
	if found {
		after = w.From(len(before) + len(sep))
	}
	return before, after, found
}

// Builder makes a word out of parts, merging neighbouring literals.
type Builder struct {
	parts []Part
	// first and more hold the literal being gathered. Most are one piece, which
	// then needs no copy.
	first string
	more  []byte
}

// Add appends parts.
func (b *Builder) Add(parts ...Part) {
	for _, part := range parts {
		if part.Kind == Literal {
			b.AddText(part.Text)
		} else {
			b.flush()
			b.parts = append(b.parts, part)
		}
	}
}

// AddText appends literal text.
func (b *Builder) AddText(text string) {
	if b.first == "" {
		b.first = text
	} else {
		b.more = append(b.more, text...)
	}
}

func (b *Builder) flush() {
	if b.first != "" {
		b.parts = append(b.parts, Part{Text: b.first + string(b.more)})
		b.first, b.more = "", b.more[:0]
	}
}

// Word returns what was added, and empties the builder.
func (b *Builder) Word() Word {
	b.flush()
	if b.parts == nil {
		return Of("")
	}
	w := Word{Parts: slices.Clip(b.parts)}
	b.parts = nil
	return w
}

// Concat returns the words as one.
func Concat(words ...Word) Word { return Join(words, "") }

// Join returns the words as one, with sep between them.
func Join(words []Word, sep string) Word {
	if len(words) == 1 {
		return words[0]
	}
	var b Builder
	splits := false
	for i, w := range words {
		if i > 0 {
			b.AddText(sep)
		}
		b.Add(w.Parts...)
		splits = splits || w.Splits
	}
	joined := b.Word()
	joined.Splits = splits
	return joined
}

// Split cuts the word at each literal byte that is in separators, and leaves
// out the empty pieces.
func Split(w Word, separators string) []Word {
	var (
		words []Word
		b     Builder
	)
	end := func() {
		if b.first != "" || b.parts != nil {
			words = append(words, b.Word())
		}
	}
	for _, part := range w.Parts {
		for part.Kind == Literal {
			i := strings.IndexAny(part.Text, separators)
			if i < 0 {
				break
			}
			b.AddText(part.Text[:i])
			end()
			part.Text = part.Text[i+1:]
		}
		b.Add(part)
	}
	end()
	return words
}

// Replace returns the word with each literal old, which is not empty, replaced.
func Replace(w Word, old string, with Word) Word {
	var b Builder
	splits := w.Splits
	for _, part := range w.Parts {
		for part.Kind == Literal {
			before, after, found := strings.Cut(part.Text, old)
			if !found {
				break
			}
			b.AddText(before)
			b.Add(with.Parts...)
			part.Text, splits = after, splits || with.Splits
		}
		b.Add(part)
	}
	replaced := b.Word()
	replaced.Splits = splits
	return replaced
}

// SplitQuoted cuts the word at white space outside quotes, and removes quotes and
// backslashes. Inside double quotes a backslash is text unless escapes is set. It
// reports whether every quote was closed.
func SplitQuoted(w Word, escapes bool) (words []Word, closed bool) {
	var (
		b       Builder
		quote   byte
		started bool
	)
	for _, part := range w.Parts {
		if part.Kind != Literal {
			b.Add(part)
			started = true
			continue
		}
		for i, text := 0, part.Text; i < len(text); i++ {
			switch c := text[i]; {
			case quote == 0 && strings.IndexByte(" \t\n\r\v\f", c) >= 0:
				if started {
					words, started = append(words, b.Word()), false
				}
			case (c == '"' || c == '\'') && (quote == 0 || quote == c):
				quote, started = quote^c, true
			case c == '\\' && (quote == 0 || quote == '"' && escapes) && i+1 < len(text):
				i++
				fallthrough
			default:
				b.AddText(text[i : i+1])
				started = true
			}
		}
	}
	if started {
		words = append(words, b.Word())
	}
	return words, quote == 0
}
