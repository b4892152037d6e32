package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
)

// An asker puts a call to a server and returns its verdict.
type asker func(grant, tool, arguments string) pdp.Verdict

var askers = map[string]func(t *testing.T, addr string) asker{"gRPC": overGRPC, "ext_authz": overExtAuthz}

func overGRPC(t *testing.T, addr string) asker {
	remote := must(client.New(addr, client.Options{Timeout: maxWait}))
	t.Cleanup(func() { remote.Close() })
	return func(grant, tool, arguments string) pdp.Verdict {
		d := remote.Decide(t.Context(), pdp.Call{Caller: pdp.Caller{Grant: grant}, Tool: tool, Arguments: []byte(arguments)})
		if !d.Allowed() && d.Rule == "" {
			t.Fatalf("%s was refused by no rule: %s", tool, d.Reason)
		}
		return d.Verdict
	}
}

// askExtAuthz sends the RPC that Envoy would. Unless the request is allowed, it
// returns the reply for the agent.
func askExtAuthz(t *testing.T, authz authv3.AuthorizationClient, grant, body string) (denial *authv3.DeniedHttpResponse, allowed bool) {
	resp, err := authz.Check(t.Context(), &authv3.CheckRequest{Attributes: &authv3.AttributeContext{
		ContextExtensions: map[string]string{"grant": grant},
		Request: &authv3.AttributeContext_Request{Http: &authv3.AttributeContext_HttpRequest{
			Method: http.MethodPost, Path: "/mcp", Headers: map[string]string{"content-type": "application/json"},
			RawBody: []byte(body), Size: int64(len(body)),
		}},
	}})
	check(t, err)
	return resp.GetDeniedResponse(), resp.GetStatus().GetCode() == 0
}

// overExtAuthz tells the verdict as an agent would, from what comes back.
func overExtAuthz(t *testing.T, addr string) asker {
	authz := authv3.NewAuthorizationClient(pdptest.Dial(t, addr))
	return func(grant, tool, arguments string) pdp.Verdict {
		denial, allowed := askExtAuthz(t, authz, grant, suiteCall{tool: tool, arguments: arguments}.jsonRPC())
		if allowed {
			return pdp.Allow
		}
		var reply struct {
			ID     int
			Result mcp.CallToolResult
		}
		err := json.Unmarshal([]byte(denial.GetBody()), &reply)
		if err != nil || denial.GetStatus().GetCode() != http.StatusOK || reply.ID != 7 || !reply.Result.IsError {
			t.Fatalf("%s got %v", tool, denial)
		}
		verdict, _ := verdictOfReply(t, denial.GetBody())
		return verdict
	}
}

// withinOneMinute returns the verdicts of a run that no turn of the minute,
// which resets the counts, fell into. Each try gets a fresh grant.
func withinOneMinute(t *testing.T, run func(grant string) []pdp.Verdict) []pdp.Verdict {
	t.Helper()
	for try := range 5 {
		minute := time.Now().Unix() / 60
		if verdicts := run(fmt.Sprintf("%s-%d", t.Name(), try)); time.Now().Unix()/60 == minute {
			return verdicts
		}
	}
	t.Fatal("the minute turned during every try")
	return nil
}

func (ask asker) repeat(n int, grant, tool string) (verdicts []pdp.Verdict) {
	for range n {
		verdicts = append(verdicts, ask(grant, tool, `{}`))
	}
	return verdicts
}

var tenThenLimited = append(slices.Repeat([]pdp.Verdict{pdp.Allow}, 10), pdp.RateLimited)

// PolicyLayer publishes these policies, each named after the tool that it allows.
var published = []string{"create_terminal", "execute_sequence", "ht_execute_command", "vnc_execute_sequence"}

func TestPublishedPolicies(t *testing.T) {
	for _, tool := range published {
		addr, _ := serve(t, "testdata/policies/"+tool+".json", t.TempDir())
		for way, dial := range askers {
			t.Run(tool+"/"+way, func(t *testing.T) {
				ask := dial(t, addr)
				got := withinOneMinute(t, func(grant string) []pdp.Verdict {
					return append(ask.repeat(11, grant, tool), ask.repeat(11, grant+"-neighbour", tool)...)
				})
				if want := slices.Repeat(tenThenLimited, 2); !slices.Equal(got, want) {
					t.Errorf("two grants got %v, want %v", got, want)
				}
				for _, other := range append([]string{"read_file", strings.ToUpper(tool)}, published...) {
					if other != tool && ask("fresh", other, `{}`) != pdp.Deny {
						t.Errorf("%s was not denied", other)
					}
				}
			})
		}
	}
}

// The second server is asked the other way, so the two must share counts too.
func TestCountsSurviveAKill(t *testing.T) {
	const tool, policy = "create_terminal", "testdata/policies/create_terminal.json"
	state := t.TempDir()
	got := withinOneMinute(t, func(grant string) []pdp.Verdict {
		addr, kill := serve(t, policy, state)
		before := overGRPC(t, addr).repeat(6, grant, tool)
		kill()
		addr, kill = serve(t, policy, state)
		defer kill()
		return append(before, overExtAuthz(t, addr).repeat(5, grant, tool)...)
	})
	if !slices.Equal(got, tenThenLimited) {
		t.Errorf("got %v, want %v", got, tenThenLimited)
	}
}

func TestShellPatterns(t *testing.T) {
	addr, _ := serve(t, "testdata/shell.json", t.TempDir())
	for way, dial := range askers {
		t.Run(way, func(t *testing.T) {
			ask := dial(t, addr)
			for command, want := range map[string]pdp.Verdict{"ls; sudo rm -fr x": pdp.Deny, "ls; echo rm -fr x": pdp.Allow} {
				if got := ask("ci", "run", fmt.Sprintf(`{"command":%q}`, command)); got != want {
					t.Errorf("%s: got %v, want %v", command, got, want)
				}
			}
		})
	}
}
