package envoy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
)

const (
	partialBodyHeader = "x-envoy-auth-partial-body"
	jwtNamespace      = "envoy.filters.http.jwt_authn"
	jwtPayloadKey     = "jwt_payload"
)

type httpRequest = authv3.AttributeContext_HttpRequest

func request(attrs *authv3.AttributeContext) (identity.Request, mcp.Request) {
	http := attrs.GetRequest().GetHttp()
	body := http.GetRawBody()
	if len(body) == 0 {
		body = []byte(http.GetBody())
	}
	path, query, _ := strings.Cut(http.GetPath(), "?")
	claims, claimsErr := verifiedClaims(attrs.GetMetadataContext().GetFilterMetadata()[jwtNamespace])
	// The operator sets these on the route, where no agent can reach them.
	route := attrs.GetContextExtensions()
	from := identity.Request{
		Host:  http.GetHost(),
		Path:  http.GetPath(),
		Peer:  attrs.GetSource().GetPrincipal(),
		Route: identity.Route{Grant: route["grant"], Server: route["server"], Claims: claims},
	}
	return from, mcp.Request{
		Method:    http.GetMethod(),
		Host:      http.GetHost(),
		Path:      path,
		Query:     query,
		TLS:       http.GetScheme() == "https",
		Header:    func(name string) []string { return header(http, name) },
		Body:      body,
		Truncated: truncated(http, len(body)),
		Fault:     cmp.Or(checkHTTP(http), claimsErr),
	}
}

// header reads header_map, which encode_raw_headers selects, and headers.
func header(http *httpRequest, name string) (values []string) {
	for _, h := range http.GetHeaderMap().GetHeaders() {
		if key := h.GetKey(); len(key) == len(name) && strings.EqualFold(key, name) {
			values = append(values, cmp.Or(string(h.GetRawValue()), h.GetValue()))
		}
	}
	if value, ok := http.GetHeaders()[name]; ok && values == nil {
		return []string{value}
	}
	return values
}

// truncated goes by any sign that the agent sent more than length bytes. Envoy
// adds a header. agentgateway sets the size to -1, and relays that header if an
// agent sends it, so a "false" there proves nothing.
func truncated(http *httpRequest, length int) bool {
	size := http.GetSize()
	return size > int64(length) || size < 0 && length > 0 ||
		slices.ContainsFunc(header(http, partialBodyHeader), func(value string) bool { return value != "false" })
}

// checkHTTP looks for a sign that invalid UTF-8 was replaced in a body sent as
// text. agentgateway writes U+FFFD, which makes the text outgrow its size. Envoy
// writes one "!" a byte and leaves no sign; only pack_as_bytes helps there.
func checkHTTP(http *httpRequest) error {
	if http == nil {
		return errors.New("the gateway described no HTTP request; use the HTTP ext_authz filter, not the network one")
	}
	size, text := http.GetSize(), http.GetBody()
	if size > 0 && size < int64(len(text)) && strings.Contains(text, "\uFFFD") {
		return errors.New("the request has invalid UTF-8, which the gateway replaced")
	}
	return nil
}

// verifiedClaims returns the JWT payload that the gateway left in its metadata.
// The operator names the key, so a lone entry is taken whatever its name.
func verifiedClaims(namespace *structpb.Struct) ([]byte, error) {
	entries := namespace.GetFields()
	if len(entries) == 0 {
		return nil, nil
	}
	payload := entries[jwtPayloadKey]
	if len(entries) == 1 {
		payload = slices.Collect(maps.Values(entries))[0]
	}
	if payload.GetStructValue() == nil {
		return nil, fmt.Errorf("the metadata %s has no clear entry for the caller's claims; set payload_in_metadata to %s",
			jwtNamespace, jwtPayloadKey)
	}
	claims, err := protojson.Marshal(payload)
	if err != nil {
		return nil, fmt.Errorf("the caller's claims cannot be read: %w", err)
	}
	return jsontext.AppendFormat(nil, claims) // protojson varies its spacing
}
