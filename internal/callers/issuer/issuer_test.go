package issuer_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/internal/testutil/issuertest"
)

const unsigned = "not signed by a key"

// clock starts at 1,000,000 seconds after the epoch.
type clock struct{ passed atomic.Int64 }

func (c *clock) now() time.Time          { return time.Unix(1_000_000, c.passed.Load()) }
func (c *clock) advance(d time.Duration) { c.passed.Add(int64(d)) }

func remote(location issuer.Location, maxWait time.Duration) (*issuer.Issuer, *clock) {
	c := &clock{}
	keys := issuer.NewRemote(location, maxWait, c.now, slog.New(slog.DiscardHandler))
	return &issuer.Issuer{Name: location.Issuer, Audiences: []string{"mcp"}, Keys: keys, Now: c.now}, c
}

// expect demands an error that holds want, or none if want is empty.
func expect(t *testing.T, i *issuer.Issuer, token, want string) {
	t.Helper()
	claims, err := i.Verify(t.Context(), token)
	if (err == nil) != (want == "") || (err == nil) != (claims != nil) || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %s, %v; want %q", claims, err, want)
	}
}

func TestVerify(t *testing.T) {
	rsa, ec, ed := issuertest.NewKey("r", "RS256"), issuertest.NewKey("e", "ES256"), issuertest.NewKey("d", "EdDSA")
	forger := issuertest.NewKey("e", "ES256")
	keys, err := issuer.ParseKeys([]byte(issuertest.Set(rsa, ec, ed)))
	if err != nil {
		t.Fatal(err)
	}
	i := &issuer.Issuer{Name: "id", Audiences: []string{"mcp", "other"}, Keys: keys, Now: new(clock).now}
	const good = `{"iss":"id","aud":"mcp","exp":1000001}`
	with := func(old, replacement string) string { return ec.Sign(strings.Replace(good, old, replacement, 1)) }
	signed, altered := strings.Split(ec.Sign(good), "."), strings.Split(with("1000001", "2000000"), ".")

	for name, test := range map[string]struct{ token, want string }{
		"RS256":                {rsa.Sign(good), ""},
		"ES256":                {ec.Sign(good), ""},
		"EdDSA":                {ed.Sign(good), ""},
		"no key id":            {ec.SignWith(`{"alg":"ES256"}`, good), ""},
		"several audiences":    {with(`"mcp"`, `["x","other"]`), ""},
		"a clock just ahead":   {with(`}`, `,"nbf":1000030,"iat":1000030}`), ""},
		"an expiry as a float": {with("1000001", "4.1024448e+09"), ""},
		"forged":               {forger.Sign(good), unsigned},
		"brings its own key":   {forger.SignWith(`{"alg":"ES256","jwk":`+forger.JWK()+`}`, good), unsigned},
		"altered":              {signed[0] + "." + altered[1] + "." + signed[2], unsigned},
		"signature removed":    {signed[0] + "." + signed[1] + ".", "the token is not"},
		"another key's id":     {ec.SignWith(`{"alg":"ES256","kid":"r"}`, good), unsigned},
		"alg none":             {ec.SignWith(`{"alg":"none","kid":"e"}`, good), "public-key algorithm"},
		"alg None":             {ec.SignWith(`{"alg":"None"}`, good), "the token is not"},
		"no alg":               {ec.SignWith(`{"kid":"e"}`, good), "the token is not"},
		"HMAC by public key":   {rsa.SignWith(`{"alg":"HS256","kid":"r"}`, good), "public-key algorithm"},
		"critical extension":   {ec.SignWith(`{"alg":"ES256","crit":["x"],"x":1}`, good), "crit"},
		"expired":              {with("1000001", "1000000"), "expired"},
		"expiry of zero":       {with("1000001", "0"), "expired"},
		"no expiry":            {with(`,"exp":1000001`, ""), "no expiry"},
		"null expiry":          {with("1000001", "null"), "the token"},
		"early":                {with(`}`, `,"nbf":1000061}`), "not valid yet"},
		"wrong audience":       {with(`"mcp"`, `"mcp2"`), "another audience"},
		"no audience":          {with(`"aud":"mcp",`, ""), "another audience"},
		"wrong issuer":         {with(`"id"`, `"id/"`), "another issuer"},
		"a claim given twice":  {with(`}`, `,"sub":"a","sub":"b"}`), "well-formed"},
		"claims in a list":     {ec.Sign("[" + good + "]"), "well-formed"},
		"not a JWT":            {"a.b.c", "well-formed"},
		"huge":                 {with(`}`, `,"x":"`+strings.Repeat("x", 64<<10)+`"}`), "64 KiB"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, i, test.token, test.want) })
	}
}

