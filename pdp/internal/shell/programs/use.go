package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Access is what a command does with something that it names.
type Access string

// The kinds of access.
const (
	// ReadFile takes in a file's content, as opposed to its name or size.
	ReadFile Access = "read"
	// Write creates a file or replaces some of its content.
	Write  Access = "write"
	Delete Access = "delete"
	// Permit changes a file's mode or owner.
	Permit Access = "permit"
	// Query is no file, but text that a database is told to run.
	Query Access = "query"
	// Print is no file, but the name of a variable that is printed, or * for all.
	Print Access = "print"
)

// Use is a word that names a file or holds a query.
type Use struct {
	Access Access
	Word   word.Word
	// Tree says that all that is under a folder is affected too.
	Tree bool
	// Uncertain says that this is only so if an unknown word turns out to be a
	// certain flag.
	Uncertain bool
}

// use is one item of an entry's uses, which catalogue/README.md explains.
type use struct {
	Reads, Writes, Deletes, Permits, Queries     string
	When, Unless, Verbs, Tree, Holding, Narrowed string
	Under                                        string
	Here                                         bool
}

// always stands in place of a list of options.
const always = "always"

// target returns what is done, and the selectors of the words that it is done to.
func (u *use) target() (Access, string) {
	switch {
	case u.Writes != "":
		return Write, u.Writes
	case u.Deletes != "":
		return Delete, u.Deletes
	case u.Permits != "":
		return Permit, u.Permits
	case u.Queries != "":
		return Query, u.Queries
	}
	return ReadFile, u.Reads
}

// keyOptions are how programs commonly take a key that they use but do not show.
const keyOptions = `-i --identity --identity-file --key --key-file --keyfile --private-key --private-key-file
	--ssh-key --ssh-private-key --kubeconfig --config --credentials --credentials-file --netrc-file`

// Uses returns the files and queries that the command names.
func (r *Reading) Uses() []Use {
	if r.own.Uses == nil {
		return r.presumedReads()
	}
	var found []Use
	for i := range r.own.Uses {
		u := &r.own.Uses[i]
		given := u.When == "" || r.Has(u.When)
		if r.surelyHas(u.Unless) || !r.hasVerb(u.Verbs) || !given && !r.flagCouldAppear() {
			continue
		}
		tree := u.Tree == always || r.Has(u.Tree)
		access, selectors := u.target()
		for _, w := range r.words(u, selectors) {
			found = append(found, Use{access, w, tree, !given})
			if !tree && u.Tree != "" && r.flagCouldAppear() {
				found = append(found, Use{access, w, true, true})
			}
		}
	}
	return found
}

// TakesQueries reports whether the program is a database client, which runs its
// standard input too.
func (r *Reading) TakesQueries() bool {
	return slices.ContainsFunc(r.own.Uses, func(u use) bool { return u.Queries != "" })
}

// Database returns the file that a database client works on, if it is a client of
// that kind. The word is empty if it is given none.
func (r *Reading) Database() (file word.Word, isFile bool) {
	if files := r.pick(r.own.Database); len(files) > 0 {
		file = files[0]
	}
	return file, r.own.Database != ""
}

// presumedReads takes every operand and option's value for a file that is read.
func (r *Reading) presumedReads() []Use {
	found := make([]Use, 0, len(r.Operands))
	for _, i := range r.Operands {
		if option, follows := r.OptionBefore(i); !follows || option.Known || !listed(keyOptions, option.Name) {
			found = append(found, Use{Access: ReadFile, Word: r.args[i], Tree: true})
		}
	}
	for _, option := range r.Options {
		if option.HasValue && !listed(keyOptions, option.Name) {
			found = append(found, Use{Access: ReadFile, Word: option.Value, Tree: option.End-1 > option.Index})
		}
	}
	for _, use := range found {
		if file, named := afterAt(use.Word); named {
			found = append(found, Use{Access: ReadFile, Word: file})
		}
	}
	return found
}

// operands returns the operands less a listed program's subcommand.
func (r *Reading) operands() []int {
	if r.own != r.global && r.Listed() {
		return r.Operands[1:]
	}
	return r.Operands
}

func (r *Reading) hasVerb(verbs string) bool {
	return verbs == "" || slices.ContainsFunc(r.Operands, func(i int) bool { return listed(verbs, r.args[i].String()) })
}

// flagCouldAppear reports whether an unquoted operand is wholly unknown, and
// stands before any command that this one runs.
func (r *Reading) flagCouldAppear() bool {
	end := len(r.args)
	if i := slices.IndexFunc(r.Options, func(o Option) bool { return listed(r.own.Wrappers, o.Name) }); i >= 0 {
		end = r.Options[i].Index
	}
	return slices.ContainsFunc(r.Unsure, func(i int) bool {
		_, operand := slices.BinarySearch(r.Operands, i)
		return operand && i < end && r.args[i].Splits && len(r.args[i].Parts) == 1
	})
}

