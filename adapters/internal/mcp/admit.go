package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

var (
	errIdentifyPanic = errors.New("the caller could not be identified, through an internal error")
	errFalseGrant    = errors.New("the request has a header that could be taken for " + identity.GrantHeader + ", which only Regent may set")
)

// grantLookalikes are read as [identity.GrantHeader] by CGI-style servers.
var grantLookalikes = []string{"x_regent_grant", "x-regent_grant", "x_regent-grant"}

// Admission is the [Answer] to a request whose caller had to be identified.
type Admission struct {
	Answer
	// Identity is zero if the caller was rejected, and for a browser's preflight.
	Identity identity.Identity
}

// Grant returns the value of [identity.GrantHeader]. If it is empty, the server
// must get no such header.
func (a Admission) Grant() string { return percentEncode(a.Identity.Caller.Grant, "%") }

// Admit identifies the caller and then judges its request. The identity takes
// the place of the Gate's Decider and the request's Caller.
func (g Gate) Admit(ctx context.Context, resolver identity.Resolver, from identity.Request, req Request) Admission {
	parsed, admission := g.IdentifyAndRead(ctx, resolver, from, req)
	if admission.Decision.Allowed() {
		g.Decider = admission.Identity.Decider
		admission.Answer = g.Decide(ctx, parsed)
	}
	return admission
}

// IdentifyAndRead is all of [Gate.Admit] but [Gate.Decide].
func (g Gate) IdentifyAndRead(ctx context.Context, resolver identity.Resolver, from identity.Request, req Request) (parsed Parsed, admission Admission) {
	// A fault may be why the caller cannot be identified.
	if req.Fault == nil {
		if admission = g.Identify(ctx, resolver, from, req); !admission.Decision.Allowed() {
			return Parsed{}, admission
		}
		req.Caller = admission.Identity.Caller
	}
	parsed, admission.Answer = g.ReadCounted(ctx, req)
	return parsed, admission
}

// Identify is the first step of [Gate.Admit]. If its answer allows, the request
// must still be judged. The Header of from is taken from the request.
func (g Gate) Identify(ctx context.Context, resolver identity.Resolver, from identity.Request, req Request) Admission {
	if answer, found := g.Metadata(ctx, resolver, from, req); found {
		return Admission{Answer: answer}
	}
	from.Header = req.Header
	who, err := g.resolve(ctx, resolver, from)
	if credential, ok := errors.AsType[*identity.CredentialError](err); ok && credential.Missing && isPreflight(req) {
		who, err = identity.Identity{}, nil
	}
	admission := Admission{Answer: pass, Identity: who}
	if err == nil && g.hasFalseGrant(req, admission.Grant()) {
		err = errFalseGrant
	}
	if err != nil {
		admission = Admission{Answer: g.rejectCaller(req, err)}
		refusal := observe.Refusal{Entry: observe.EntryOf(ctx), Cause: admission.cause}
		if credential, ok := errors.AsType[*identity.CredentialError](err); ok {
			refusal.Reason = credential.Reason
		}
		refusal.Report()
	}
	return admission
}

func (g Gate) hasFalseGrant(req Request, grant string) bool {
	return slices.ContainsFunc(grantLookalikes, func(name string) bool { return len(req.Header(name)) > 0 }) ||
		g.KeepsHeaders && slices.ContainsFunc(req.Header("x-regent-grant"), func(value string) bool { return value != grant })
}

// resolve turns a panic into an error.
func (g Gate) resolve(ctx context.Context, resolver identity.Resolver, from identity.Request) (who identity.Identity, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			observe.LogPanic(g.Logger, "identifying a caller", cause)
			err = errIdentifyPanic
		}
	}()
	return resolver.Resolve(ctx, from)
}

// rejectCaller answers a request that an [identity.Resolver] failed with err.
func (g Gate) rejectCaller(req Request, err error) Answer {
	var b body
	if req.Method == http.MethodPost && len(req.Body) <= g.Limit() {
		b = readPartial(req.Body)
	}
	decision := pdp.Decision{Reason: invalid("%v", err).sentence()}
	credential, ok := errors.AsType[*identity.CredentialError](err)
	if !ok {
		answer := g.deny(req, b, decision, CodeDenied, http.StatusForbidden)
		if answer.cause = observe.UnknownCaller; errors.Is(err, errIdentifyPanic) {
			answer.cause = observe.Panic
		}
		return answer
	}

	// Only the status makes a client fetch a new credential, so it is never 200.
	g.Transport = ForwardAuth
	answer := g.deny(req, b, decision, CodeDenied, http.StatusUnauthorized)
	answer.cause, answer.Header = observe.Credential, corsHeaders()
	answer.Header.Set("WWW-Authenticate", challenge(req, credential))
	return answer
}
