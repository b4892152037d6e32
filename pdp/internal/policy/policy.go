// Package policy reads policy.json into a checked document. It says what a
// policy states; the compiler says what that means for a call.
package policy

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
)

// Origin says where a part of a policy stands.
type Origin struct {
	// Pointer is the JSON pointer by which a decision names the part.
	Pointer  string
	Position source.Position
}

// Located is a plain value and where it stands.
type Located[T any] struct {
	Origin
	Value T
}

// Action is what to do with a call or a command. The zero value means that the
// policy does not say.
type Action string

// The actions.
const (
	Allow           Action = "allow"
	Deny            Action = "deny"
	RequireApproval Action = "require_approval"
)

// Document is a policy. Every list is in file order.
type Document struct {
	Default Located[Action]
	// Hide and DenyMethods are names in which * matches any run of characters.
	Hide        []Located[string]
	DenyMethods []Located[string]
	HideDenied  bool
	Tools       []*Entry
	// AllTools is nil if the policy has none.
	AllTools *Entry
	// Methods has the rules for other MCP methods than tools/call.
	Methods []*Entry
	// Rego lists files and folders, relative to the policy.
	Rego []Located[string]
	// Bundles has the other entries of "rego".
	Bundles []Bundle
	Tests   []Test
	// IDs has the "id" of each rule that has one, by the rule's pointer.
	IDs map[string]string
	// Approvers has each "approvers", by the pointer of the rule or block that it is on.
	Approvers map[string]Approvers

	History History
	// Pin is nil if the policy has none.
	Pin *Pin
	// HasCalls says that some entry has [Entry.Calls].
	HasCalls bool
	// HasTerminals says that some tool opens, closes or names a terminal, or types into one.
	HasTerminals bool

	index toolIndex
	// usedNames has each name in history that a rule reads or forgets.
	usedNames []Located[string]
}

// Entries returns the tools' entries and then all_tools, which is the order in
// which their rules of one kind apply.
func (d *Document) Entries() []*Entry {
	if d.AllTools == nil {
		return d.Tools
	}
	return append(slices.Clip(d.Tools), d.AllTools)
}

// Entry is the rules under one key of "tools" or "methods", or those of "all_tools".
type Entry struct {
	Origin
	// Name is the key, in which * matches any run of characters. It is empty
	// for all_tools.
	Name string
	// IsMethod says that the key is of "methods".
	IsMethod bool
	Action   Located[Action]
	Reason   string

	Require           []Predicate
	DenyIf            []Predicate
	RequireApprovalIf []Predicate
	Shell             []*Shell
	// Files and SQL are nil if the entry has no such block.
	Files *Files
	SQL   *SQL
	// Limits includes the one that "rate_limit" stands for.
	Limits    []Limit
	LogValues []Path
	Remember  []Remember
	Forget    []Located[string]
	Results   Results
	// Calls is nil unless the tool calls another.
	Calls *Calls
	// Opens and Closes are nil unless the tool does so to a terminal.
	Opens  *OpensTerminal
	Closes *Path
}

// Predicates returns Require, DenyIf and RequireApprovalIf, in that order.
func (e *Entry) Predicates() []Predicate {
	return slices.Concat(e.Require, e.DenyIf, e.RequireApprovalIf)
}

// Predicate holds when all of its conditions do.
type Predicate struct {
	Origin
	Conditions []Condition
	OnDeny     string
}

// Condition tests the value at a path.
type Condition struct {
	Origin
	Path Path
	Op   Op
	// Extract is empty, [ExtractHosts] or [ExtractLength].
	Extract Extract
	// Value is JSON of the type that Op needs: nil, bool, json.Number, string,
	// []any or map[string]any. For under, not_under, host_in and host_not_in it
	// is always a list of strings, in canonical form: cleaned folders, and hosts
	// in lower case with no final dot (an IPv6 address has its brackets, and a range none).
	Value any
	// ValueFrom, unless nil, leads to what stands in for Value. It holds no [*].
	ValueFrom *Path
}

// Op is a condition's operator.
type Op string

// The operators.
const (
	Eq        Op = "eq"
	Neq       Op = "neq"
	In        Op = "in"
	NotIn     Op = "not_in"
	Lt        Op = "lt"
	Lte       Op = "lte"
	Gt        Op = "gt"
	Gte       Op = "gte"
	Regex     Op = "regex"
	Contains  Op = "contains"
	Includes  Op = "includes"
	Exists    Op = "exists"
	Under     Op = "under"
	NotUnder  Op = "not_under"
	HostIn    Op = "host_in"
	HostNotIn Op = "host_not_in"
)

// IsScopeClaim reports whether a claim holds OAuth scopes, which are one string with
// spaces between them. "scope" is RFC 9068's name, and "scp" is Microsoft Entra's.
func IsScopeClaim(name string) bool { return name == "scope" || name == "scp" }

// Scope says whose count a limit keeps.
type Scope string

// The scopes.
const (
	ScopeGrant   Scope = "grant"
	ScopeSession Scope = "session"
	ScopeServer  Scope = "server"
	ScopePolicy  Scope = "policy"
	ScopeGlobal  Scope = "global"
)

// Limit is a quota, with its defaults filled in.
type Limit struct {
	Origin
	// Counter names the count. That of a "rate_limit" is its own JSON pointer.
	Counter string
	// Window is a whole number of seconds.
	Window  time.Duration
	Sliding bool
	Max     amount.Amount
	Scope   Scope
	// Per and IncrementFrom hold no [*].
	Per []Path
	// Increment is what a call costs, unless IncrementFrom is set.
	Increment     amount.Amount
	IncrementFrom *Path
	Counts        Counts
	OnDeny        string
	// Asks says that a call which would pass Max is held for approval.
	Asks bool
}

// Test is calls and the verdicts that they must get.
type Test struct {
	Origin
	Name  string
	Steps []TestStep
}

// TestStep is a call, or a user's message.
type TestStep struct {
	Call pdp.Call
	// Result is what the tool gives. Without one, the result is lost.
	Result json.RawMessage
	// ResultHas and ResultLacks are texts that the agent must and must not get.
	ResultHas, ResultLacks []string
	Prompt                 *string
	// After moves the clock on.
	After time.Duration
	// At is zero unless the test sets the clock.
	At time.Time
	// Repeat is at least 1.
	Repeat int
	Expect pdp.Verdict
}
