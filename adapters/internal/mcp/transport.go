package mcp

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/transport/budget"
)

// bodiless are the HTTP methods that pass unjudged: MCP opens a stream with GET
// and ends a session with DELETE, and browsers and probes send the others.
var bodiless = []string{http.MethodGet, http.MethodDelete, http.MethodHead, http.MethodOptions}

// checkTransport refuses each way but a POST's body to get a message to a server.
func checkTransport(req Request) *fault {
	switch {
	case errors.Is(req.Fault, budget.ErrOverloaded):
		// A gateway may be set to let a call through on a 5xx.
		return invalid("%v", req.Fault).withCode(CodeDenied).withStatus(http.StatusTooManyRequests)
	case req.Fault != nil:
		return invalid("%v", req.Fault)
	case !only(req.Header("upgrade"), "h2c"): // Java's client offers h2c unasked
		return invalid("the request asks to upgrade its connection, after which calls could not be checked")
	case req.Method == http.MethodPost:
		return nil
	case !slices.Contains(bodiless, req.Method):
		return invalid("the HTTP method %.16q has no use in MCP", req.Method).withStatus(http.StatusMethodNotAllowed)
	case len(req.Body) > 0 || req.Truncated || declaresMore(req):
		// Some servers read a message from any request that has a body.
		return invalid("the %s request must not have a body", req.Method)
	}
	return nil
}

// declaresMore reports whether Content-Length promises more than the body has.
func declaresMore(req Request) bool {
	return slices.ContainsFunc(req.Header("content-length"), func(value string) bool {
		length, err := strconv.Atoi(value)
		return err != nil || length > len(req.Body)
	})
}

// checkEncoding refuses a body that a server would decode before reading it.
func checkEncoding(req Request) *fault {
	contentType, f := single(req, "content-type")
	if f != nil {
		return f
	}
	mediaType, params, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch {
	case !only(req.Header("content-encoding"), "identity"):
		f = invalid("the request has a Content-Encoding, so its body cannot be checked")
	case !only(req.Header("transfer-encoding"), "chunked"):
		f = invalid("the request has a Transfer-Encoding other than chunked, so its body cannot be checked")
	case contentType != "" && strings.TrimSpace(mediaType) != ContentType:
		f = invalid("the request's Content-Type is not %s", ContentType)
	case !onlyUTF8(params):
		f = invalid("the request's charset is not UTF-8")
	default:
		return nil
	}
	return f.withStatus(http.StatusUnsupportedMediaType)
}

var utf8Params = []string{`charset=utf-8`, `charset="utf-8"`, `charset=utf8`, `charset="utf8"`}

// onlyUTF8 reports whether every mention of a charset says UTF-8. Parsers differ
// on repeats, quoting and RFC 2231, so none of them is relied on.
func onlyUTF8(params string) bool {
	for param := range strings.SplitSeq(params, ";") {
		if strings.Contains(param, "charset") && !slices.Contains(utf8Params, strings.TrimSpace(param)) {
			return false
		}
	}
	return true
}

// only reports whether a header that is a list holds nothing but want.
func only(values []string, want string) bool {
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" && !strings.EqualFold(item, want) {
				return false
			}
		}
	}
	return true
}

// single returns a header that may come once. Gateways join repeats with
// commas, so a comma counts as a repeat.
func single(req Request, name string) (string, *fault) {
	values := req.Header(name)
	switch {
	case len(values) == 0:
		return "", nil
	case len(values) > 1 || strings.Contains(values[0], ","):
		return "", invalid("the request repeats the header %s", http.CanonicalHeaderKey(name))
	}
	return values[0], nil
}

// repliesByStream reports whether the request is of the 2024-11-05 transport,
// whose client ignores the body of a 200. Its mark is a session in the URL.
func repliesByStream(req Request) bool {
	for pair := range strings.SplitSeq(req.Query, "&") {
		key, _, _ := strings.Cut(pair, "=")
		if strings.EqualFold(key, "sessionId") || strings.EqualFold(key, "session_id") {
			return len(req.Header("mcp-session-id")) == 0
		}
	}
	return false
}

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