func TestParseKeys(t *testing.T) {
	a, b := issuertest.NewKey("a", "ES256"), issuertest.NewKey("b", "EdDSA")
	marked := func(members string) string { return strings.Replace(b.JWK(), "{", "{"+members+",", 1) }
	for text, want := range map[string]string{
		string(a.PEM()) + "\n" + string(b.PEM()):          "",
		strings.ReplaceAll(string(b.PEM()), "\n", "\r\n"): "",
		"\n" + b.JWK(): "",
		`{"keys":[{"kty":"new"},{"kty":"RSA"},` + b.JWK() + `]}`: "",
		`{"keys":[` + marked(`"use":"enc"`) + `]}`:               unsigned,
		`{"keys":[` + marked(`"alg":"ES256"`) + `]}`:             unsigned,
	} {
		keys, err := issuer.ParseKeys([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		i := &issuer.Issuer{Name: "id", Audiences: []string{"mcp"}, Keys: keys, Now: new(clock).now}
		expect(t, i, b.Sign(`{"iss":"id","aud":"mcp","exp":2000000}`), want)
	}
	for _, text := range []string{`<html>`, `{"error":"busy"}`, `{"keys":[{"kty":"oct","k":"c2VjcmV0"}]}`} {
		if keys, err := issuer.ParseKeys([]byte(text)); err == nil {
			t.Errorf("%s gave %d keys and no error", text, len(keys))
		}
	}
}

func TestRotation(t *testing.T) {
	old, next := issuertest.NewKey("old", "ES256"), issuertest.NewKey("next", "ES256")
	provider := issuertest.Start(t, old)
	claims := provider.Claims(`"sub":"ann"`)
	i, clock := remote(issuer.Location{Issuer: provider.URL}, time.Minute)
	expect(t, i, old.Sign(claims), "")

	provider.Publish(old, next)
	expect(t, i, next.Sign(claims), "")
	expect(t, i, old.Sign(claims), "")

	provider.Publish(next)
	clock.advance(5 * time.Minute)
	expect(t, i, old.Sign(claims), unsigned)
	expect(t, i, next.Sign(claims), "")
	if got := provider.Fetches.Load(); got > 4 {
		t.Errorf("fetched %d times", got)
	}
}

func TestTokensCannotDriveFetches(t *testing.T) {
	key, forger := issuertest.NewKey("key", "ES256"), issuertest.NewKey("", "ES256")
	provider := issuertest.Start(t, key)
	claims := provider.Claims(`"sub":"ann"`)
	i, clock := remote(issuer.Location{Issuer: provider.URL, KeysURL: provider.URL + "/keys"}, time.Minute)
	for _, want := range []int32{3, 4} {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for n := range 20 {
					if _, err := i.Verify(t.Context(), forger.SignWith(fmt.Sprintf(`{"alg":"ES256","kid":"%d"}`, n), claims)); err == nil {
						t.Error("a forged token passed")
					}
				}
			})
		}
		group.Wait()
		expect(t, i, key.Sign(claims), "")
		if got := provider.Fetches.Load(); got != want {
			t.Errorf("fetched %d times, want %d", got, want)
		}
		clock.advance(10 * time.Second)
	}
}

func TestOutage(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	token, unavailable := key.Sign(provider.Claims(`"sub":"ann"`)), issuer.ErrUnavailable.Error()
	i, clock := remote(issuer.Location{Issuer: provider.URL}, time.Minute)
	for _, step := range []struct {
		after time.Duration
		down  bool
		want  string
	}{{0, true, unavailable}, {0, false, ""}, {23 * time.Hour, true, ""}, {2 * time.Hour, true, unavailable}, {0, false, ""}} {
		clock.advance(step.after)
		provider.Down.Store(step.down)
		expect(t, i, token, step.want)
	}
}

func TestIssuersThatGiveNoKeys(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.Split(r.URL.Path, "/")[1] {
		case "silent":
			<-release
		case "impostor":
			http.Redirect(w, r, provider.URL+"/.well-known/openid-configuration", http.StatusFound)
		case "endless":
			fmt.Fprint(w, issuertest.Set(key), strings.Repeat(" ", 1<<20))
		}
	}))
	defer server.Close()
	defer close(release)
	for location, maxWait := range map[issuer.Location]time.Duration{
		{Issuer: server.URL + "/silent"}:                 time.Millisecond,
		{Issuer: server.URL + "/impostor"}:               time.Minute,
		{Issuer: "id", KeysURL: server.URL + "/endless"}: time.Minute,
	} {
		i, _ := remote(location, maxWait)
		if _, err := i.Verify(t.Context(), key.Sign(provider.Claims(`"sub":"ann"`))); !errors.Is(err, issuer.ErrUnavailable) {
			t.Errorf("%v: got %v", location, err)
		}
	}
}

func TestCheckURL(t *testing.T) {
	for address, safe := range map[string]bool{
		"https://id.example.com/keys": true, "http://127.0.0.1:1": true, "http://[::1]/": true, "http://localhost": true,
		"http://id.example.com": false, "http://localhost.example.com": false, "http://127.0.0.1@example.com": false,
		"file:///keys.json": false, "id.example.com": false, "": false,
	} {
		if err := issuer.CheckURL(address); (err == nil) != safe {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestEachPlaceOfDiscovery(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	for path, tenant := range map[string]string{
		"/.well-known/oauth-authorization-server":      "",
		"/.well-known/oauth-authorization-server/acme": "/acme/",
		"/.well-known/openid-configuration/acme":       "/acme",
		"/acme/.well-known/openid-configuration":       "/acme",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != path {
				fmt.Fprint(w, "<html>")
				return
			}
			fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":%q}`, "http://"+r.Host+tenant, provider.URL+"/keys")
		}))
		t.Cleanup(server.Close)
		i, _ := remote(issuer.Location{Issuer: server.URL + tenant}, time.Minute)
		expect(t, i, key.Sign(fmt.Sprintf(`{"iss":%q,"aud":"mcp","exp":4102444800}`, server.URL+tenant)), "")
	}
}
