// Package facts builds the input of a policy's Rego from a call. It states what is
// so and decides nothing: even an argument that cannot be read is a fact, which
// Rego turns into a denial.
//
// Each kind of fact has a provider, in a file of its own.
package facts

import (
	_ "embed"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// Schema is the JSON Schema of the input, less what is for Regent's own Rego.
//
//go:embed input.schema.json
var Schema []byte

// Facts is what is known of one call. Whatever is costly is worked out when it is
// first needed, and is then shared by every policy, the approval, the explanation
// and the log. It is not safe for concurrent use.
type Facts struct {
	*call.Call
	// Result is nil unless the call's result is being checked, and could be read.
	Result                 *call.Result
	resultText, resultData *ast.Term
	hasResultData          bool

	argumentKeys []*ast.Term
	histories    map[*policy.Document]*History
	hosts        map[ast.String]*ast.Array
	secrets      map[*ast.Term]bool
	changed      map[*policy.Document]*ast.Term
	scripts      map[*policy.Document][]ScriptFinding
	// ArgsAt leads to an inner call's arguments in those of the outermost.
	ArgsAt []policy.Step
	inner  []*Facts

	maxShellBytes int
	owner         Owner
	analyses      []*analysis
	// terminals has those of each policy, by the first of its entries for the tool.
	terminals map[*policy.Entry]*Terminals
	// latest has the blocks of latestEntries.
	latest        []block
	latestEntries []*policy.Entry
	// logged is the first reading of the call's shell text that found commands.
	logged []block
	// instead, if it is set, gives the commands in place of the arguments.
	instead func([]programs.Wrapper) *analysis
}

// Of returns the facts of a call, in which at most maxShellBytes are shell text.
func Of(c *call.Call, maxShellBytes int) *Facts {
	return &Facts{Call: c, maxShellBytes: maxShellBytes}
}

// Owner knows the absolute paths of the files and folders that Regent runs by.
type Owner interface{ OwnFiles() []string }

// GuardedBy says whom to ask for Regent's own files, if the call changes any file.
func (f *Facts) GuardedBy(owner Owner) { f.owner = owner }
