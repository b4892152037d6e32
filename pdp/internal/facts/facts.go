// Package facts builds the input of a policy's Rego from a call. It states what is
// so and decides nothing: even an argument that cannot be read is a fact, which
// Rego turns into a denial.
//
// Each kind of fact has a provider, in a file of its own.
package facts

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
)

// Facts is what is known of one call. Whatever is costly is worked out when it is
// first needed, and is then shared by every policy, the approval, the explanation
// and the log. It is not safe for concurrent use.
type Facts struct {
	*call.Call
	maxShellBytes int
	analyses      []*analysis
	// logged is the first reading of the call's shell text that found commands.
	logged []block
}

// Of returns the facts of a call, in which at most maxShellBytes are shell text.
func Of(c *call.Call, maxShellBytes int) *Facts {
	return &Facts{Call: c, maxShellBytes: maxShellBytes}
}

// Request says what one policy asks of a call.
type Request struct {
	// Entries are those that match the tool.
	Entries []*policy.Entry
	Wants   *Wants
}

// A provider supplies one member of the input. It returns nil for none.
type provider struct {
	key    *ast.Term
	gather func(*Facts, Request) *ast.Term
}

var providers []provider

// provide adds the provider of input.NAME. It is for init functions.
func provide(name string, gather func(*Facts, Request) *ast.Term) {
	providers = append(providers, provider{ast.StringTerm(name), gather})
}

var (
	keyTool    = ast.StringTerm("tool")
	keyMethod  = ast.StringTerm("method")
	keyServer  = ast.StringTerm("server")
	keyGrant   = ast.StringTerm("grant")
	keySession = ast.StringTerm("session")
	keyClaims  = ast.StringTerm("claims")
)

// Input returns the call and the facts that a policy asks for.
func (f *Facts) Input(request Request) *ast.Term {
	input := append(make(fields, 0, 8),
		ast.Item(keyServer, ast.StringTerm(f.Server)),
		ast.Item(keyGrant, ast.StringTerm(f.Grant)),
		ast.Item(keySession, ast.StringTerm(f.Session)),
		ast.Item(keyClaims, f.Claims),
	)
	if f.Method != "" {
		return append(input, ast.Item(keyMethod, ast.StringTerm(f.Method))).term()
	}
	input = append(input, ast.Item(keyTool, ast.StringTerm(f.Tool)), ast.Item(keyArgs, f.Args))
	for _, p := range providers {
		if value := p.gather(f, request); value != nil {
			input = append(input, ast.Item(p.key, value))
		}
	}
	return input.term()
}
