package policy

import (
	"slices"

	"github.com/regent/regent/internal/source"
)

// isNegation reports whether an operator reads as true of a missing argument,
// though it is false like the others.
func (op Op) isNegation() bool {
	return slices.Contains([]Op{Neq, NotIn, NotUnder, HostNotIn, NotRegex, NotSeenIn}, op)
}

func (r *reviewer) predicates(entry *Entry) {
	// Each "require" must hold, so their conditions can contradict one another.
	var required []Condition
	for _, predicate := range entry.Require {
		required = append(required, predicate.Conditions...)
	}
	r.satisfiable(required, `no call can meet this "require"`)
	for _, predicate := range slices.Concat(entry.DenyIf, entry.RequireApprovalIf) {
		if r.satisfiable(predicate.Conditions, "this rule can never fire") {
			r.escapes(entry, predicate)
		}
	}
	for _, predicate := range entry.Results.WithholdIf {
		r.satisfiable(predicate.Conditions, "this rule can never fire")
	}
}

// satisfiable warns of conditions that cannot all hold, and says what follows.
func (r *reviewer) satisfiable(conditions []Condition, consequence string) bool {
	var byPath map[string]*possibleValues
	if len(conditions) > 1 {
		byPath = make(map[string]*possibleValues, len(conditions))
	}
	for _, c := range conditions {
		if list, ok := c.Value.([]any); ok && len(list) == 0 && c.Op != Eq && c.Op != Neq && c.Op != Contains {
			if !c.Op.isNegation() {
				r.Warnf(c.Position, "%s, as %q has an empty list", consequence, c.Op)
				return false
			}
			r.Warnf(c.Position, "%q has an empty list, so it holds for every value", c.Op)
		}
		if byPath == nil || c.Extract != "" || c.ValueFrom != nil {
			continue
		}
		path := c.Path.String()
		if byPath[path] == nil {
			byPath[path] = &possibleValues{}
		}
		if !byPath[path].narrow(c) {
			r.Warnf(c.Position, "%s, as no value of %s meets both this condition and those before it", consequence, source.Quote(path))
			return false
		}
	}
	return true
}

// escapes warns of a negation that a call gets past by leaving the argument out.
func (r *reviewer) escapes(entry *Entry, predicate Predicate) {
	isSuspect := func(c Condition) bool {
		// Where a rule asks where each element came from, having none is no escape.
		ofElements := (c.Op == NotSeenIn || c.Op == NotRegex) && len(c.Path.Steps) > 0 && len(c.Path.throughLastEvery()) == len(c.Path.Steps)
		return c.Op.isNegation() && c.Path.Root == argsRoot && c.Extract != ExtractHosts && !ofElements
	}
	if !slices.ContainsFunc(predicate.Conditions, isSuspect) {
		return
	}
	// Another condition on the path shows that the rule is only for calls that have it.
	settled := map[string]bool{}
	for _, c := range predicate.Conditions {
		if !c.Op.isNegation() {
			addWithParents(settled, c.Path)
		}
	}
	for _, c := range predicate.Conditions {
		path := withoutFinalEvery(c.Path).String()
		if !isSuspect(c) || settled[path] || slices.ContainsFunc(r.applying(entry), func(other *Entry) bool { return r.demanded(other)[path] }) {
			continue
		}
		settled[path] = true
		r.Warnf(c.Position, `a call without %s escapes this rule, as %q is false for a missing argument; `+
			`"require" the argument, or add a condition that it "exists" if that is meant`, source.Quote(path), c.Op)
	}
}

// withoutFinalEvery returns the list that a path such as args.to[*] runs over.
func withoutFinalEvery(path Path) Path {
	for len(path.Steps) > 0 && path.Steps[len(path.Steps)-1].Kind == EveryStep {
		path.Steps = path.Steps[:len(path.Steps)-1]
	}
	return path
}

// demanded returns the paths without which an entry stops a call.
func (r *reviewer) demanded(entry *Entry) map[string]bool {
	facts := r.factsOf(entry)
	if facts.demanded == nil {
		facts.demanded = map[string]bool{}
		for _, path := range demandedPaths(entry) {
			addWithParents(facts.demanded, path)
		}
	}
	return facts.demanded
}

// stoppedBy returns the paths at which a value stops a call, or with present false,
// those at which the lack of one does.
func (e *Entry) stoppedBy(present bool) (paths []Path) {
	for i, predicate := range e.Predicates() {
		for _, c := range predicate.Conditions {
			required := i < len(e.Require)
			if required && c.wantsAbsence() == present || !required && len(predicate.Conditions) == 1 && c.Op == Exists && c.Value == present {
				paths = append(paths, c.Path)
			}
		}
	}
	return paths
}

func demandedPaths(entry *Entry) []Path {
	paths := entry.stoppedBy(false)
	for _, limit := range entry.Limits {
		paths = append(paths, limit.Per...)
		if limit.IncrementFrom != nil {
			paths = append(paths, *limit.IncrementFrom)
		}
	}
	for _, block := range entry.Shell {
		if len(block.Paths) == 1 && !block.Optional {
			paths = append(paths, block.Paths[0])
		}
	}
	return paths
}

func (c Condition) wantsAbsence() bool { return c.Op == Exists && c.Value == false }

func addWithParents(set map[string]bool, path Path) {
	text := path.Root
	set[text] = true
	for _, step := range path.Steps {
		text += step.String()
		set[text] = true
	}
}
