package regent_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent"
	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/testutil/issuertest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const (
	allowAll = `{"version": "1", "default": "allow"}`
	denyAll  = `{"version": "1", "default": "deny"}`
	bindAll  = "version: 1\nbindings:\n  - policies: [policy.json]\n"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func bearing(token string) identity.Request {
	return identity.Request{Header: http.Header{"Authorization": {"Bearer " + token}}.Values}
}

func TestAPolicyIsFollowedOnlyIfAskedAndUntilClosed(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		write(t, "policy.json", allowAll)
		var log strings.Builder
		following, err := regent.OpenPolicy("policy.json", regent.Options{Follow: true, Engine: engine.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}})
		if err != nil {
			t.Fatal(err)
		}
		defer following.Close() // The test fails if this leaves a goroutine.
		fixed, err := regent.OpenPolicy("policy.json", regent.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer fixed.Close()

		for _, step := range []struct {
			policy   string
			allowed  bool
			failures int
		}{{"{", true, 1}, {denyAll, false, 1}, {"{", false, 2}, {allowAll, true, 2}} {
			write(t, "policy.json", step.policy)
			time.Sleep(10 * time.Second)
			synctest.Wait()
			call := pdp.Call{Tool: "any"}
			if following.Decide(t.Context(), call).Allowed() != step.allowed || strings.Count(log.String(), "does not load") != step.failures {
				t.Errorf("after %+v, the log is:\n%s", step, &log)
			}
			if d := fixed.Decide(t.Context(), call); !d.Allowed() {
				t.Errorf("an engine that does not follow saw %s: %s", step.policy, d.Reason)
			}
		}
	})
}

func TestARevocationIsFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "policy.json", allowAll)
	write(t, "regent.yaml", bindAll)
	token, err := config.GrantRoster.Create("regent.yaml", "ci")
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		e, err := regent.OpenConfig("regent.yaml", regent.Options{Follow: true})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		if who, err := e.Resolve(t.Context(), bearing(token)); err != nil || who.Caller.Grant != "ci" {
			t.Fatalf("got %+v, %v", who, err)
		}
		if err := config.GrantRoster.Revoke("regent.yaml", "ci"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Second)
		_, err = e.Resolve(t.Context(), bearing(token))
		if _, refused := errors.AsType[*identity.CredentialError](err); !refused {
			t.Errorf("the revoked token got %v", err)
		}
		if e.Decide(t.Context(), pdp.Call{Caller: pdp.Caller{Grant: "ci"}, Tool: "any"}).Allowed() {
			t.Error("the revoked grant is allowed by name")
		}
	})
}

func TestAJWTNamesItsCaller(t *testing.T) {
	t.Chdir(t.TempDir())
	key := issuertest.NewKey("one", "ES256")
	provider := issuertest.Start(t, key)
	write(t, "policy.json", allowAll)
	write(t, "regent.yaml", bindAll+fmt.Sprintf("jwt: {issuer: %q, audience: mcp}\n", provider.URL))
	e, err := regent.OpenConfig("regent.yaml", regent.Options{Engine: engine.Options{Deadline: time.Minute}})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	jwt := key.Sign(fmt.Sprintf(`{"iss":%q,"aud":"mcp","sub":"ann","exp":%d}`, provider.URL, time.Now().Add(time.Hour).Unix()))
	if who, err := e.Resolve(t.Context(), bearing(jwt)); err != nil || who.Caller.Grant != "ann" {
		t.Errorf("got %+v, %v", who, err)
	}
}

func TestFilesThatDoNotLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "policy.json", allowAll)
	if _, err := regent.OpenConfig("", regent.Options{}); err == nil {
		t.Error("an empty path opened something")
	}
	write(t, "regent.yaml", bindAll+"grnats: {}\n")
	_, err := regent.OpenConfig("regent.yaml", regent.Options{})
	if problems, _ := errors.AsType[engine.Diagnostics](err); len(problems) != 1 || problems[0].Line != 4 {
		t.Errorf("got %v", err)
	}
}
