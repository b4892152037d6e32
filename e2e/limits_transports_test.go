package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/regent/regent/internal/testutil/pdptest"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// A sendFunc sends a call to a running service, with headers given as names and values
// by turns. It returns the denial, or "" for an allow. Whatever a gateway could
// take for an outage is an error.
type sendFunc func(ctx context.Context, call suiteCall, headers ...string) (denial string, err error)

// transportsOf has each transport by the name that metrics give it.
func transportsOf(t testing.TB, s service) map[string]sendFunc {
	conn := pdptest.Dial(t, s.grpc)
	return map[string]sendFunc{
		"grpc": byGRPC(conn), "ext_authz": byExtAuthz(conn), "forward_auth": byForwardAuth(s.http), "authzen": byAuthZEN(s.http),
	}
}

func byGRPC(conn *grpc.ClientConn) sendFunc {
	return func(ctx context.Context, call suiteCall, headers ...string) (string, error) {
		resp, err := regentv1.NewDecisionServiceClient(conn).Decide(metadata.AppendToOutgoingContext(ctx, headers...),
			&regentv1.DecideRequest{Tool: call.tool, ArgumentsJson: call.arguments})
		if resp.GetVerdict() == regentv1.Verdict_VERDICT_ALLOW {
			return "", err
		}
		return "Denied: " + resp.GetReason(), err
	}
}

func byExtAuthz(conn *grpc.ClientConn) sendFunc {
	return func(ctx context.Context, call suiteCall, headers ...string) (string, error) {
		request := &authv3.AttributeContext_HttpRequest{Method: http.MethodPost, Path: "/mcp", RawBody: []byte(call.jsonRPC()), Headers: map[string]string{}}
		for i := 0; i < len(headers); i += 2 {
			request.Headers[headers[i]] = headers[i+1]
		}
		resp, err := authv3.NewAuthorizationClient(conn).Check(ctx, &authv3.CheckRequest{
			Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{Http: request}},
		})
		if resp.GetStatus().GetCode() == 0 {
			return "", err
		}
		return resp.GetDeniedResponse().GetBody(), err
	}
}

func byForwardAuth(addr string) sendFunc {
	return func(ctx context.Context, call suiteCall, headers ...string) (string, error) {
		return postToService(ctx, "http://"+addr+"/forward-auth/traefik", call.jsonRPC(),
			append([]string{"X-Forwarded-Method", "POST", "X-Forwarded-Host", "mcp.example.com", "X-Forwarded-Uri", "/mcp"}, headers...))
	}
}

func byAuthZEN(addr string) sendFunc {
	return func(ctx context.Context, call suiteCall, headers ...string) (string, error) {
		reply, err := postToService(ctx, "http://"+addr+"/access/v1/evaluation", fmt.Sprintf(
			`{"subject":{"type":"identity","id":"default"},"action":{"name":"tools/call"},"context":{"spend":true},`+
				`"resource":{"type":"tool","id":%q,"properties":{"arguments":%s}}}`, call.tool, call.arguments), headers)
		if strings.HasPrefix(reply, `{"decision":true`) {
			return "", err
		}
		return reply, err
	}
}

func postToService(ctx context.Context, url, body string, headers []string) (string, error) {
	req := must(http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode != http.StatusOK && len(reply) == 0 {
		err = fmt.Errorf("got %s: %q", resp.Status, reply)
	}
	return string(reply), err
}

// expect fails the test unless the denial says this, or there is none and says is empty.
func (w sendFunc) expect(t testing.TB, call suiteCall, says string, headers ...string) {
	t.Helper()
	if got, err := w(t.Context(), call, headers...); err != nil || !strings.Contains(got, says) || says == "" && got != "" {
		t.Fatalf("%s: got %.300q, %v; want %q", call.name, got, err, says)
	}
}
