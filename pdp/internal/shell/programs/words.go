package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// appendCut appends what cut makes of each word that it accepts.
func appendCut(out, words []word.Word, cut func(word.Word) (word.Word, bool)) []word.Word {
	for _, w := range words {
		if rest, ok := cut(w); ok {
			out = append(out, rest)
		}
	}
	return out
}

// withHead replaces the literal text that w begins with. A ~ at the start of
// the new text is a home, as programs that take such values expand it.
func withHead(w word.Word, text string) word.Word {
	return word.Concat(word.Path(text), word.Word{Parts: w.Parts[1:]})
}

func cutPrefix(w word.Word, prefix string) (word.Word, bool) {
	rest, found := strings.CutPrefix(w.Head(), prefix)
	if !found {
		return word.Word{}, false
	}
	return withHead(w, rest), true
}

// afterRevision returns the path in HEAD:path or :0:path.
func afterRevision(w word.Word) (word.Word, bool) {
	pieces := word.Split(w, ":")
	if !strings.Contains(w.String(), ":") || len(pieces) == 0 {
		return word.Word{}, false
	}
	return pieces[len(pieces)-1], true
}

// afterAt returns the file in a word such as @file, name=<file or
// name=@file;type=text/plain.
func afterAt(w word.Word) (word.Word, bool) {
	text := w.Head()
	at := strings.IndexAny(text, "@<")
	if at < 0 {
		return word.Word{}, false
	}
	file := withHead(w, text[at+1:])
	for i, part := range file.Parts {
		if name, _, more := strings.Cut(part.Text, ";"); more && part.Kind == word.Literal {
			file.Parts[i].Text = name
			return word.Word{Parts: file.Parts[:i+1]}, true
		}
	}
	return file, true
}

// wholeRemote returns the path in HOST:PATH if that is the root, a home or a main
// system folder, and otherwise the word itself. Deploying to some folder of another
// machine is ordinary work, wherever that folder is.
func wholeRemote(target word.Word) word.Word {
	for i, part := range target.Parts {
		end := strings.IndexAny(part.Text, ":/")
		if part.Kind != word.Literal || end < 0 {
			continue
		}
		if part.Text[end] == '/' {
			break
		}
		path := word.Concat(word.Of(part.Text[end+1:]), word.Word{Parts: target.Parts[i+1:]})
		if strings.HasPrefix(path.Head(), "~") {
			path = withHead(path, path.Head())
		}
		if whole := place.Written("~").Resolve(path).String(); listed("/ ~ /home /Users /etc /usr /var", whole) {
			return word.Path(whole)
		}
		break
	}
	return target
}

// hasExtension reports whether w is named as a file is, and not as a folder.
func hasExtension(w word.Word) bool {
	name := word.Word{Parts: lastComponent(w)}.String()
	return strings.Contains(strings.Trim(name, "."), ".")
}

// maxFolderParts bounds what is copied for each of many sources. A folder with
// more is taken to be unknown.
const maxFolderParts = 16

// placedIn returns the path that source gets when it is put in folder.
func placedIn(folder, source word.Word) word.Word {
	name := lastComponent(source)
	// A glob is matched where the source is, so it says nothing of what is here.
	if (word.Word{Parts: name}).String() == "*" {
		name = []word.Part{{Kind: word.NonEmpty}}
	}
	return inFolder(folder, name)
}

func inFolder(folder word.Word, path []word.Part) word.Word {
	if len(folder.Parts) > maxFolderParts {
		folder.Parts = []word.Part{{Kind: word.NonEmpty}}
	}
	slash := word.Of("/")
	// An unknown folder that turns out empty is no way to the root here.
	if last := len(folder.Parts) - 1; last >= 0 && folder.Parts[last].Kind == word.Unknown {
		slash.Parts = []word.Part{{Kind: word.NonEmpty}, {Text: "/"}}
	}
	return word.Word{Parts: slices.Concat(folder.Parts, slash.Parts, path)}
}

// lastComponent returns what follows the last slash of a path or URL.
func lastComponent(w word.Word) []word.Part {
	for i, part := range slices.Backward(w.Parts) {
		if part.Kind == word.Home || part.Kind == word.Here || part.Kind == word.Below {
			return []word.Part{{Kind: word.NonEmpty, Text: "$name"}}
		}
		if slash := strings.LastIndexByte(part.Text, '/'); slash >= 0 && part.Kind == word.Literal {
			return append([]word.Part{{Text: part.Text[slash+1:]}}, w.Parts[i+1:]...)
		}
	}
	return w.Parts
}
