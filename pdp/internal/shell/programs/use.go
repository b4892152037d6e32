package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/options"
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
)

// Use is a word that names a file or holds a query.
type Use struct {
	Access Access
	Word   word.Word
	// Tree says that all that is under a folder is affected too.
	Tree bool
	// Doubtful says that this is only so if an unknown word turns out to be a
	// certain flag.
	Doubtful bool
}

// use is a row of a table. Its selectors pick words:
//
//   - first  second  last     those operands
//     rest  init                 all operands but the first, or but the last
//     files                      rest, or * if -e or -f gives the script or pattern
//     sources                    init, or * if -t gives the destination
//     starts                     find's starting points
//     emptied                    the folders that rsync makes equal to its sources
//     -o                         the values of that option
//     of=  file://               what follows that in an operand
//     @-d  @*                    the file after @ or < in what -d or * picks
type use struct {
	access Access
	at     string
	// with and without list options, of which one and none must be given.
	with, without string
	// verbs lists words, of which one must be an operand.
	verbs string
	// treeWith lists the options that make it recursive, or is always.
	treeWith string
	// inside picks words whose last components are also put in the folder.
	inside string
	// here makes the working directory the default.
	here bool
	// narrowedBy lists options that pick only some of what is in the tree.
	narrowedBy string
}

const always = "always"

func reads(at string) use   { return use{access: ReadFile, at: at} }
func writes(at string) use  { return use{access: Write, at: at} }
func deletes(at string) use { return use{access: Delete, at: at} }
func permits(at string) use { return use{access: Permit, at: at} }
func queries(at string) use { return use{access: Query, at: at} }

func (u use) when(options string) use     { u.with = options; return u }
func (u use) unless(options string) use   { u.without = options; return u }
func (u use) saying(verbs string) use     { u.verbs = verbs; return u }
func (u use) tree(options string) use     { u.treeWith = options; return u }
func (u use) holding(at string) use       { u.inside = at; return u }
func (u use) orHere() use                 { u.here = true; return u }
func (u use) narrowed(options string) use { u.narrowedBy = options; return u }

// noFiles is for a program that takes in no file's content and changes none.
var noFiles = []use{}

// keyOptions are how programs commonly take a key that they use but do not show.
const keyOptions = `-i --identity --identity-file --key --key-file --keyfile --private-key --private-key-file
	--ssh-key --ssh-private-key --kubeconfig --config --credentials --credentials-file --netrc-file`

// Uses returns the files and queries that the command names.
func (r *Reading) Uses() []Use {
	if r.own.uses == nil {
		return r.presumedReads()
	}
	var found []Use
	for i := range r.own.uses {
		u := &r.own.uses[i]
		given := u.with == "" || r.hasAny(u.with)
		if options.Stands(r.Options, u.without) || !r.says(u.verbs) || !given && !r.flagCouldAppear() {
			continue
		}
		tree := u.treeWith == always || r.hasAny(u.treeWith)
		for _, w := range r.words(u) {
			found = append(found, Use{u.access, w, tree, !given})
			if !tree && u.treeWith != "" && r.flagCouldAppear() {
				found = append(found, Use{u.access, w, true, true})
			}
		}
	}
	return found
}

// TakesQueries reports whether the program is a database client, which runs its
// standard input too.
func (r *Reading) TakesQueries() bool {
	return slices.ContainsFunc(r.own.uses, func(u use) bool { return u.access == Query })
}

// presumedReads takes every operand for a file that is read, with all in it.
func (r *Reading) presumedReads() []Use {
	found := make([]Use, 0, len(r.Operands))
	for _, i := range r.operands() {
		if option, follows := r.OptionBefore(i); !follows || option.Known || !listed(keyOptions, option.Name) {
			found = append(found, Use{Access: ReadFile, Word: r.args[i], Tree: true})
		}
	}
	for _, option := range r.Options {
		if !option.Known && option.HasValue && !listed(keyOptions, option.Name) {
			found = append(found, Use{Access: ReadFile, Word: option.Value})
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

func (r *Reading) hasAny(list string) bool {
	return list != "" && slices.ContainsFunc(r.Options, func(o options.Option) bool { return listed(list, o.Name) })
}

func (r *Reading) says(verbs string) bool {
	return verbs == "" || slices.ContainsFunc(r.Operands, func(i int) bool { return listed(verbs, r.args[i].String()) })
}

// flagCouldAppear reports whether an unquoted operand is wholly unknown, and
// stands before any command that this one runs.
func (r *Reading) flagCouldAppear() bool {
	end := len(r.args)
	if r.own.wrappers != "" {
		if i := slices.IndexFunc(r.Options, func(o options.Option) bool { return listed(r.own.wrappers, o.Name) }); i >= 0 {
			end = r.Options[i].Index
		}
	}
	return slices.ContainsFunc(r.Unsure, func(i int) bool {
		_, operand := slices.BinarySearch(r.Operands, i)
		return operand && i < end && r.args[i].Splits && len(r.args[i].Parts) == 1
	})
}

// words returns the words that a row of the table speaks of.
func (r *Reading) words(u *use) []word.Word {
	words := r.pick(u.at)
	if len(words) == 0 && u.here {
		words = []word.Word{word.Of(".")}
	}
	if u.narrowedBy != "" && r.narrows(u) {
		for i, w := range words {
			words[i] = word.Word{Parts: append(slices.Clip(w.Parts), word.Part{Kind: word.Below})}
		}
	}
	sources := r.pick(u.inside)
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
		case listed(u.with, option.Name) && !narrowed:
			return false
		case option.Name == "-o":
			narrowed = false
		case listed(u.narrowedBy, option.Name) && !negated && option.Value.String() != "*":
			narrowed = true
		}
	}
	return narrowed || r.hasAny(u.with)
}

func (r *Reading) pick(selectors string) []word.Word {
	var words []word.Word
	for selector := range strings.FieldsSeq(selectors) {
		switch {
		case selector[0] == '-':
			for _, option := range r.Options {
				if option.Name == selector && option.HasValue {
					words = append(words, option.Value)
				}
			}
		case selector == "emptied":
			words = append(words, r.mirrors()...)
		case selector[0] == '@':
			words = appendCut(words, r.pick(selector[1:]), afterAt)
		case strings.ContainsAny(selector, "=:"):
			words = appendCut(words, r.pick("*"), func(w word.Word) (word.Word, bool) { return cutPrefix(w, selector) })
		default:
			for _, i := range r.pickOperands(selector) {
				words = append(words, r.args[i])
			}
		}
	}
	return words
}

func (r *Reading) pickOperands(selector string) []int {
	operands := r.operands()
	n := len(operands)
	if n == 0 || selector == "files" && r.Has("-e", "-f") || selector == "sources" && r.Has("-t") {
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
	if i := slices.IndexFunc(r.Options, func(o options.Option) bool { return len(o.Name) > len("-O3") }); i >= 0 {
		end = r.Options[i].Index
	}
	count := slices.IndexFunc(r.Operands, func(i int) bool { return i > end || listed("( !", r.args[i].String()) })
	if count < 0 {
		return r.Operands
	}
	return r.Operands[:count]
}

// mirrors returns where each source lands in the last operand. One that ends in
// a slash lands on that folder itself.
func (r *Reading) mirrors() []word.Word {
	sources := r.pick("init")
	for i, source := range sources {
		sources[i] = placedIn(r.args[r.Operands[len(r.Operands)-1]], source)
	}
	return sources
}
