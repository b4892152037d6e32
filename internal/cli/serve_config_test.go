package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/regent/regent/internal/testutil/issuertest"
)

// TestConfigScripts runs testdata/config, whose scripts also have an identity
// provider at $ISSUER, and can ask the server as Envoy would.
func TestConfigScripts(t *testing.T) {
	keys := map[string]issuertest.Key{
		"old": issuertest.NewKey("old", "ES256"), "new": issuertest.NewKey("new", "ES256"), "forged": issuertest.NewKey("old", "ES256"),
	}
	type providerKey struct{}
	provider := func(ts *testscript.TestScript) *issuertest.Provider {
		return ts.Value(providerKey{}).(*issuertest.Provider)
	}
	params := scriptsIn("testdata/config")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		p := issuertest.Start(t, keys["old"])
		env.Values[providerKey{}] = p
		env.Setenv("ISSUER", p.URL)
		return setUp(env)
	}
	maps.Copy(params.Cmds, map[string]func(*testscript.TestScript, bool, []string){
		"envoy": envoyCommand, "flip": flipCommand,
		// keep NAME: set a variable to the last output.
		"keep": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
		},
		// expand FILE: replace the variables in a file.
		"expand": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
		},
		// publish KEY: make it the only key, at the provider and in keys.pem.
		"publish": func(ts *testscript.TestScript, _ bool, args []string) {
			provider(ts).Publish(keys[args[0]])
			ts.Check(os.WriteFile(ts.MkAbs("keys.pem"), keys[args[0]].PEM(), 0o600))
		},
		// sign KEY ALG CLAIMS: set $JWT to a token from the provider.
		"sign": func(ts *testscript.TestScript, _ bool, args []string) {
			key := keys[args[0]]
			ts.Setenv("JWT", key.SignWith(fmt.Sprintf(`{"alg":%q,"kid":%q}`, args[1], key.ID), fmt.Sprintf(`{"iss":%q,%s}`, provider(ts).URL, args[2])))
		},
	})
	testscript.Run(t, params)
}

// envoyCommand is "envoy HOST/PATH TOOL [HEADER=VALUE | peer=NAME]...": print
// what Envoy would do with the call.
func envoyCommand(ts *testscript.TestScript, _ bool, args []string) {
	fmt.Fprintln(ts.Stdout(), askAsEnvoy(dialServer(ts), args))
}

func dialServer(ts *testscript.TestScript) authv3.AuthorizationClient {
	conn, err := grpc.NewClient(ts.Getenv("ADDR"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	ts.Check(err)
	ts.Defer(func() { conn.Close() })
	return authv3.NewAuthorizationClient(conn)
}

func askAsEnvoy(client authv3.AuthorizationClient, args []string) string {
	host, path, _ := strings.Cut(args[0], "/")
	request := &authv3.AttributeContext_HttpRequest{
		Method: "POST", Host: host, Path: "/" + path, Headers: map[string]string{},
		Body: fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`, args[1]),
	}
	source := &authv3.AttributeContext_Peer{}
	for _, arg := range args[2:] {
		if name, value, _ := strings.Cut(arg, "="); name == "peer" {
			source.Principal = value
		} else {
			request.Headers[name] = value
		}
	}
	resp, err := client.Check(context.Background(), &authv3.CheckRequest{
		Attributes: &authv3.AttributeContext{Source: source, Request: &authv3.AttributeContext_Request{Http: request}},
	})
	if err != nil {
		return err.Error()
	}
	if resp.GetStatus().GetCode() == 0 {
		return fmt.Sprint("forward without ", resp.GetOkResponse().GetHeadersToRemove())
	}
	denied := resp.GetDeniedResponse()
	text := fmt.Sprintf("%d %s", denied.GetStatus().GetCode(), resp.GetDynamicMetadata().GetFields()["verdict"].GetStringValue())
	for _, h := range denied.GetHeaders() {
		if h.GetHeader().GetKey() == "www-authenticate" {
			text += " [" + h.GetHeader().GetValue() + "]"
		}
	}
	return text + ": " + resp.GetStatus().GetMessage()
}

// flipCommand is "flip FILE OTHER ARGS...": swap regent.yaml between two files,
// while asking as "envoy ARGS..." does. It prints each different answer once.
func flipCommand(ts *testscript.TestScript, _ bool, args []string) {
	client := dialServer(ts)
	ctx, stop := context.WithCancel(context.Background())
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	out := ts.Stdout()
	group.Go(func() {
		for seen := map[string]bool{}; ctx.Err() == nil; {
			if answer := askAsEnvoy(client, args[2:]); !seen[answer] {
				seen[answer] = true
				fmt.Fprintln(out, answer)
			}
		}
	})
	for i := range 10 {
		ts.Check(os.WriteFile(ts.MkAbs("next"), []byte(ts.ReadFile(args[i%2])), 0o600))
		ts.Check(os.Rename(ts.MkAbs("next"), ts.MkAbs("regent.yaml")))
		signalServer(syscall.SIGHUP)(ts, false, nil)
		awaitLog(ts, false, []string{"reloaded"})
	}
}
