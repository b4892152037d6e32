package facts

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
)

// providers supply the members of the input besides the call's own. One returns
// nil for a call that has no such facts, or needs none.
var providers = [...]struct {
	name      string
	gather    func(*Facts, compiler.Needs) *ast.Term
	toolsOnly bool
}{
	{"history", historyFacts, false},
	{"seen", seenFacts, false},
	{"hosts", hostFacts, false},
	{"secrets", secretFacts, false},
	{"shell", shellFacts, false},
	{"result", resultFacts, false},
	{"annotations", annotationFacts, true},
	{"changed", changedFact, true},
	{"files", fileFacts, true},
	{"terminal", terminalFacts, true},
}

// Input is a call and the facts that a policy's rules need, not yet put into one term.
type Input struct {
	call     *Facts
	needs    compiler.Needs
	provided [len(providers)]*ast.Term
	// Miscased says that some argument's key differs only in letter case from one that is read.
	Miscased bool
}

// Gather works out the facts that some rules need.
func (f *Facts) Gather(needs compiler.Needs) Input {
	in := Input{call: f, needs: needs}
	for i := range providers {
		if p := &providers[i]; !p.toolsOnly || f.Method == "" {
			in.provided[i] = p.gather(f, needs)
		}
	}
	in.Miscased = needs.ReadsArguments() && slices.ContainsFunc(f.ArgumentKeys(), func(key *ast.Term) bool {
		return needs.ReadsLookalike(string(key.Value.(ast.String)))
	})
	return in
}

// ArgumentKeys returns the top-level keys of the arguments, sorted.
func (f *Facts) ArgumentKeys() []*ast.Term {
	if f.argumentKeys == nil {
		f.argumentKeys = f.Args.Value.(ast.Object).Keys()
	}
	return f.argumentKeys
}

// Input is [Facts.Gather], as a term.
func (f *Facts) Input(needs compiler.Needs) *ast.Term {
	in := f.Gather(needs)
	return in.Term()
}

// Term returns the whole input.
func (in *Input) Term() *ast.Term { return in.term(func(string) bool { return true }) }

// Needed is [Input.Term], less what the rules do not read of the caller.
func (in *Input) Needed() *ast.Term { return in.term(in.needs.ReadsWhole) }

func (in *Input) term(reads func(member string) bool) *ast.Term {
	c := in.call
	members := append(make(fields, 0, 8+len(providers)), fields{
		{"tool", optional(c.Tool)}, {"method", optional(c.Method)}, {"args", c.Args}, {"claims", when(reads("claims"), c.Claims)},
		{"exact_keys", when(in.needs.ReadsArguments() && !in.Miscased, yes)},
	}...)
	for _, name := range in.callerNames() {
		if reads(name.member) {
			members = append(members, field{name.member, ast.InternedTerm(name.value)})
		}
	}
	for i, fact := range in.provided {
		members = append(members, field{providers[i].name, fact})
	}
	return members.term()
}

func (in *Input) callerNames() [3]struct{ member, value string } {
	return [...]struct{ member, value string }{{"server", in.call.Server}, {"grant", in.call.Grant}, {"session", in.call.Session}}
}
