package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

const (
	// findNonTests has the primaries that leave nearly every file selected.
	findNonTests = `-depth -d -maxdepth -mindepth -xdev -mount -follow -noleaf -daystart -regextype -type -xtype -true -a -and -print -print0
		-ignore_readdir_race -nowarn -warn -prune ( )`
	// findPrinters has the primaries that print something other than paths.
	findPrinters = "-ls -printf -fls -fprint -fprint0 -fprintf -files0-from -exec -execdir -ok -okdir"
)

// find runs each -exec for each starting point.
func find(u *unwrapper) {
	starts, i := findStarts(u.args)
	// narrowed says, for each open bracket, whether a test comes before this point.
	narrowed, anyTest := []bool{false}, false
	lists := &Listing{}
	for ; i < len(u.args) && u.spend(8); i++ {
		primary, known := u.args[i].Value()
		level := len(narrowed) - 1
		switch {
		case listed(u.entry.Wrappers, primary):
			if u.spend(size(starts)) {
				i = findExec(u, i, paths(starts, narrowed[level]))
			}
		case primary == "(":
			narrowed = append(narrowed, narrowed[level])
		case primary == ")" && level > 0:
			narrowed = append(narrowed[:level-1], narrowed[level])
		case primary == "-o" || primary == "-or" || primary == ",":
			narrowed[level] = level > 0 && narrowed[level-1]
		case listed("! -not", primary) && i+2 < len(u.args) && listed("-name -iname -path -ipath", u.args[i+1].String()):
			i += 2 // It leaves out little.
		case !listed(findNonTests, primary) && (i+1 == len(u.args) || !u.args[i+1].Is("*")):
			narrowed[level], anyTest = true, true
		}
		if !known && !isValue(u.args[min(i, len(u.args)-1)]) || listed(findPrinters, primary) {
			lists = nil
		} else if lists != nil && primary == "-print0" {
			lists.Null = true
		}
		i += u.entry.values(primary)
	}
	if lists != nil {
		lists.Paths = paths(starts, anyTest && narrowed[0])
		u.Lists = lists
	}
}

// isValue reports whether a word is certainly one word that is no option.
func isValue(arg word.Word) bool {
	return !arg.Splits && len(arg.Parts) > 0 && arg.Parts[0].Kind != word.Unknown && !strings.HasPrefix(arg.Head(), "-")
}

// findStarts returns find's starting points, and the index of what follows them.
func findStarts(args []word.Word) (starts []word.Word, next int) {
scan:
	for ; next < len(args); next++ {
		head := args[next].Head()
		switch {
		case len(starts) == 0 && (listed("-f --", head) || strings.HasPrefix(head, "-O") || isFindSwitches(head)):
		case len(starts) == 0 && head == "-D":
			next++
		case len(head) > 1 && head[0] == '-' || args[next].Is("(") || args[next].Is("!"):
			break scan
		default:
			starts = append(starts, args[next])
		}
	}
	if len(starts) == 0 {
		starts = append(starts, word.Of("."))
	}
	return starts, next
}

// isFindSwitches reports whether text is switches that may stand before the
// starting points. BSD's find lets them bundle.
func isFindSwitches(text string) bool {
	return len(text) > 1 && text[0] == '-' && strings.Trim(text[1:], "HLPEXdsx") == ""
}

// paths returns a word for the paths under each of starts.
func paths(starts []word.Word, narrowed bool) []word.Word {
	below := word.Part{Kind: word.Below, Text: "*"}
	if narrowed {
		below.Text = ""
	}
	all := make([]word.Word, len(starts))
	for i, start := range starts {
		parts := start.Parts
		if len(parts) > 0 && parts[0].Kind == word.Unknown && (len(parts) == 1 || !strings.HasPrefix(parts[1].Text, "/")) {
			// A starting point is neither empty nor a flag.
			parts = append([]word.Part{{Kind: word.NonEmpty, Text: parts[0].Text}}, parts[1:]...)
		}
		all[i] = word.Word{Parts: append(slices.Clip(parts), below)}
	}
	return all
}

