package forwardauth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
)

// A gateway is one dialect of forward auth.
type gateway struct {
	transport mcp.Transport
	bodyHint  string
	read      func(*http.Request) (agentRequest, error)
	// credential tells the gateway whether the agent's Authorization goes on.
	credential func(reply http.Header, r *http.Request, strip bool)
}

// agentRequest is what a gateway says of the request whose headers and body it
// relays.
type agentRequest struct {
	method, host, uri string
	route             identity.Route
	truncated         bool
}

var gateways = map[string]gateway{
	"traefik": {
		transport:  mcp.ForwardAuth,
		bodyHint:   "set forwardBody: true on Traefik's forwardAuth middleware",
		read:       readForwarded,
		credential: returnCredential,
	},
	"nginx": {
		transport:  mcp.HTTP,
		bodyHint:   "nginx must ask through js_content and regent.js, since auth_request sends no body",
		read:       readForwarded,
		credential: returnCredential,
	},
	"envoy": {
		transport:  mcp.ForwardAuth,
		bodyHint:   "set with_request_body on Envoy's ext_authz filter, with partial messages off",
		read:       readEnvoy,
		credential: removeCredential,
	},
}

var unknownGateway = gateway{
	transport: mcp.ForwardAuth,
	read: func(*http.Request) (agentRequest, error) {
		return agentRequest{}, fmt.Errorf("the gateway must ask Regent at %straefik, %[1]snginx or %[1]senvoy?path=", Prefix)
	},
}

// readForwarded demands headers that another site's page cannot send, as no
// answer from here passes a CORS preflight.
func readForwarded(r *http.Request) (agent agentRequest, err error) {
	forwarded := func(name string) string {
		values := r.Header.Values(name)
		if len(values) != 1 || values[0] == "" {
			err = cmp.Or(err, fmt.Errorf("the gateway must set the header %s, once", name))
			return ""
		}
		return values[0]
	}
	agent.method, agent.host, agent.uri = forwarded("X-Forwarded-Method"), forwarded("X-Forwarded-Host"), forwarded("X-Forwarded-Uri")
	if err != nil {
		return agent, err
	}
	agent.route, err = readRoute(r.URL.RawQuery)
	return agent, err
}

// readEnvoy splits the operator's path_prefix from the agent's path, which Envoy
// appends to it. The prefix ends inside the query, where nothing resolves "..",
// and the first slash there is the agent's: all that follows is never a setting.
func readEnvoy(r *http.Request) (agent agentRequest, err error) {
	partial := r.Header.Values("X-Envoy-Auth-Partial-Body")
	settings, path, hasPath := strings.Cut(r.URL.RawQuery, "/")
	settings, complete := strings.CutSuffix("&"+settings, "&path=")
	agent = agentRequest{
		method:    r.Method,
		host:      r.Host,
		uri:       "/" + path,
		truncated: slices.ContainsFunc(partial, func(value string) bool { return value != "false" }),
	}
	switch {
	case !hasPath || !complete:
		return agent, errors.New(`the gateway's path_prefix must end in "?path=" or "&path=", and write a slash in a name as %2F`)
	case r.ContentLength != 0 && len(partial) == 0 && r.Header.Get("Origin") != "":
		// Envoy marks every body with that header, which such a page cannot send.
		return agent, errors.New("the request comes straight from a web page, not from Envoy")
	}
	agent.route, err = readRoute(settings)
	return agent, err
}

// readRoute is strict, since a misspelt setting would choose other policies.
func readRoute(query string) (identity.Route, error) {
	settings, err := url.ParseQuery(query)
	if err != nil {
		return identity.Route{}, fmt.Errorf("the query of the gateway's URL for Regent cannot be read: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		values := settings[name]
		if name != "grant" && name != "server" || len(values) != 1 || values[0] == "" {
			return identity.Route{}, fmt.Errorf("the gateway's URL for Regent has a bad setting %.32q; it takes one grant and one server", name)
		}
	}
	return identity.Route{Grant: settings.Get("grant"), Server: settings.Get("server")}, nil
}

// checkUpgrade knows a WebSocket by its key, as gateways keep Upgrade to themselves.
func checkUpgrade(r *http.Request) error {
	if r.Header.Get("Sec-WebSocket-Key") != "" {
		return errors.New("the request asks for a WebSocket, in which calls could not be checked")
	}
	return nil
}

// returnCredential is for a gateway that replaces Authorization with the reply's.
func returnCredential(reply http.Header, r *http.Request, strip bool) {
	if !strip {
		reply["Authorization"] = r.Header.Values("Authorization")
	}
}

func removeCredential(reply http.Header, _ *http.Request, strip bool) {
	if strip {
		reply.Set("X-Envoy-Auth-Headers-To-Remove", "authorization")
	}
}
