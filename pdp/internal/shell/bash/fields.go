package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

const defaultIFS = " \t\n"

func countGuesses(pieces []piece) int {
	n := 0
	for _, p := range pieces {
		n = max(n, len(p.guesses))
	}
	return min(n, maxGuesses+1)
}

// guess returns pieces with each uncertain one replaced by its nth guess.
func guess(pieces []piece, n int) []piece {
	all := make([]piece, 0, len(pieces))
	for _, p := range pieces {
		if len(p.guesses) == 0 {
			all = append(all, p)
		} else {
			all = append(all, p.guesses[min(n, len(p.guesses)-1)]...)
		}
	}
	return all
}

// text joins pieces into one word, without splitting or globbing.
func (w *walker) text(pieces []piece) word.Word {
	var b word.Builder
	for _, p := range pieces {
		if !w.spend(partCost + len(p.Text)/4) {
			break
		}
		if p.mode == boundary {
			b.AddText(" ")
		} else {
			b.Add(p.Part)
		}
	}
	return w.checked(b.Word())
}

func (w *walker) checked(made word.Word) word.Word {
	for _, part := range made.Parts {
		if part.Kind == word.Literal {
			w.noteHiddenCode(part.Text)
		}
	}
	return made
}

// fieldsOf finishes the expansion of one word, and of each guess at it.
func (w *walker) fieldsOf(pieces []piece) (fields value, guesses []value) {
	fields, count := w.fields(pieces, -1)
	for n := range count {
		guessed, _ := w.fields(pieces, n)
		guesses = append(guesses, guessed)
	}
	// POSIX has no tilde after an argument's equals sign, and dash no braces.
	braces := hasBare(pieces, "{")
	if w.src.dialect != bash && braces || (w.src.dialect != bash || w.posixMode) && hasBare(pieces, "~") {
		if plain := w.split(nil, w.tildes(joinBare(pieces), false)); !sameWords(plain, fields) {
			if guesses = append(guesses, plain); braces {
				guesses = append(guesses, fields)
			}
		}
	}
	return fields, guesses
}

// hasBare reports whether one of chars stands unquoted in pieces.
func hasBare(pieces []piece, chars string) bool {
	return slices.ContainsFunc(pieces, func(p piece) bool { return p.mode == bare && strings.ContainsAny(p.Text, chars) })
}

// fields expands braces and tildes, and splits. It returns how many guesses
// there are, a tilde's included, and takes the nth unless n is negative.
func (w *walker) fields(pieces []piece, n int) (fields value, guesses int) {
	alternatives := [][]piece{joinBare(pieces)}
	if hasBare(pieces, "{") {
		alternatives = w.braces(alternatives[0])
	}
	for _, alternative := range alternatives {
		if len(alternatives) == 1 {
			alternative = w.wordTildes(alternative)
		} else {
			alternative = w.tildes(alternative, false)
		}
		if guesses = max(guesses, countGuesses(alternative)); n >= 0 {
			alternative = guess(alternative, n)
		}
		fields = w.split(fields, alternative)
	}
	return fields, guesses
}

// joinBare merges neighbouring bare pieces.
func joinBare(pieces []piece) []piece {
	joined := false
	for i := 1; i < len(pieces) && !joined; i++ {
		joined = pieces[i-1].mode == bare && pieces[i].mode == bare
	}
	if !joined {
		return pieces
	}
	all := make([]piece, 0, len(pieces))
	for i := 0; i < len(pieces); {
		if pieces[i].mode != bare {
			all = append(all, pieces[i])
			i++
			continue
		}
		var text strings.Builder
		for ; i < len(pieces) && pieces[i].mode == bare; i++ {
			text.WriteString(pieces[i].Text)
		}
		all = append(all, textPiece(text.String(), bare))
	}
	return all
}

// looksAssigned reports whether text starts like name=.
func looksAssigned(text string) bool {
	name, _, found := strings.Cut(text, "=")
	return found && isIdentifier(strings.TrimSuffix(name, "+"))
}