// findExec runs the -exec at index at, and returns the index of its end.
func findExec(u *unwrapper, at int, paths []word.Word) int {
	start, end := at+1, at+1
	for end < len(u.args) && !u.args[end].Is(";") && (!u.args[end].Is("+") || !u.args[end-1].Is("{}")) {
		end++
	}
	words := u.args[start:end]
	u.base.Repeats, u.base.MayStay = true, true
	inFolder := strings.HasSuffix(u.args[at].Head(), "dir")
	if u.base.Dirs = nil; end < len(u.args) && u.args[end].Is("+") && !inFolder && len(words) > 1 {
		u.spend(size(paths))
		u.runArgv(append(u.replaced(words[:len(words)-1], "{}", paths[0]), paths...))
		paths = nil
	}
	for _, path := range paths {
		if !u.spend(8) {
			break
		}
		if inFolder {
			u.base.Dirs = []word.Word{path}
		}
		u.runArgv(u.replaced(words, "{}", path))
	}
	// An unknown word may be the ; that ends the command, with more of find's own after it.
	for i, arg := range words {
		unknown := arg.Has(word.Unknown) && (arg.Splits || len(arg.Parts) == 1)
		if unknown && u.spend(len(words)) && (arg.Splits || slices.ContainsFunc(words[i+1:], func(later word.Word) bool { return !isValue(later) })) {
			u.wrap(start, start+i)
			return start + i
		}
	}
	u.wrap(start, end)
	return end
}

// replaced returns words with each placeholder replaced, or nil if that is too much work.
func (u *unwrapper) replaced(words []word.Word, placeholder string, with word.Word) []word.Word {
	all := make([]word.Word, len(words))
	for i, arg := range words {
		count := 0
		for _, part := range arg.Parts {
			count += strings.Count(part.Text, placeholder)
		}
		if !u.spend(size(words[i:i+1]) + count*size([]word.Word{with})) {
			return nil
		}
		if all[i] = arg; count > 0 {
			all[i] = word.Replace(arg, placeholder, with)
		}
	}
	return all
}

// fd runs what follows -x or -X, on paths that are taken to be unknown.
func fd(u *unwrapper) {
	found := word.Word{Parts: []word.Part{{Kind: word.Literal, Text: "."}, {Kind: word.Below}}}
	for i := 0; i < len(u.args); i++ {
		first, isExec := fdExec(u.args[i])
		if !isExec {
			continue
		}
		start := i + 1
		for i = start; i < len(u.args) && !u.args[i].Is(";"); {
			i++
		}
		u.wrap(start, i)
		words := slices.Concat(first, u.args[start:i])
		if !slices.ContainsFunc(words, func(arg word.Word) bool { return strings.Contains(arg.String(), "{") }) {
			words = append(words, found)
		}
		for _, placeholder := range []string{"{}", "{.}", "{//}"} {
			words = u.replaced(words, placeholder, found)
		}
		for _, placeholder := range []string{"{/}", "{/.}"} {
			words = u.replaced(words, placeholder, inputItem)
		}
		u.UsesInput = true
		u.runArgv(words)
	}
}

// fdExec reports whether arg starts a command, and returns what of it is attached.
func fdExec(arg word.Word) (attached []word.Word, isExec bool) {
	head := arg.Head()
	if name, value, found := arg.Cut("="); found && (name == "--exec" || name == "--exec-batch") {
		return []word.Word{value}, true
	}
	if head == "--exec" || head == "--exec-batch" {
		return nil, true
	}
	flags := strings.TrimLeft(strings.TrimPrefix(head, "-"), "HIusigFaLlp01")
	if !strings.HasPrefix(head, "-") || !strings.HasPrefix(flags, "x") && !strings.HasPrefix(flags, "X") {
		return nil, false
	}
	if rest := arg.From(len(head) - len(flags) + 1); !rest.Is("") {
		attached = []word.Word{rest}
	}
	return attached, true
}
