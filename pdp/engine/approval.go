package engine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/store"
)

// DefaultApprovalTTL is how long a request waits for a person, and how long
// their answer then stands.
const DefaultApprovalTTL = time.Hour

// newApproval returns the request that a held call would open.
func (e *Engine) newApproval(req *request, known *facts.Facts, policies []*Policy, held pdp.Decision) *store.Approval {
	// The arguments are compared as JSON, as a retry may order and space them
	// differently. Numbers must keep their spelling.
	key := sha256.New()
	fmt.Fprintf(key, "%q %q %q %s", req.Grant, req.Server, req.Tool, known.Args)
	key.Write([]byte(known.Method))
	var commands []string
	for _, p := range policies {
		fmt.Fprintf(key, " %s", p.revision)
		if lines := known.CommandLines(needsOf(p.program, known.Call).Entries); len(lines) > len(commands) {
			commands = lines
		}
	}
	arguments := req.Arguments
	if known.Args.Equal(ast.InternedEmptyObject) {
		arguments = json.RawMessage("{}")
	}
	const idLength = 12
	return &store.Approval{Key: [sha256.Size]byte(key.Sum(nil)), Approval: admin.Approval{
		ID:             strings.ToLower(rand.Text()[:idLength]),
		Status:         admin.Pending,
		Grant:          req.Grant,
		Server:         req.Server,
		Session:        req.Session,
		Tool:           cmp.Or(known.Tool, known.Method),
		Arguments:      arguments,
		Commands:       commands,
		Policy:         held.Policy,
		PolicyRevision: held.PolicyRevision,
		Rule:           held.Rule,
		Reason:         held.Reason,
		Created:        req.at.UTC(),
		Expires:        req.at.UTC().Add(e.options.ApprovalTTL),
	}}
}

// withApproval returns what a held call's decision becomes, given its request.
// Wanted is the request that it would have opened.
func (e *Engine) withApproval(held pdp.Decision, wanted *store.Approval, stored store.Outcome) outcome {
	found := cmp.Or(stored.Approval, &store.Approval{})
	held.ApprovalID = found.ID
	switch {
	case stored.Admitted, found.Status == admin.Approved:
		held.Verdict, held.Reason = pdp.Allow, ""
	case found.Status == admin.Rejected:
		held.Verdict, held.Reason = pdp.Deny, "A person rejected this call. Do not send it again."
		if found.Note != "" {
			held.Reason = "A person rejected this call, and wrote: " + found.Note
		}
	case found.ID == wanted.ID && e.options.OnApproval != nil:
		opened := wanted.Approval
		opened.Arguments = bytes.Clone(opened.Arguments) // The caller owns the call's.
		e.options.OnApproval(opened)
	}
	return outcome{Decision: held, approver: found.Approver}
}