// wordTildes expands the tildes of an argument. In one that looks like an
// assignment, as of=~/x does, bash expands them as in an assignment.
func (w *walker) wordTildes(pieces []piece) []piece {
	if len(pieces) == 0 || pieces[0].mode != bare || !looksAssigned(pieces[0].Text) {
		return w.tildes(pieces, false)
	}
	i := strings.IndexByte(pieces[0].Text, '=') + 1
	rest := append([]piece{textPiece(pieces[0].Text[i:], bare)}, pieces[1:]...)
	return append([]piece{textPiece(pieces[0].Text[:i], bare)}, w.tildes(rest, true)...)
}

// tildes expands a leading ~, and if assigned is set each one after a colon.
func (w *walker) tildes(pieces []piece, assigned bool) []piece {
	if !hasBare(pieces, "~") {
		return pieces
	}
	pieces = joinBare(pieces)
	var all []piece
	for i, p := range pieces {
		leads := i == 0
		for p.mode == bare && p.Text != "" && w.spend(1) {
			if leads && p.Text[0] == '~' {
				if end := strings.IndexAny(p.Text+"/", "/:"); end < len(p.Text) || i == len(pieces)-1 {
					all = append(all, w.tilde(p.Text[1:end])...)
					p.Text = p.Text[end:]
				}
			}
			colon := strings.Index(p.Text, ":~")
			if !assigned || colon < 0 {
				break
			}
			w.spend(len(p.Text) / 8)
			all = append(all, textPiece(p.Text[:colon+1], bare))
			p.Text, leads = p.Text[colon+1:], true
		}
		all = append(all, p)
	}
	return all
}

var (
	userName   = lazy.Regexp(`^[A-Za-z_][\w.-]*$`)
	stackEntry = lazy.Regexp(`^[+-]?\d*$`)
)

func (w *walker) tilde(name string) []piece {
	switch {
	case name == "":
		if b := w.state.lookup("HOME"); b != nil && b.certain && len(b.value) == 0 {
			return []piece{{Part: word.Part{Kind: word.Home}, mode: quoted}}
		}
		return w.read("HOME", "~", quoted)
	case name == "+":
		return w.read("PWD", "~+", quoted)
	case name == "-":
		return w.read("OLDPWD", "~-", quoted)
	case stackEntry().MatchString(name) || strings.Contains(name, "=~"):
		return []piece{{Part: w.unknown("~"+name, origin{chosen: true}), mode: quoted}}
	case userName().MatchString(name):
		return []piece{{Part: word.Part{Kind: word.Home, Text: name}, mode: quoted}}
	}
	return []piece{textPiece("~"+name, bare)}
}

// separators returns IFS, if it is known.
func (w *walker) separators() (ifs string, known bool) {
	b := w.state.lookup("IFS")
	switch {
	case b == nil || b.certain && len(b.value) == 0:
		return defaultIFS, true
	case b.certain:
		return b.value[0].Value()
	}
	return "", false
}

// split appends the words that pieces make.
func (w *walker) split(fields value, pieces []piece) value {
	ifs, known := w.separators()
	var buffer [4]piece
	field := buffer[:0]
	cut := false
	end := func() {
		if len(field) > 0 && w.spend(partCost) {
			fields = append(fields, w.globbed(field))
			field = field[:0]
		}
	}
	for _, p := range pieces {
		if !w.spend(partCost + len(p.Text)/4) {
			break
		}
		if p.mode == expanded && !splitsPlainly(p.Part, ifs, known) {
			p.Part = w.unknown("$IFS", w.derived(word.Word{Parts: []word.Part{p.Part}}))
		}
		for p.mode == expanded && p.Kind == word.Literal && w.spend(1) {
			i := strings.IndexAny(p.Text, ifs)
			if i < 0 {
				break
			}
			if i > 0 {
				field = append(field, textPiece(p.Text[:i], expanded))
			}
			end()
			p.Text, cut = p.Text[i+1:], true
		}
		// Bash forgets to split a word whose last $ starts no expansion.
		if p.mode == bare && cut && strings.Contains(p.Text, "$") {
			w.unfamiliar("a lone $ after an expansion that is split")
		}
		switch {
		case p.mode == boundary:
			end()
		case p.mode == quoted || p.Kind != word.Literal || p.Text != "":
			field = append(field, p)
		}
	}
	end()
	return fields
}

