// Package callers knows the callers and servers of one version of regent.yaml.
package callers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// Directory is an [identity.Resolver], and a [pdp.Decider] for callers that are
// trusted to name their grant and server. It never changes.
type Directory struct {
	config *config.Config
	policy pdp.Decider
	// unbound has no bindings, so it denies every call and records that.
	unbound pdp.Decider

	grants, tokens, peers map[string]config.Grant
	// subjects are the grants that bindings name.
	subjects  map[string]bool
	servers   map[string]config.Server
	endpoints []endpoint
	// issuer is nil if no JWTs are accepted, and remote if no keys are fetched.
	issuer *issuer.Issuer
	remote *issuer.Remote
	// signIn is nil unless the issuer's name is a URL, at which clients find it.
	signIn *identity.SignIn
	now    func() time.Time
}

// index returns a directory that knows names, and decides nothing.
func index(c *config.Config) *Directory {
	d := &Directory{
		config: c, now: time.Now, endpoints: endpointsOf(c.Servers),
		grants: map[string]config.Grant{}, tokens: map[string]config.Grant{}, peers: map[string]config.Grant{},
		subjects: map[string]bool{}, servers: map[string]config.Server{},
	}
	for _, grant := range c.Grants {
		d.grants[grant.Name], d.tokens[grant.TokenDigest], d.peers[grant.Peer] = grant, grant, grant
	}
	delete(d.tokens, "")
	delete(d.peers, "")
	for _, server := range c.Servers {
		d.servers[server.Name] = server
	}
	for _, binding := range c.Bindings {
		d.subjects[binding.Grant] = true
	}
	return d
}

// New applies a configuration to an engine's state. It needs the Deadline, Now and
// Logger of the engine's options; half of the deadline may go to waiting for an
// issuer's keys. The previous directory, if not nil, hands on the keys that it has
// fetched, so that a reload neither needs the issuer nor renews the allowance of fetches.
func New(c *config.Config, e *engine.Engine, options engine.Options, previous *Directory) *Directory {
	d := index(c)
	d.policy, d.unbound = e.With(c.Bindings), e.With(engine.Bindings{})
	if options.Now != nil {
		d.now = options.Now
	}
	if c.JWT != nil {
		d.trust(c.JWT, options, previous)
	}
	return d
}

func (d *Directory) trust(jwt *config.JWT, options engine.Options, last *Directory) {
	d.issuer = &issuer.Issuer{Name: jwt.Issuer, Audiences: jwt.Audiences, Keys: jwt.Keys, Now: options.Now}
	if issuer.CheckURL(jwt.Issuer) == nil {
		d.signIn = &identity.SignIn{Issuer: jwt.Issuer, Audiences: jwt.Audiences, Scopes: jwt.Scopes}
	}
	if jwt.Keys != nil {
		return
	}
	if last != nil && last.remote != nil && last.remote.Location == jwt.Location {
		d.remote = last.remote
	} else {
		d.remote = issuer.NewRemote(jwt.Location, options.Deadline/2, options.Now, options.Logger)
	}
	d.issuer.Keys = d.remote
}

// OffersSignIn reports whether callers are told where to get a JWT.
func (d *Directory) OffersSignIn() bool { return d != nil && d.signIn != nil }

// Prefetch starts to fetch the issuer's keys, if they are needed.
func (d *Directory) Prefetch() {
	if d.remote != nil {
		d.remote.Prefetch()
	}
}

// Resolve implements [identity.Resolver]. The credential comes first, so that a
// stranger learns nothing of the servers.
func (d *Directory) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	who, err := d.authenticate(ctx, req)
	if err != nil {
		return identity.Identity{}, err
	}
	servers, err := d.serversFor(req)
	if err != nil {
		return identity.Identity{}, err
	}
	// No policy is asked about a GET or a reply, so the binding is checked here.
	scope := scope{Decider: d.policy, servers: servers}
	for _, server := range servers {
		who.Caller.Server = server.Name
		if err = d.config.Bindings.Admit(who.Caller); err == nil {
			scope.bound = append(scope.bound, server.Name)
		}
	}
	if len(scope.bound) == 0 {
		return identity.Identity{}, err
	}
	if who.Caller.Session, err = d.session(req); err != nil {
		return identity.Identity{}, err
	}
	who.Caller.Server, who.Decider = scope.bound[0], scope
	return who, nil
}

