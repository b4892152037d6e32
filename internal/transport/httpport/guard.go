package httpport

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/regent/regent/internal/observe"
)

// TokenHeader carries the port's token where Authorization is the agent's.
const TokenHeader = "X-Regent-Token"

// Handle mounts a handler at an [http.ServeMux] pattern, out of the reach of
// other sites' pages. It asks for no credential: see [Server.RequireToken].
func (s *Server) Handle(pattern string, handler http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !s.answersTo(r):
			refuseHost(w, r)
		case crossSite(r) && (s.crossSite == nil || !s.crossSite()):
			report(r, observe.WrongSite, "the request is from another site's page")
			http.Error(w, "Regent refuses requests from another site's pages.", http.StatusForbidden)
		default:
			serveDirect(handler, w, r)
		}
	})
}

// HandleOpen mounts a handler that answers any Host and asks for no credential,
// as a probe needs. It must tell nothing that needs a credential.
func (s *Server) HandleOpen(pattern string, handler http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serveDirect(handler, w, r) })
}

// serveDirect refuses a gateway's forward auth, which would take any 200 for an allow.
func serveDirect(handler http.Handler, w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Forwarded-Method") != "" || r.Header.Get("X-Envoy-Auth-Partial-Body") != "" {
		http.Error(w, "This is not Regent's forward-auth URL; correct the gateway's configuration.", http.StatusForbidden)
		return
	}
	handler.ServeHTTP(w, r)
}

// RequireToken demands the port's token, if it has one, as a bearer token.
func (s *Server) RequireToken(handler http.Handler) http.Handler {
	if s.port.Token == nil {
		return handler
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.port.Token.IsBearer(r.Header.Values("Authorization")...) {
			report(r, observe.Credential, badToken)
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "The bearer token is missing or wrong.", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// HandleRelayed mounts a handler for gateways that relay an agent's headers.
// Origin is the agent's there, so the handler itself must tell a gateway from
// another site's page. Host may be the agent's too, and is checked only on a
// port with no token to tell them apart.
func (s *Server) HandleRelayed(pattern string, handler http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch token := s.port.Token; {
		case token == nil && !s.answersTo(r):
			refuseHost(w, r)
		case token != nil && !token.Is(r.Header.Values(TokenHeader)...):
			report(r, observe.Credential, badToken)
			// A 401 would reach the agent, and send it to fetch a credential.
			http.Error(w, "The gateway's token for Regent, in the header "+TokenHeader+", is missing or wrong.", http.StatusForbidden)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

const badToken = "the port's token is missing or wrong" //nolint:gosec // This is no credential.

func report(r *http.Request, cause observe.Cause, reason string) {
	observe.Refusal{Entry: observe.Direct(r, observe.Other).In("http"), Cause: cause, Reason: reason}.Report()
}

func refuseHost(w http.ResponseWriter, r *http.Request) {
	report(r, observe.WrongSite, "the request is for another host")
	http.Error(w, fmt.Sprintf("Regent does not answer to the host %.255q; name it with --http-host.", hostname(r.Host)), http.StatusForbidden)
}

// crossSite relies on browsers naming the page's origin on every request that
// could change something, or whose answer the page could read.
func crossSite(r *http.Request) bool {
	for _, value := range r.Header.Values("Origin") {
		origin, err := url.Parse(value)
		if err != nil || origin.Host == "" || !strings.EqualFold(origin.Host, r.Host) {
			return true
		}
	}
	return false
}

// recoverPanics keeps a panic's value, which could quote a call, from the log, where
// net/http would write it. The response may be half sent, so it is broken off.
// Adapters deny in their own form where a decision panics, and never get here.
func recoverPanics(handler http.Handler, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so.
				report(r, observe.Panic, "")
				observe.LogPanic(logger, "a handler", cause)
			}
			panic(http.ErrAbortHandler)
		}()
		handler.ServeHTTP(w, r)
	})
}
