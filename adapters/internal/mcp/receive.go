package mcp

import (
	"errors"
	"net/http"

	"github.com/regent/regent/internal/transport/budget"
)

// RequestOf describes an HTTP request, all but its body.
func RequestOf(r *http.Request) Request {
	return Request{Method: r.Method, Host: r.Host, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, TLS: r.TLS != nil, Header: r.Header.Values}
}

// Receive reads the body of an HTTP request. The caller fills in what the gateway
// says of it, keeping any Fault, and releases the share when it is done.
func (g Gate) Receive(r *http.Request) (Request, budget.Share) {
	body, share, err := budget.ReadBody(r, g.Limit())
	req := RequestOf(r)
	req.Body, req.Truncated = body, err != nil
	if errors.Is(err, budget.ErrOverloaded) {
		req.Fault = err
	}
	return req, share
}
