package engine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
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

// addRequest adds to a held call's spend the request that it would open.
func (e *Engine) addRequest(spend *store.Spend, req *request, known *facts.Facts, policies []*Policy, holds []hold) {
	// The arguments are compared as JSON, as a retry may order and space them
	// differently. Numbers must keep their spelling.
	key, version1Key := sha256.New(), sha256.New()
	fmt.Fprintf(io.MultiWriter(key, version1Key), "%q %q %q %s", req.Grant, req.Server, req.Tool, known.Args)
	fmt.Fprintf(key, " %q %q", known.Method, req.Instance)
	if req.Workspace != nil {
		fmt.Fprintf(key, " %q", req.Workspace.Dir)
	}
	var commands []string
	for _, p := range policies {
		fmt.Fprintf(version1Key, " %s", p.revision)
	}
	programs := known.ProgramNames()
	for s := range e.subjects(req, known, policies...) {
		if lines := s.known.CommandLines(s.needs.Entries); len(lines) > len(commands) {
			commands, programs = lines, s.known.ProgramNames()
		}
	}
	arguments := req.Arguments
	if known.Args.Equal(ast.InternedEmptyObject) {
		arguments = json.RawMessage("{}")
	}
	const idLength = 12
	request := &store.Approval{Key: [sha256.Size]byte(key.Sum(nil)), Details: bind(req.Caller, req.Workspace, holds, commands), Approval: admin.Approval{
		ID:             strings.ToLower(rand.Text()[:idLength]),
		Status:         admin.Pending,
		Grant:          req.Grant,
		Server:         req.Server,
		Session:        req.Session,
		Tool:           cmp.Or(known.Tool, known.Method),
		Arguments:      arguments,
		Commands:       commands,
		Programs:       programs,
		Policy:         holds[0].Policy,
		PolicyRevision: holds[0].policy.revision,
		Rule:           holds[0].Rule,
		Reason:         holds[0].Reason,
		Created:        req.at.UTC(),
		Expires:        req.at.UTC().Add(e.options.ApprovalTTL),
	}}
	request.Size, request.Wait, request.Keep = len(arguments), e.options.ApprovalTTL, e.options.KeepApproved
	for _, command := range commands {
		request.Size += len(command)
	}
	for _, h := range holds {
		request.Holds = append(request.Holds, h.Hold)
		request.Size += len(h.Policy) + len(h.Rule) + len(h.Reason)
	}
	request.Needs = admin.NeedsOf(request.Holds)
	spend.Approval, spend.Version1Key = request, [sha256.Size]byte(version1Key.Sum(nil))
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
	if stored.Outdated != "" {
		held.Reason += " Its earlier request is outdated, because the rules that hold it have changed."
	}
	out := outcome{Decision: held, approver: found.Approver}
	if held.Allowed() && found.ID != "" {
		out.approvals = append([]store.Approval{*found}, stored.Others...)
	}
	return out
}
