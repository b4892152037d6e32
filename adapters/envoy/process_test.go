package envoy_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	grpcmetadata "google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/regent/regent/adapters/envoy"
	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/server"
)

const (
	readCall = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"read"}}`
	secret   = `{"jsonrpc":"2.0","id":7,"result":{"a":"a SECRET"}}`
	redacted = `{"jsonrpc":"2.0","id":7,"result":{"a":"a ***"}}`
	modes    = `protocol_config {request_body_mode: BUFFERED response_body_mode: FULL_DUPLEX_STREAMED} `
)

// refunder counts refunds. It hides the tool "wipe".
type refunder struct {
	pdptest.Checker
	refunds atomic.Int32
}

func newRefunder() *refunder {
	r := &refunder{}
	r.Answer = func(_ context.Context, call pdp.Call) pdp.Decision {
		if call.Tool == "wipe" {
			return pdp.Decision{}
		}
		return pdp.Decision{Verdict: pdp.Allow, RefundToken: "t"}
	}
	return r
}

func (r *refunder) Refund(context.Context, string) (bool, error) { return r.refunds.Add(1) > 0, nil }

// headers is the text of a message of headers, given names and values by turns.
func headers(kind string, pairs ...string) string {
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&text, "headers {key: %q raw_value: %q} ", pair[0], pair[1])
	}
	return kind + "_headers {headers {" + text.String() + "}}"
}

func body(kind, text string, last bool) string {
	return fmt.Sprintf("%s_body {body: %q end_of_stream: %t}", kind, text, last)
}

func posting(text string) []string {
	return []string{modes + headers("request", ":method", "POST", ":path", "/mcp"), body("request", text, true)}
}

// responding sends a response's body in pieces of a size.
func responding(text string, size int, pairs ...string) []string {
	messages := []string{headers("response", pairs...)}
	for piece := range slices.Chunk([]byte(text), size) {
		messages = append(messages, body("response", string(piece), false))
	}
	return messages
}

var end = []string{body("response", "", true)}

// process plays Envoy, and returns the body that the agent gets and whether it ends well.
func process(t *testing.T, callers identity.Resolver, messages []string) (got string, ended bool) {
	t.Helper()
	s, err := server.Listen("127.0.0.1:0", &pdptest.Decider{}, server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	envoy.RegisterProcessor(s, callers, envoy.Options{Logger: slog.New(slog.DiscardHandler)})
	pdptest.Serve(t, s)
	stream, err := procv3.NewExternalProcessorClient(pdptest.Dial(t, s.Addr())).Process(grpcmetadata.AppendToOutgoingContext(t.Context(), "regent-server", "mail"))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range messages {
		message := &procv3.ProcessingRequest{}
		if err := prototext.Unmarshal([]byte(text), message); err != nil {
			t.Fatal(err)
		}
		_ = stream.Send(message) // The stream may have been answered already.
	}
	_ = stream.CloseSend()
	for {
		resp, err := stream.Recv()
		if errors.Is(err, io.EOF) && !ended {
			t.Error("the stream was closed cleanly, on which Envoy passes the rest unchecked")
		}
		if err != nil {
			return got, ended
		}
		chunk := resp.GetResponseBody().GetResponse().GetBodyMutation().GetStreamedResponse()
		got += string(chunk.GetBody()) + string(resp.GetImmediateResponse().GetBody())
		ended = chunk.GetEndOfStream() || resp.GetResponseTrailers() != nil || resp.GetImmediateResponse() != nil
	}
}

func TestProcessing(t *testing.T) {
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, secret)
	packer.Close()
	asJSON := func(text string) []string { return responding(text, 9, ":status", "200") }
	asEvents := func(text string) []string {
		return responding("data: "+text+"\n\n", 1, ":status", "200", "content-type", "text/event-stream")
	}
	const list = `{"jsonrpc":"2.0","id":7,"result":{"tools":[{"name":"wipe"},{"name":"ls"}]}}`
	listing := posting(`{"jsonrpc":"2.0","id":7,"method":"tools/list"}`)
	for name, tt := range map[string]struct {
		messages      [][]string
		want, reports string
		refunds       int32
		broken        bool
	}{
		"JSON":           {messages: [][]string{posting(readCall), asJSON(secret), end}, want: redacted, reports: "result"},
		"events":         {messages: [][]string{posting(readCall), asEvents(secret), end}, want: "data: " + redacted + "\n\n", reports: "result"},
		"trailers":       {messages: [][]string{posting(readCall), {"request_trailers {}"}, asJSON(secret), {"response_trailers {}"}}, want: redacted, reports: "result"},
		"gzip":           {messages: [][]string{posting(readCall), responding(packed.String(), 9, ":status", "200", "content-encoding", "gzip"), end}, want: redacted, reports: "result"},
		"unknown coding": {messages: [][]string{posting(readCall), responding(secret, 9, ":status", "200", "content-encoding", "br"), end}, want: "compressed", reports: "lost"},
		"not needed":     {messages: [][]string{posting(call), asJSON(secret), end}, want: secret},
		"list":           {messages: [][]string{listing, asEvents(list), end}, want: `[{"name":"ls"}]`},
		"broken list":    {messages: [][]string{listing, asJSON("x" + list), end}, want: "could not be filtered"},
		"denied":         {messages: [][]string{posting(strings.Replace(readCall, "read", "wipe", 1))}, want: "Denied: "},
		"signed out":     {messages: [][]string{posting(readCall), responding("sign in", 9, ":status", "401"), end}, want: "sign in", refunds: 1},
		"no such method": {messages: [][]string{posting(call), asJSON(`{"jsonrpc":"2.0","id":7,"error":{"code":-32601}}`), end}, want: "-32601", refunds: 1},
		"no response":    {messages: [][]string{posting(readCall)}, reports: "lost", broken: true},
		"cut short":      {messages: [][]string{posting(readCall), asEvents(secret)[:50]}, reports: "lost", broken: true},
		"no headers":     {messages: [][]string{posting(readCall), {body("response", secret, true)}}, reports: "lost", broken: true},
		"no modes":       {messages: [][]string{{headers("request", ":method", "POST")}}, want: "request_body_mode"},
		"no body":        {messages: [][]string{posting("")[:1], {"request_trailers {}"}}, want: "body did not come"},
	} {
		t.Run(name, func(t *testing.T) {
			decider := newRefunder()
			got, ended := process(t, identity.Anyone(decider), slices.Concat(tt.messages...))
			if !strings.Contains(got, tt.want) || ended == tt.broken || tt.want != secret && strings.Contains(got, "SECRET") {
				t.Errorf("got %q, ended: %t; want %q", got, ended, tt.want)
			}
			if reports, refunds := decider.Reports(), decider.refunds.Load(); reports != tt.reports || refunds != tt.refunds {
				t.Errorf("got the reports %q and %d refunds, want %q and %d", reports, refunds, tt.reports, tt.refunds)
			}
		})
	}
}

// describer turns every caller away, with what it was told of it.
type describer struct{}

func (describer) Resolve(_ context.Context, req identity.Request) (identity.Identity, error) {
	return identity.Identity{}, fmt.Errorf("%s%s, %s, [%s] %s %s", req.Host, req.Path, req.Peer, req.Route.Grant, req.Route.Server, req.Route.Claims)
}

func TestTheProcessorsCallerComesFromEnvoyAlone(t *testing.T) {
	got, _ := process(t, describer{}, []string{
		modes + headers("request", ":method", "POST", ":authority", "a.example", ":path", "/mcp", "regent-grant", "root") +
			jwt(entry("jwt_payload", `string_value: "ann"`)) + `attributes {key: "envoy.filters.http.ext_proc" value {
				fields {key: "connection.subject_peer_certificate" value {string_value: "CN=a"}}
				fields {key: "connection.dns_san_peer_certificate" value {string_value: "agent.example"}}}}`,
		body("request", call, true),
	})
	if want := `a.example/mcp, agent.example, [] mail {\"sub\":\"ann\"}`; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
