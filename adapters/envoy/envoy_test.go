package envoy_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/regent/regent/adapters/envoy"
	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/server"
)

const (
	call = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ls","arguments":{"a":"hi!"}}}`
	post = `method: "POST" raw_body: '` + call + `' `
)

// check sends a request over gRPC. http and attributes are protobuf text.
func check(t *testing.T, decider pdp.Decider, http, attributes string) *authv3.CheckResponse {
	t.Helper()
	if http != "" {
		attributes += " request {http {" + http + "}}"
	}
	req := &authv3.CheckRequest{}
	if err := prototext.Unmarshal([]byte("attributes {"+attributes+"}"), req); err != nil {
		t.Fatal(err)
	}
	s, err := server.Listen("127.0.0.1:0", decider, server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	envoy.Register(s, identity.Anyone(decider), envoy.Options{Logger: slog.New(slog.DiscardHandler)})
	pdptest.Serve(t, s)
	resp, err := authv3.NewAuthorizationClient(pdptest.Dial(t, s.Addr())).Check(t.Context(), req)
	if err := cmp.Or(err, resp.ValidateAll()); err != nil {
		t.Fatal(err)
	}
	return resp
}

func header(key, value string) string { return fmt.Sprintf("headers {key: %q value: %q} ", key, value) }

func metadata(namespace, fields string) string {
	return fmt.Sprintf("metadata_context {filter_metadata {key: %q value {%s}}}", namespace, fields)
}

func jwt(fields string) string { return metadata("envoy.filters.http.jwt_authn", fields) }

func entry(key, value string) string {
	return fmt.Sprintf("fields {key: %q value {struct_value {fields {key: 'sub' value {%s}}}}} ", key, value)
}

func TestResponses(t *testing.T) {
	const logged = `fields {key: "rule" value {string_value: "/r"}} fields {key: "decision_id" value {string_value: "d1"}}`
	for verdict, text := range map[pdp.Verdict]string{
		pdp.Allow: `status {} ok_response {headers {header {key: "x-regent-grant" value: "default"} append_action: OVERWRITE_IF_EXISTS_OR_ADD}}
			dynamic_metadata {fields {key: "verdict" value {string_value: "allow"}} ` + logged + `}`,
		pdp.ApprovalRequired: `status {code: 7 message: "Big\uFFFD."}
			denied_response {
				status {code: OK}
				headers {header {key: "content-type" value: "application/json"} append_action: OVERWRITE_IF_EXISTS_OR_ADD}
				body: '{"jsonrpc":"2.0","id":7,"result":{"resultType":"complete","isError":true,'
					'"content":[{"type":"text","text":"Denied: Big\uFFFD. A person must approve this call."}]}}'
			}
			dynamic_metadata {fields {key: "verdict" value {string_value: "approval_required"}} ` + logged + `}`,
	} {
		want := &authv3.CheckResponse{}
		if err := prototext.Unmarshal([]byte(text), want); err != nil {
			t.Fatal(err)
		}
		decision := pdp.Decision{Verdict: verdict, Rule: "/r", ID: "d1", Reason: "Big\xff.", RefundToken: pdptest.RefundToken}
		if got := check(t, pdptest.Always(decision), post, ""); !proto.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
}

func TestWhatTheDeciderGets(t *testing.T) {
	const ann = `string_value: "ann"`
	withClaims := pdp.Caller{Claims: []byte(`{"sub":"ann"}`)}
	tests := []struct {
		name, http, attributes string
		want                   pdp.Caller
	}{
		{"a body as bytes", post + fmt.Sprint("size: ", len(call)) + " " + header("x-envoy-auth-partial-body", "false"), "", pdp.Caller{}},
		{"a body as text", `method: "POST" body: '` + call + `'`, "", pdp.Caller{}},
		{"a session in headers", post + header("mcp-session-id", "s1"), "", pdp.Caller{Session: "s1"}},
		{"a session in header_map", post + `header_map {headers {key: "mcp-session-id" raw_value: "s1"}}`, "", pdp.Caller{Session: "s1"}},
		{
			"the route's names", post,
			`context_extensions {key: "grant" value: "ci"} context_extensions {key: "server" value: "git"}`,
			pdp.Caller{Grant: "ci", Server: "git"},
		},
		{"no names from headers", post + header("grant", "x") + header("x-regent-grant", "x") + header("server", "x"), "", pdp.Caller{}},
		{"claims beside the JWT's header", post, jwt(entry("jwt_payload", ann) + entry("header", "bool_value: true")), withClaims},
		{"claims under another name", post, jwt(entry("my_provider", ann)), withClaims},
		{"no claims from other filters", post, metadata("envoy.filters.http.header_to_metadata", entry("jwt_payload", ann)), pdp.Caller{}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			decider := &pdptest.Decider{}
			resp := check(t, decider, tt.http, tt.attributes)
			tt.want.Grant, tt.want.Server = cmp.Or(tt.want.Grant, "default"), cmp.Or(tt.want.Server, "default")
			want := []pdp.Call{{Caller: tt.want, Method: "tools/call", Tool: "ls", Arguments: []byte(`{"a":"hi!"}`)}}
			if got := decider.Calls(); !reflect.DeepEqual(got, want) || resp.GetOkResponse() == nil {
				t.Errorf("got %+v and %v, want %+v", got, resp, want)
			}
		})
	}
}

func TestBodilessRequestsPass(t *testing.T) {
	for _, http := range []string{`method: "GET"`, `method: "GET" size: -1`, `method: "DELETE"`} {
		if resp := check(t, pdptest.Always(pdp.Decision{}), http, ""); resp.GetOkResponse() == nil || resp.GetStatus().GetCode() != 0 {
			t.Errorf("%s: got %v", http, resp)
		}
	}
}

func TestRefusals(t *testing.T) {
	replaced := fmt.Sprintf(`method: "POST" size: %d body: '%s'`, len(call), strings.Replace(call, "!", "\uFFFD", 1))
	oversized := `method: "POST" raw_body: '` + strings.Replace(call, "!", strings.Repeat("!", 32<<20), 1) + `'`
	tests := []struct {
		name, http, attributes string
		status                 int
		reason                 string
	}{
		{"an empty check", "", "", 400, "no HTTP request"},
		{"no body", `method: "POST"`, "", 400, "with_request_body"},
		{"cut by Envoy", post + header("x-envoy-auth-partial-body", "true"), "", 200, "cut short"},
		{"cut, in header_map", post + `header_map {headers {key: "x-envoy-auth-partial-body" raw_value: "true"}}`, "", 200, "cut short"},
		{"cut by agentgateway", post + "size: -1 " + header("x-envoy-auth-partial-body", "false"), "", 200, "cut short"},
		{"cut before the id", `method: "POST" body: "{" size: 9000`, "", 413, "cut short"},
		{"too large", oversized, "", 200, "limit of 33554432 bytes"},
		{"replaced bytes", replaced, "", 200, "invalid UTF-8"},
		{"a GET whose body was kept back", `method: "GET" size: 90`, "", 400, "must not have a body"},
		{"a compressed body", post + header("content-encoding", "gzip"), "", 200, "Content-Encoding"},
		{
			"a repeated header",
			post + `header_map {headers {key: "mcp-session-id" raw_value: "a"} headers {key: "mcp-session-id" raw_value: "b"}}`,
			"", 200, "repeats the header",
		},
		{"two sets of claims", post, jwt(entry("a", "bool_value: true") + entry("b", "bool_value: true")), 200, "payload_in_metadata"},
		{"unreadable claims", post, jwt(entry("jwt_payload", "number_value: inf")), 200, "claims cannot be read"},
		{"the old transport", post + `path: "/messages?sessionId=1" size: -1`, "", 413, "cut short"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			decider := &pdptest.Decider{}
			wantDenial(t, check(t, decider, tt.http, tt.attributes), tt.status, tt.reason)
			if calls := decider.Calls(); len(calls) > 0 {
				t.Errorf("the Decider got %+v", calls)
			}
		})
	}
}

func TestPanicIsADenial(t *testing.T) {
	decider := &pdptest.Decider{Answer: func(context.Context, pdp.Call) pdp.Decision { panic("boom") }}
	wantDenial(t, check(t, decider, post, ""), 200, "internal error")
}

func wantDenial(t *testing.T, resp *authv3.CheckResponse, status int, reason string) {
	t.Helper()
	denied := resp.GetDeniedResponse()
	if codes.Code(resp.GetStatus().GetCode()) != codes.PermissionDenied ||
		int(denied.GetStatus().GetCode()) != status || !strings.Contains(denied.GetBody(), reason) {
		t.Errorf("got %v, want a denial of %d with %q", resp, status, reason)
	}
}
