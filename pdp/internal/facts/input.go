package facts

import (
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
	// arguments has the key and value of each that Rego reads.
	arguments []*ast.Term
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
	if needs.ReadsArguments() {
		in.arguments = make([]*ast.Term, 0, 4)
		f.Args.Value.(ast.Object).Foreach(func(key, value *ast.Term) {
			exact, miscased := needs.ReadsArgument(string(key.Value.(ast.String)))
			if in.Miscased = in.Miscased || miscased; exact {
				in.arguments = append(in.arguments, key, value)
			}
		})
	}
	return in
}

// Input is [Facts.Gather], as a term.
func (f *Facts) Input(needs compiler.Needs) *ast.Term {
	in := f.Gather(needs)
	return in.Term()
}

// Term returns what Rego is given.
func (in *Input) Term() *ast.Term {
	c := in.call
	members := append(make(fields, 0, 8+len(providers)), fields{
		{"server", ast.InternedTerm(c.Server)}, {"grant", ast.InternedTerm(c.Grant)}, {"session", ast.InternedTerm(c.Session)},
		{"claims", c.Claims}, {"tool", optional(c.Tool)}, {"method", optional(c.Method)}, {"args", c.Args},
		{"exact_keys", when(in.needs.ReadsArguments() && !in.Miscased, yes)},
	}...)
	for i, fact := range in.provided {
		members = append(members, field{providers[i].name, fact})
	}
	return members.term()
}
