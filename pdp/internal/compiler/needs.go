package compiler

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// Needs is what the rules for one tool read.
type Needs struct {
	// Entries are those that match the tool. Their shell blocks locate its commands.
	Entries []*policy.Entry
	// Digest stands for the shell facts that the whole policy needs. The facts
	// repeat it, which is how the Rego knows that they were built for it.
	Digest string
	// Document is the policy that the rules are of.
	Document *policy.Document
	// parts has one for each entry, and one for the rules of no entry.
	parts []*reads
}

// reads is what some rules read.
type reads struct {
	paths []policy.Path
	// values is the part of paths that Rego reads itself, and not through facts.
	values values
	// usual, unless nil, is when a call of the entry's tool is certainly allowed.
	usual *Usual
	// facts has the keys of each kind, where "" stands for all. A key is false if
	// it is only the program in another, as "git" is in "git push".
	facts map[string]map[string]bool
	// pathTexts is as [rego.PathTexts] returns it.
	pathTexts map[string][]string
	// words has, for each key of the facts "written", how many of a command's words patterns test.
	words map[string]int
	// results is what the rules need done with a result, as resultsRule does.
	results     pdp.ResultSupport
	resultsRule string
	history     HistoryNeeds
	// hosts has the paths of the texts whose hosts are read.
	hosts []policy.Path
	// secrets has the paths that are searched for credentials.
	secrets []policy.Path
}

// add takes a rule that reads a command to read its operands and its options' values too.
func (r *reads) add(facts ...rego.Fact) {
	for _, fact := range facts {
		if r.addAlone(fact); fact.Kind == "programs" || fact.Kind == "uncertain" {
			program, _, _ := strings.Cut(fact.Key, " ")
			r.addAlone(rego.Fact{Kind: "arguments", Key: program})
		}
	}
}

func (r *reads) addAlone(fact rego.Fact) {
	if r.facts[fact.Kind] == nil {
		r.facts[fact.Kind] = map[string]bool{}
	}
	keys := r.facts[fact.Kind]
	keys[fact.Key] = true
	if space := strings.LastIndexByte(fact.Key, ' '); space > 0 && !keys[fact.Key[:space]] {
		keys[fact.Key[:space]] = false
	}
}

func (r *reads) addWords(program string, count int) {
	if r.words == nil {
		r.words = map[string]int{}
	}
	r.words[program] = max(r.words[program], count)
}

// addPreset adds all that a preset declares.
func (r *reads) addPreset(p *rego.Package) {
	r.add(rego.Needs(p.Name)...)
	for key, texts := range rego.PathTexts(p.Name) {
		if r.pathTexts == nil {
			r.pathTexts = map[string][]string{}
		}
		r.pathTexts[key] = distinct(append(r.pathTexts[key], texts...))
	}
}

func newReads() *reads { return &reads{facts: map[string]map[string]bool{}} }

// Needs returns what the rules read in a call of a tool.
func (p Program) Needs(tool string) Needs {
	entries := p.doc.Matching(tool)
	parts := append(make([]*reads, 0, len(entries)+1), p.reads[nil])
	for _, entry := range entries {
		parts = append(parts, p.reads[entry])
	}
	return Needs{Entries: entries, Digest: p.digest, Document: p.doc, parts: parts}
}

// With returns the needs with some more facts.
func (n Needs) With(facts ...rego.Fact) Needs {
	more := newReads()
	more.add(facts...)
	n.parts = append(slices.Clip(n.parts), more)
	return n
}

// Paths returns the arguments and claims that the rules may read.
func (n Needs) Paths() (paths []policy.Path) {
	for _, part := range n.parts {
		paths = append(paths, part.paths...)
	}
	return paths
}

// Kind reports whether the rules read all facts of a kind.
func (n Needs) Kind(kind string) bool { return n.Key(kind, "") }

// Key reports whether the rules read the facts of a kind under a key.
func (n Needs) Key(kind, key string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return r.facts[kind][key] || r.facts[kind][""] })
}

// File reports whether the rules need the fact of a file under a key. Most files are of no
// concern to them, and a call without those is more like others.
func (n Needs) File(key string, path func() string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool {
		texts := r.pathTexts[key]
		if texts == nil || slices.Contains(texts, "") {
			return r.facts["files"][key] || r.facts["files"][""]
		}
		marked := "^" + policy.Fold(path()) + "$"
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(marked, text) })
	})
}

// Words returns how many of the words of a program's commands allow patterns test.
func (n Needs) Words(program string) (most int) {
	for _, part := range n.parts {
		most = max(most, part.words[program])
	}
	return most
}

// Any reports whether the rules read some facts of a kind.
func (n Needs) Any(kind string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return r.facts[kind] != nil })
}

// Program is [Needs.Key], for a program alone or with any subcommand.
func (n Needs) Program(kind, name string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool {
		_, named := r.facts[kind][name]
		return named || r.facts[kind][""]
	})
}

// Names reports whether some rule reads the facts of a program by its very name.
func (n Needs) Names(program string) bool {
	return program != "" && slices.ContainsFunc(n.parts, func(r *reads) bool {
		_, denied := r.facts["programs"][program]
		_, allowed := r.facts["written"][program]
		_, byPath := r.facts["written"]["/"+program]
		return denied || allowed || byPath
	})
}

// fact returns the reference to some facts, and notes that the current entry
// reads them. An empty key stands for all of the kind.
func (g *generator) fact(kind, key string) string {
	g.current.add(rego.Fact{Kind: kind, Key: key})
	return factRef(kind, key)
}

func factRef(kind, key string) string {
	if key == "" {
		return "input.shell.internal." + kind
	}
	return "input.shell.internal." + kind + selector(key)
}

// factsDigest changes with any entry's facts, or with where its commands are.
func (g *generator) factsDigest(entries []*policy.Entry) string {
	digest := sha256.New()
	for _, entry := range entries {
		fmt.Fprintln(digest, g.reads[entry].facts, g.reads[entry].pathTexts, g.reads[entry].words) // A map prints in the order of its keys.
		if paths := entry.UsePaths(); paths != nil {
			fmt.Fprintln(digest, entry.Pointer, paths)
		}
		for _, block := range entry.Shell {
			fmt.Fprintln(digest, block.Pointer, block.Form, block.Paths, block.Optional, block.Cwd, block.Enter, block.EnterFrom, block.Replies)
			if block.TerminalID != nil {
				fmt.Fprintln(digest, block.TerminalID)
			}
			if block.Wrappers != nil {
				fmt.Fprintln(digest, block.Wrappers)
			}
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}