// words returns the words that a use speaks of.
func (r *Reading) words(u *use, selectors string) []word.Word {
	if selectors == "last" && u.Holding != "" && len(r.operands()) == 1 {
		return nil // It is a source with nowhere to go.
	}
	words := r.under(u.Under, r.pick(selectors))
	// A search that does not recurse reads its input, and not the folder.
	if len(words) == 0 && u.Here && (u.Reads == "" || u.Tree == always || r.Has(u.Tree) || r.flagCouldAppear()) {
		words = []word.Word{word.Of(".")}
	}
	if u.Narrowed != "" && r.narrows(u) {
		for i, w := range words {
			words[i] = word.Word{Parts: append(slices.Clip(w.Parts), word.Part{Kind: word.Below})}
		}
	}
	sources := r.pick(u.Holding)
	if len(words) == 0 || len(sources) == 1 && hasExtension(words[len(words)-1]) {
		return words
	}
	folder := words[len(words)-1]
	for _, source := range sources {
		words = append(words, placedIn(folder, source))
	}
	return words
}

// narrows reports whether a test stands before the action, on its side of any
// -o, and leaves something out. A negated one leaves out little.
func (r *Reading) narrows(u *use) (narrowed bool) {
	for _, option := range r.Options {
		negated := option.Index > 0 && listed("! -not", r.args[option.Index-1].String())
		switch {
		case listed(u.When, option.Name) && !narrowed:
			return false
		case option.Name == "-o":
			narrowed = false
		case listed(u.Narrowed, option.Name) && !negated && option.Value.String() != "*":
			narrowed = true
		}
	}
	return narrowed || r.Has(u.When)
}

func (r *Reading) pick(selectors string) []word.Word {
	var words []word.Word
	for selector := range strings.FieldsSeq(selectors) {
		switch {
		case selector[0] == '-':
			words = append(words, r.given(selector)...)
		case selector == "emptied":
			words = append(words, r.destinations()...)
		case selector == "in-revision":
			words = appendCut(words, r.pick("operands"), afterRevision)
		case selector[0] == '@':
			words = appendCut(words, r.pick(selector[1:]), afterAt)
		case strings.ContainsAny(selector, "=:"):
			words = appendCut(words, r.Arguments(), func(w word.Word) (word.Word, bool) { return cutPrefix(w, selector) })
		case strings.HasPrefix(selector, "sed-"):
			words = append(words, r.sedFiles(selector == "sed-writes")...)
		default:
			for _, i := range r.pickOperands(selector) {
				words = append(words, r.args[i])
			}
		}
	}
	return words
}

// Arguments returns the operands and the options' values.
func (r *Reading) Arguments() []word.Word {
	words := r.pick("operands")
	for _, option := range r.Options {
		if option.HasValue {
			words = append(words, option.Value)
		}
	}
	return words
}

// under adds where each relative path is if it starts at the folder that an
// option in the list names. The option may apply to only some of them.
func (r *Reading) under(list string, paths []word.Word) []word.Word {
	folders := r.given(list)
	for _, path := range paths {
		if strings.HasPrefix(path.Head(), "/") || path.Has(word.Home) || path.Has(word.Here) {
			continue
		}
		for _, folder := range folders[max(0, len(folders)-maxFolders):] {
			paths = append(paths, inFolder(folder, path.Parts))
		}
	}
	return paths
}

// maxFolders bounds the copies of each path.
const maxFolders = 8

func (r *Reading) pickOperands(selector string) []int {
	operands := r.operands()
	n := len(operands)
	if n == 0 || selector == "files" && r.Has("-e -f") || selector == "sources" && r.Has("-t") {
		return operands
	}
	switch selector {
	case "first":
		return operands[:1]
	case "second":
		return operands[1:min(2, n)]
	case "last":
		return operands[n-1:]
	case "rest", "files":
		return operands[1:]
	case "init", "sources":
		return operands[:n-1]
	case "starts":
		return r.startingPoints()
	}
	return operands
}

// startingPoints returns the operands before find's expression.
func (r *Reading) startingPoints() []int {
	end := len(r.args)
	if i := slices.IndexFunc(r.Options, func(o Option) bool { return len(o.Name) > len("-O3") && !isFindSwitches(o.Name) }); i >= 0 {
		end = r.Options[i].Index
	}
	count := slices.IndexFunc(r.Operands, func(i int) bool { return i > end || listed("( !", r.args[i].String()) })
	if count < 0 {
		return r.Operands
	}
	return r.Operands[:count]
}

// destinations returns where each source lands in the last operand. One that ends in
// a slash lands on that folder itself.
func (r *Reading) destinations() []word.Word {
	sources := r.pick("init")
	if len(sources) == 0 {
		return nil
	}
	target := r.args[r.Operands[len(r.Operands)-1]]
	if strings.HasSuffix(target.String(), ":") {
		target = word.Concat(target, word.Of("."))
	}
	for i, source := range sources {
		sources[i] = wholeRemote(placedIn(target, source))
	}
	return sources
}
