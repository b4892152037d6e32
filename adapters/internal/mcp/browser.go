package mcp

import (
	"net/http"
	"slices"
	"strings"
)

// isPreflight reports whether a browser is asking what another site's page may
// send. It sends no credential with that, and the answer is the server's to give.
func isPreflight(req Request) bool {
	return req.Method == http.MethodOptions && len(req.Header("access-control-request-method")) > 0
}

// passedPreflight reports whether the request is from a page that the server has
// let in: no other can send JSON to another site.
func passedPreflight(req Request) bool {
	return req.Header != nil && len(req.Header("origin")) > 0 &&
		slices.ContainsFunc(req.Header("content-type"), func(value string) bool { return strings.HasPrefix(value, ContentType) })
}

// corsHeaders lets a client in a browser see a reply that is sent in the
// server's place.
func corsHeaders() http.Header {
	return http.Header{"Access-Control-Allow-Origin": {"*"}, "Access-Control-Expose-Headers": {"WWW-Authenticate"}}
}
