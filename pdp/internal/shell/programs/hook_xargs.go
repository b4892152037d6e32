package programs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

var (
	// inputItem is one thing that was read, and inputItems any number of them.
	inputItem  = word.Word{Parts: []word.Part{{Kind: word.Unknown, Text: InputText}}}
	inputItems = word.Word{Parts: inputItem.Parts, Splits: true}
)

func xargs(u *unwrapper) {
	operands := u.commandOperands()
	if len(operands) == 0 {
		return
	}
	u.wrap(operands[0], len(u.args))
	u.base.NoInput, u.base.Repeats, u.UsesInput = !u.Has("-a"), true, true
	words := u.words(operands)
	placeholder, replaces := u.placeholder()
	items, exact := u.items(replaces && !u.Has("-J"))
	switch {
	case replaces:
		if !exact {
			items = append([]word.Word{{Parts: inputItem.Parts, Splits: u.Has("-J")}}, items...)
		}
		for _, item := range items {
			u.runArgv(u.replaced(words, placeholder, item))
		}
		// Given both, GNU xargs lets the later option win.
		if u.Has("-n -L -l") && !u.countIsOne() {
			u.runArgv(append(words, inputItems))
		}
	case exact:
		u.batches(words, items)
	default:
		u.runArgv(append(words, inputItems))
		if len(items) > 0 {
			u.runArgv(append(words, items...))
		}
	}
}

func (u *unwrapper) countIsOne() bool {
	count, _ := u.Last("-n")
	return count.Is("1") && !u.Has("-L -l")
}

// placeholder returns the text that -I replaces.
func (u *unwrapper) placeholder() (text string, replaces bool) {
	value, replaces := u.Last("-I -i -J")
	text, known := value.Value()
	if !known {
		u.unclearWord()
	}
	if text == "" {
		text = "{}"
	}
	return text, replaces
}

// items returns what xargs reads, as far as that is known, and whether it is
// exactly that.
func (u *unwrapper) items(byLine bool) (items []word.Word, exact bool) {
	text, listing := u.input.Text, u.input.Listing
	switch {
	case u.Has("-a"):
		return nil, false
	case listing != nil:
		// Unless they are kept whole, a path with a space in it makes further words.
		whole := listing.Null == u.Has("-0") && (listing.Null || byLine || u.Has("-d"))
		for _, path := range listing.Paths {
			items = append(items, word.Word{Parts: path.Parts, Splits: !whole && !listing.Likely})
		}
		return items, !listing.Likely
	case text == nil || !u.spend(4*size([]word.Word{*text})):
		return nil, false
	}
	plain := !slices.ContainsFunc(text.Parts, func(part word.Part) bool {
		return part.Kind == word.Literal && strings.ContainsAny(part.Text, "'\"\\\x00\r\v\f") ||
			part.Kind == word.Unknown || part.Kind == word.Glob || part.Kind == word.Below
	})
	switch _, known := text.Value(); {
	case u.Has("-0"):
		items = word.Split(*text, "\x00")
	case byLine || u.Has("-d"):
		for _, line := range word.Split(*text, "\n") {
			if line = line.From(len(line.Head()) - len(strings.TrimLeft(line.Head(), " \t"))); !line.Is("") {
				items = append(items, line)
			}
		}
	case known && !plain:
		items, _ = word.SplitQuoted(*text, false)
	default:
		items = word.Split(*text, " \t\n")
	}
	return items, plain && !u.Has("-0 -d -E -e -s -J") && (byLine || !u.Has("-L -l"))
}

// batches runs words with the items appended, as many at a time as -n says.
func (u *unwrapper) batches(words, items []word.Word) {
	count := max(len(items), 1)
	if limit, limited := u.Last("-n"); limited && u.input.Listing == nil {
		n, err := strconv.Atoi(limit.String())
		if err != nil || n < 1 {
			u.runArgv(append(words, inputItems))
		} else {
			count = n
		}
	}
	if len(items) == 0 {
		u.runArgv(words)
	}
	for batch := range slices.Chunk(items, count) {
		if u.spend(8 * (len(words) + len(batch))) {
			u.runArgv(append(words, batch...))
		}
	}
}

// parallel joins its command into a script, and quotes what it puts into it.
func parallel(u *unwrapper) {
	words := u.words(u.commandOperands())
	end := slices.IndexFunc(words, func(arg word.Word) bool { return strings.HasPrefix(arg.Head(), ":::") })
	if end < 0 {
		end = len(words)
	}
	var items []word.Word
	known := end < len(words) && !u.Has("-a -C -n -N -L -m -X --xargs")
	for i, arg := range words[end:] {
		if strings.HasPrefix(arg.Head(), ":::") {
			known = known && i == 0 && arg.Is(":::")
		} else {
			items = append(items, arg)
		}
	}
	if end == len(words) && !u.Has("--pipe") {
		items, _ = u.items(true)
	}
	if !known {
		items = append(items, inputItems)
	}
	u.UsesInput, u.base.NoInput, u.base.Repeats = true, !u.Has("--pipe"), true
	if end == 0 {
		for _, item := range items {
			u.runScript(item)
		}
		return
	}
	script := parallelScript(u, words[:end])
	for _, item := range items {
		if u.Has("-q") {
			u.runArgv(append(u.replaced(words[:end], "{}", item), item))
		} else if u.spend(size([]word.Word{script})) {
			u.runScript(script, word.Of("parallel"), item)
		}
	}
}

func parallelScript(u *unwrapper, words []word.Word) word.Word {
	script := word.Join(words, " ")
	if strings.Contains(script.String(), "{=") {
		u.Unclear = "The {= =} in a command for parallel is Perl code, which cannot be checked. Leave it out."
	}
	own, _ := u.placeholder()
	replaced := u.replaced([]word.Word{script}, own, word.Of(`"$@"`))
	for _, placeholder := range []string{"{.}", "{/}", "{//}", "{/.}", "{1}", "{2}", "{3}"} {
		replaced = u.replaced(replaced, placeholder, word.Of(`"${1%.*}"`))
	}
	switch {
	case len(replaced) == 0:
		return script
	case replaced[0].String() == script.String() && !u.Has("--pipe"):
		return word.Concat(script, word.Of(` "$@"`))
	}
	return replaced[0]
}