func (d *Directory) session(req identity.Request) (string, error) {
	if d.config.SessionHeader == "" {
		return "", nil
	}
	session := strings.Join(req.Header(d.config.SessionHeader), ",")
	if strings.Contains(session, ",") {
		return "", fmt.Errorf("the request repeats the header %s", http.CanonicalHeaderKey(d.config.SessionHeader))
	}
	return session, nil
}

// checkNamedGrant vets a grant that a route or a trusted caller vouches for.
func (d *Directory) checkNamedGrant(name string, claims json.RawMessage) error {
	switch grant, listed := d.grants[name]; {
	case grant.Revoked:
		return errRevoked(name)
	case listed,
		d.config.JWT != nil && (len(claims) > 0 || d.subjects[name]), // a JWT's subject
		d.config.JWT == nil && len(d.grants) == 0:
		return nil
	}
	return fmt.Errorf("the grant %.64q is not among the configured grants", name)
}

func errRevoked(name string) error { return fmt.Errorf("the grant %q has been revoked", name) }

// namedServer vets a server that a route or a trusted caller names.
func (d *Directory) namedServer(name string) (config.Server, error) {
	name = cmp.Or(name, pdp.DefaultName)
	server, listed := d.servers[name]
	if server.Name = name; !listed && len(d.servers) > 0 {
		return server, fmt.Errorf("the server %.64q is not among the configured servers", name)
	}
	return server, nil
}

func (d *Directory) named(caller pdp.Caller) (scope, error) {
	if err := d.checkNamedGrant(cmp.Or(caller.Grant, pdp.DefaultName), caller.Claims); err != nil {
		return scope{}, err
	}
	server, err := d.namedServer(caller.Server)
	return scope{Decider: d.policy, servers: []config.Server{server}, bound: []string{server.Name}}, err
}

// Decide implements [pdp.Decider].
func (d *Directory) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	scope, err := d.named(call.Caller)
	if err != nil {
		decision := denial(ctx, err)
		decision.ID = d.unbound.Decide(ctx, call).ID
		return decision
	}
	return scope.Decide(ctx, call)
}

// Refuses reports whether a logged call's grant or server is unknown or revoked
// in a configuration, so that none of its policies would be asked.
func Refuses(c *config.Config) func(*decisionlog.Record) bool {
	d := index(c)
	return func(record *decisionlog.Record) bool {
		caller := pdp.Caller{Grant: record.Grant, Server: record.Server}
		if record.HasClaims {
			caller.Claims = json.RawMessage("{}")
		}
		_, err := d.named(caller)
		return err != nil
	}
}

// Translate returns a trusted caller's call as its policies see it.
func (d *Directory) Translate(call pdp.Call) (pdp.Call, error) {
	scope, err := d.named(call.Caller)
	if err == nil && (call.Method == "" || call.Method == pdp.MethodCallTool) {
		call.Server, call.Tool, err = scope.split(call.Tool)
	}
	return call, err
}

// FilterTools implements [pdp.Decider]. An unknown caller sees none.
func (d *Directory) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	if scope, err := d.named(caller); err == nil {
		return scope.FilterTools(ctx, caller, tools)
	}
	return []string{}, nil
}

// CheckDefinitions implements [pdp.DefinitionChecker]. An unknown caller has no pins.
func (d *Directory) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	if scope, err := d.named(caller); err == nil {
		return scope.CheckDefinitions(ctx, caller, listed)
	}
	return pdp.Changed{}, nil
}

// Refund implements [pdp.Decider].
func (d *Directory) Refund(ctx context.Context, token string) (bool, error) {
	return d.policy.Refund(ctx, token)
}

// CheckResult implements [pdp.ResultChecker].
func (d *Directory) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	scope, err := d.named(result.Call.Caller)
	if err != nil {
		return pdp.Withheld(denial(ctx, err).Reason)
	}
	return scope.CheckResult(ctx, result)
}

// ReportPrompt implements [pdp.ResultChecker]. A prompt belongs to no server, and
// an unknown caller's calls are refused whatever it has said.
func (d *Directory) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	return pdp.Checker(d.policy).ReportPrompt(ctx, caller, text)
}

// denial words an error, which starts with "the", as a decision.
func denial(ctx context.Context, err error) pdp.Decision {
	observe.Refused(ctx, observe.UnknownCaller)
	return pdp.Decision{Reason: "The" + strings.TrimPrefix(err.Error(), "the") + "."}
}