// splitsPlainly reports whether the words that an unquoted part makes can be
// told by cutting it at white space.
func splitsPlainly(part word.Part, ifs string, known bool) bool {
	others := strings.Trim(ifs, defaultIFS)
	switch {
	case part.Kind == word.Unknown && !part.Plain || part.Kind == word.Literal && part.Text == "":
		return true
	case !known:
		return false
	case part.Kind != word.Literal:
		return others == ""
	}
	// In a pattern a backslash quotes, and parentheses may make an extended glob.
	return len(ifs) <= 16 && !strings.ContainsAny(part.Text, others) &&
		(!strings.ContainsAny(part.Text, `\(`) || !strings.ContainsAny(part.Text, "*?[@+!"))
}

// globbed makes one word, marking its pattern syntax.
func (w *walker) globbed(field []piece) word.Word {
	var b word.Builder
	splits := false
	for i := 0; i < len(field); i++ {
		p := field[i]
		splits = splits || p.splits()
		for p.Kind == word.Literal && p.mode != quoted && w.spend(1) {
			at := strings.IndexAny(p.Text, "*?[")
			if at < 0 {
				break
			}
			b.AddText(p.Text[:at])
			p.Text = p.Text[at:]
			size := 1
			if p.Text[0] == '[' {
				size = w.bracketSize(p.Text)
			}
			if size > 0 {
				b.Add(word.Part{Kind: word.Glob, Text: p.Text[:size]})
				p.Text = p.Text[size:]
			} else if last, end := w.bracketEnd(p.Text, field[i+1:]); last < 0 {
				b.AddText("[")
				p.Text = p.Text[1:]
			} else {
				// Quotes or expansions inside brackets: any text covers what they match.
				b.Add(word.Part{Kind: word.Glob, Text: "*"})
				splits = splits || slices.ContainsFunc(field[i+1:i+1+last], piece.splits)
				i += 1 + last
				p = field[i]
				p.Text = p.Text[end:]
			}
		}
		b.Add(p.Part)
	}
	made := b.Word()
	made.Splits = splits
	return w.checked(made)
}

// splits reports whether the piece may become any number of words.
func (p piece) splits() bool {
	return p.many || p.mode == expanded && (p.Kind == word.Unknown || p.Kind == word.Glob || p.Kind == word.Below)
}

// bracketSize returns the length of the [...] that text begins with, or 0.
func (w *walker) bracketSize(text string) int {
	i := 1
	if strings.HasPrefix(text, "[!") || strings.HasPrefix(text, "[^") {
		i++
	}
	for first := i; i < len(text) && text[i] != '/' && w.spend(1); i++ {
		if text[i] == ']' && i > first {
			return i + 1
		}
		if strings.HasPrefix(text[i:], "[:") {
			if n := strings.Index(text[i:min(i+16, len(text))], ":]"); n > 0 {
				i += n + 1
			}
		}
	}
	return 0
}

// bracketEnd finds the piece, and the offset in it, at which a [ that is still
// open at the end of text closes. The piece is -1 if it does not.
func (w *walker) bracketEnd(text string, rest []piece) (last, end int) {
	if !w.spend(len(text)/16+len(rest)) || strings.Contains(text, "/") {
		return -1, 0
	}
	for i, p := range rest {
		if p.Kind != word.Literal {
			continue
		}
		w.spend(len(p.Text) / 16)
		name, _, slash := strings.Cut(p.Text, "/")
		if at := strings.LastIndexByte(name, ']'); at >= 0 && p.mode != quoted {
			return i, at + 1
		}
		if slash {
			break
		}
	}
	return -1, 0
}
