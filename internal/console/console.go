// Package console is the web console: a page, and the HTTP API that only that
// page calls.
package console

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

// Prefix is the path under which a [Console] must be mounted.
const Prefix = "/console/"

// Options say what a [Console] shows, and to whom.
type Options struct {
	// Admin must be an [admin.Historian] and an [admin.Reviser] too.
	Admin admin.Service
	// LogFolder is empty if the decision log is not in a folder.
	LogFolder string
	// Replica names this machine, if others may have the rest of the log.
	Replica string
	// Rules is nil for a console without a policy.
	Rules Rules
	// Identify returns whose token it is, or why it is refused. It is asked again at
	// every request, so a revoked token ends its sessions. If it is nil, only links sign in.
	Identify func(token string) (admin.Person, error)
	// Logger is told who signs in, rules on a request or resets a count.
	Logger *slog.Logger
	Now    func() time.Time
}

// Rules are the policies in force, which may change between calls.
type Rules interface {
	Policies() engine.Bindings
	Reload() Reload
	// Explain returns what "regent check --explain --json" prints, and spends nothing.
	Explain(ctx context.Context, call pdp.Call) (json.RawMessage, error)
}

type state interface {
	admin.Service
	admin.Historian
	admin.Reviser
}

// Console is an [http.Handler]. Its port must check Host and Origin.
type Console struct {
	options  Options
	state    state
	sessions *sessions
	tallies  *tallies
	previews previews
	values   *lru.Cache[string, valueSearch]
	mux      *http.ServeMux
}

// New returns a console.
func New(options Options) *Console {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	c := &Console{
		options:  options,
		state:    options.Admin.(state),
		sessions: newSessions(options.Identify, options.Now),
		tallies:  newTallies(),
		mux:      http.NewServeMux(),
	}
	c.values, _ = lru.New[string, valueSearch](2 * admin.MaxUsage) // The size is above zero.
	c.mux.HandleFunc("GET "+Prefix+"{$}", servePage)
	c.mux.HandleFunc("GET "+Prefix+"{file}", servePage)
	c.mux.Handle("POST "+apiPrefix+"sign-in", answer(c.signIn))
	for _, route := range c.routes() {
		c.mux.Handle(route.method+" "+apiPrefix+route.path, answer(c.signedIn(route.endpoint)))
	}
	return c
}

type route struct {
	method, path string
	endpoint     endpoint
}

// routes are those that need a session.
func (c *Console) routes() []route {
	hasLog, hasPolicy := c.options.LogFolder != "", c.options.Rules != nil
	return []route{
		{http.MethodGet, "session", c.describeSession},
		{http.MethodDelete, "session", c.signOut},
		{http.MethodGet, "approvals", c.listApprovals},
		{http.MethodGet, "approvals/{id}", c.showApproval},
		{http.MethodGet, "approvals/{id}/ending", c.showEnding},
		{http.MethodGet, "approvals/{id}/kept", c.showKept},
		{http.MethodPost, "approvals/{id}", c.ruling(c.state.Rule)},
		{http.MethodPost, "approvals/{id}/withdraw", c.ruling(c.state.Withdraw)},
		{http.MethodPost, "approvals/{id}/undo", c.ruling(c.state.UndoRejection)},
		{http.MethodGet, "decisions", onlyIf(hasLog, c.listDecisions, errNoLog)},
		{http.MethodGet, "chart", onlyIf(hasLog, c.showChart, errNoLog)},
		{http.MethodGet, "rule", onlyIf(hasLog, c.traceRule, errNoLog)},
		{http.MethodGet, "usage", c.listUsage},
		{http.MethodDelete, "usage/{id}", c.resetUsage},
		{http.MethodGet, "history", c.listHistory},
		{http.MethodDelete, "history/{id}", c.clearHistory},
		{http.MethodGet, "reload", onlyIf(hasPolicy, c.showReload, errNoPolicy)},
		{http.MethodGet, "policies", onlyIf(hasPolicy, c.listPolicies, errNoPolicy)},
		{http.MethodPost, "explain", onlyIf(hasPolicy, c.explain, errNoPolicy)},
	}
}

func onlyIf(available bool, e endpoint, otherwise error) endpoint {
	if available {
		return e
	}
	return func(*http.Request, string) (any, error) { return nil, otherwise }
}

var safetyHeaders = map[string]string{
	// Trusted Types with no policy leave the page no way to turn text into markup.
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range safetyHeaders {
		w.Header().Set(name, value)
	}
	c.mux.ServeHTTP(w, r)
}

// NewLink returns the path and fragment of a link that signs one browser in as
// name, within [LinkLifetime]. It cancels the link before it.
func (c *Console) NewLink(name string) string {
	return Prefix + "#/sign-in/" + c.sessions.newLink(name)
}
