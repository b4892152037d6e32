package facts

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/policy"
)

// History is one state of a policy's history, as far as a call's rules read it.
type History struct {
	Names []string
	// Seen has, for each name that is asked about, those of the call's values that are among its own.
	Seen map[string][]*ast.Term
}

// Assume sets the history that a policy's rules are given from now on.
func (f *Facts) Assume(needs compiler.Needs, h *History) {
	if f.histories == nil {
		f.histories = map[*policy.Document]*History{}
	}
	f.histories[needs.Document] = h
}

// historyFacts is input.history.
func historyFacts(f *Facts, needs compiler.Needs) *ast.Term {
	h := f.histories[needs.Document]
	if h == nil {
		return nil
	}
	names := ast.NewObject()
	for _, name := range h.Names {
		names.Insert(text(name), yes)
	}
	return ast.NewTerm(names)
}

// seenFacts is input.seen.
func seenFacts(f *Facts, needs compiler.Needs) *ast.Term {
	h := f.histories[needs.Document]
	if h == nil || len(h.Seen) == 0 {
		return nil
	}
	seen := ast.NewObject()
	for name, values := range h.Seen {
		seen.Insert(text(name), array(values))
	}
	return ast.NewTerm(seen)
}

// hostFacts is input.hosts, which has the hosts of each text that a rule extracts them from.
func hostFacts(f *Facts, needs compiler.Needs) *ast.Term {
	paths := needs.Hosts()
	if len(paths) == 0 {
		return nil
	}
	hosts := ast.NewObject()
	for _, path := range paths {
		for _, value := range f.reach(needs, path) {
			if found := f.hostsIn(value); found != nil {
				hosts.Insert(value, ast.NewTerm(found))
			}
		}
	}
	return ast.NewTerm(hosts)
}

// hostsIn returns nil for what is not a string.
func (f *Facts) hostsIn(value *ast.Term) *ast.Array {
	s, isText := value.Value.(ast.String)
	if !isText {
		return nil
	}
	if f.hosts == nil {
		f.hosts = map[ast.String]*ast.Array{}
	}
	if f.hosts[s] == nil {
		f.hosts[s] = texts(history.Hosts(string(s))).Value.(*ast.Array)
	}
	return f.hosts[s]
}

// Subjects returns every value that a condition could be tested on.
func (f *Facts) Subjects(needs compiler.Needs, condition policy.Condition) (subjects []*ast.Term) {
	values := f.reach(needs, condition.Path)
	if condition.Extract != policy.ExtractHosts {
		return values
	}
	for _, value := range values {
		if hosts := f.hostsIn(value); hosts != nil {
			hosts.Foreach(func(host *ast.Term) { subjects = append(subjects, host) })
		}
	}
	return subjects
}

// reach returns what a path leads to. What Rego would refuse to read is passed over.
func (f *Facts) reach(needs compiler.Needs, path policy.Path) []*ast.Term {
	var root *ast.Term
	switch path.Root {
	case "args":
		root = f.Args
	case "claims":
		root = f.Claims
	case policy.AnnotationsRoot:
		root = annotationFacts(f, needs)
	case policy.ResultRoot:
		root = resultFacts(f, needs)
	default:
		root = text(map[string]string{"tool": f.Tool, "server": f.Server, "grant": f.Grant, "session": f.Session}[path.Root])
	}
	return descend(root, path.Steps)
}

func descend(root *ast.Term, steps []policy.Step) []*ast.Term {
	if root == nil {
		return nil
	}
	values := []*ast.Term{root}
	for _, step := range steps {
		var below []*ast.Term
		for _, value := range values {
			list, isList := value.Value.(*ast.Array)
			switch {
			case step.Kind == policy.KeyStep:
				if member := value.Get(ast.StringTerm(step.Key)); member != nil {
					below = append(below, member)
				}
			case isList && step.Kind == policy.EveryStep:
				list.Foreach(func(element *ast.Term) { below = append(below, element) })
			case isList && step.Index < list.Len():
				below = append(below, list.Elem(step.Index))
			}
		}
		values = below
	}
	return values
}
