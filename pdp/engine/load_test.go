package engine_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// publisher signs bundles and serves them on loopback, for a policy in dir.
type publisher struct {
	*testing.T
	dir, url string
	signing  *bundle.SigningConfig

	mu       sync.Mutex
	served   map[string][]byte
	handler  http.HandlerFunc
	requests []http.Header
}

func newPublisher(t *testing.T) *publisher {
	p := &publisher{T: t, dir: t.TempDir(), served: map[string][]byte{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.url = server.URL
	p.useKey(succeeds(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), "ES256")
	p.save("token", "first\n")
	return p
}

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p *publisher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	raw, handler := p.served[r.URL.Path], p.handler
	p.requests = append(p.requests, r.Header)
	p.mu.Unlock()
	if handler != nil {
		handler(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(raw)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(raw))
}

// serve takes a handler to answer in its place, or nil.
func (p *publisher) serve(name string, raw []byte, handler http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.served["/"+name], p.handler = raw, handler
}

func (p *publisher) takeRequests() (requests []http.Header) {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests, p.requests = p.requests, nil
	return requests
}

func (p *publisher) save(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
}

func (p *publisher) useKey(key crypto.Signer, algorithm string) {
	p.save("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: succeeds(x509.MarshalPKIXPublicKey(key.Public()))})))
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: succeeds(x509.MarshalPKCS8PrivateKey(key))})
	p.signing = bundle.NewSigningConfig(string(private), algorithm, "")
}

// build returns a bundle with one rule. Tamper, unless nil, runs once it is signed.
func (p *publisher) build(revision, rule string, tamper func(*bundle.Bundle)) []byte {
	text := "package regent.rules\n\n" + rule + "\n"
	b := bundle.Bundle{
		Manifest: bundle.Manifest{Revision: revision},
		Data:     map[string]any{revision: map[string]any{"most": 5}},
		Modules:  []bundle.ModuleFile{{URL: "/r.rego", Path: "/r.rego", Raw: []byte(text), Parsed: ast.MustParseModule(text)}},
	}
	b.Manifest.Init()
	if err := b.GenerateSignature(p.signing, "", false); err != nil {
		p.Fatal(err)
	}
	if tamper != nil {
		tamper(&b)
	}
	var out bytes.Buffer
	if err := bundle.NewWriter(&out).DisableFormat(true).Write(b); err != nil {
		p.Fatal(err)
	}
	return out.Bytes()
}

func denies(tool string) string { return fmt.Sprintf(`deny contains "No." if input.tool == %q`, tool) }

func (p *publisher) entry(name string) string {
	return fmt.Sprintf(`{"bundle": "%s/%s?secret", "verify_key": "key.pem", "token_file": "token", "poll": "1h"}`, p.url, name)
}

// load is a new process's. Its policy has a test that the tool "kept" is allowed.
func (p *publisher) load(entries ...string) (*engine.Policy, error) {
	p.save("policy.json", `{"version": "1", "default": "allow", "tests": [{"tool": "kept", "expect": "allow"}],
		"tools": {"run": {"shell": {"path": "args.command", "presets": ["self"]}}}, "rego": [`+strings.Join(entries, ", ")+`]}`)
	return engine.Loader{State: filepath.Join(p.dir, "state")}.Load(filepath.Join(p.dir, "policy.json"))
}

// fallDue stands for the hour until the next poll.
func (p *publisher) fallDue() {
	for _, note := range succeeds(filepath.Glob(filepath.Join(p.dir, "state", "bundles", "*.json"))) {
		if err := os.WriteFile(note, bytes.Replace(succeeds(os.ReadFile(note)), []byte(`"checked":"2`), []byte(`"checked":"1`), 1), 0o600); err != nil {
			p.Fatal(err)
		}
	}
}

// wantRevisions loads the policy, which must warn of problem unless that is empty.
func (p *publisher) wantRevisions(revisions, problem string, entries ...string) *engine.Policy {
	p.Helper()
	policy, err := p.load(entries...)
	if err != nil {
		p.Fatal(err)
	}
	var got []string
	for _, b := range engine.Bundles(policy) {
		got = append(got, b.Revision)
	}
	warned := fmt.Sprint(policy.Warnings())
	if strings.Join(got, " ") != revisions || !strings.Contains(warned, problem) || problem == "" && len(policy.Warnings()) > 0 || strings.Contains(warned, "secret") {
		p.Fatalf("got %q and the warnings %q, want %q and %q", got, warned, revisions, problem)
	}
	return policy
}

func TestABundleIsFetchedOnlyWhenAPollIsDue(t *testing.T) {
	p := newPublisher(t)
	p.serve("team", p.build("one", `deny contains "No." if input.args.n > data.one.most`, nil), nil)
	first := p.wantRevisions("one", "", p.entry("team"))
	e, _ := start(t, first, engine.Options{})
	if got := expect(t, e, callOf("t", `{"n": 6}`), pdp.Deny); got.Rule != "team/r.rego:3" {
		t.Errorf("the rule is %q", got.Rule)
	}
	p.wantRevisions("one", "", p.entry("team"))
	if got := p.takeRequests(); len(got) != 1 || got[0].Get("Authorization") != "Bearer first" {
		t.Errorf("two loads sent %v", got)
	}

	p.fallDue()
	p.save("token", "second")
	p.wantRevisions("one", "", p.entry("team"))
	if got := p.takeRequests(); len(got) != 1 || got[0].Get("If-None-Match") == "" || got[0].Get("Authorization") != "Bearer second" {
		t.Errorf("a poll sent %v", got)
	}

	p.fallDue()
	p.serve("team", p.build("two", denies("t"), nil), nil)
	if p.wantRevisions("two", "", p.entry("team")).Revision() == first.Revision() {
		t.Error("the policy's revision does not follow its bundle's")
	}
}

func TestABadBundleNeverLoads(t *testing.T) {
	p, stranger := newPublisher(t), newPublisher(t)
	p.serve("team", p.build("good", denies("t"), nil), nil)
	p.wantRevisions("good", "", p.entry("team"))
	tampered := func(tamper func(*bundle.Bundle)) []byte { return p.build("bad", denies("t"), tamper) }
	confused := &publisher{T: t, signing: bundle.NewSigningConfig(string(succeeds(os.ReadFile(filepath.Join(p.dir, "key.pem")))), "HS256", "")}
	for _, test := range []struct {
		problem string
		raw     []byte
		handler http.HandlerFunc
	}{
		{problem: "digest mismatch", raw: tampered(func(b *bundle.Bundle) { b.Modules[0].Raw = []byte("package regent.rules\n" + denies("u")) })},
		{problem: "digest mismatch", raw: tampered(func(b *bundle.Bundle) { b.Data["more"] = 1 })},
		{problem: "not found in the target", raw: tampered(func(b *bundle.Bundle) { b.Modules = nil })},
		{problem: "missing .signatures.json", raw: tampered(func(b *bundle.Bundle) { b.Signatures = bundle.SignaturesConfig{} })},
		{problem: "verify JWT signature", raw: stranger.build("bad", denies("t"), nil)},
		{problem: "verify JWT signature", raw: confused.build("bad", denies("t"), nil)},
		{problem: "unpacks to more than", raw: tampered(func(b *bundle.Bundle) { b.Modules[0].Raw = make([]byte, 17<<20) })},
		{problem: "not a gzipped tar", raw: []byte("<html>")},
		{problem: "/tests/0", raw: p.build("bad", denies("kept"), nil)},
		{problem: "opa.runtime is not available", raw: p.build("bad", `deny contains "No." if opa.runtime()`, nil)},
		{problem: "has no rule", raw: p.build("bad", "", nil)},
		{problem: "answered 404", handler: http.NotFound},
		{problem: "redirected too often", handler: func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/team", http.StatusFound) }},
		{problem: "not plain https", handler: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, strings.Replace(p.url, "//", "//user@", 1), http.StatusFound)
		}},
	} {
		p.serve("team", test.raw, test.handler)
		p.fallDue()
		p.wantRevisions("good", test.problem, p.entry("team"))
		// The next hook knows of it, and does not ask again.
		p.takeRequests()
		if p.wantRevisions("good", test.problem, p.entry("team")); len(p.takeRequests()) > 0 {
			t.Errorf("%s: it was fetched again at once", test.problem)
		}
		p.serve("new", test.raw, test.handler)
		if _, err := p.load(p.entry("new")); err == nil || !strings.Contains(err.Error(), test.problem) {
			t.Errorf("with no copy, got %v, want %q", err, test.problem)
		}
	}

	p.useKey(succeeds(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), "ES256")
	if _, err := p.load(p.entry("team")); err == nil {
		t.Error("the copy outlived its key")
	}
}

func TestAStalledServerIsWaitedForOnce(t *testing.T) {
	p := newPublisher(t)
	p.serve("team", p.build("good", denies("t"), nil), nil)
	p.wantRevisions("good", "", p.entry("team"))
	p.serve("team", nil, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	p.fallDue()
	if _, err := (engine.Loader{State: filepath.Join(p.dir, "state"), Patience: time.Millisecond}).Load(filepath.Join(p.dir, "policy.json")); err != nil {
		t.Fatal(err)
	}
	p.wantRevisions("good", "deadline exceeded", p.entry("team"))
}

func TestOneBadBundleDoesNotHoldBackAnother(t *testing.T) {
	p := newPublisher(t)
	for _, step := range [][5]string{{"a1", "t", "b1", "t", "a1 b1"}, {"a2", "t", "b2", "kept", "a2 b1"}, {"a3", "kept", "b3", "kept", "a2 b1"}} {
		p.serve("a", p.build(step[0], denies(step[1]), nil), nil)
		p.serve("b", p.build(step[2], denies(step[3]), nil), nil)
		p.fallDue()
		p.wantRevisions(step[4], map[string]string{"kept": "stays at"}[step[3]], p.entry("a"), p.entry("b"))
	}
}

func TestATokenDoesNotFollowARedirect(t *testing.T) {
	p, mirror := newPublisher(t), newPublisher(t)
	mirror.serve("team", p.build("one", denies("t"), nil), nil)
	p.serve("team", nil, http.RedirectHandler(mirror.url+"/team", http.StatusFound).ServeHTTP)
	p.wantRevisions("one", "", p.entry("team"))
	if got := mirror.takeRequests()[0]; got.Get("Authorization")+got.Get("Referer") != "" {
		t.Errorf("the mirror got %v", got)
	}
}

func TestBundleFilesAndKindsOfKey(t *testing.T) {
	p := newPublisher(t)
	const entry = `{"bundle": "b.tar.gz", "verify_key": "key.pem"}`
	rsaKey := succeeds(rsa.GenerateKey(rand.Reader, 2048))
	for algorithm, key := range map[string]crypto.Signer{
		"RS256": rsaKey, "PS512": rsaKey, "ES512": succeeds(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)), "EdDSA": ed25519.NewKeyFromSeed(make([]byte, 32)),
	} {
		p.useKey(key, algorithm)
		p.save("b.tar.gz", string(p.build(algorithm, denies("t"), nil)))
		if files := p.wantRevisions(algorithm, "", entry).Files(); !slices.Contains(files, filepath.Join(p.dir, "b.tar.gz")) {
			t.Errorf("only %q are watched", files)
		}
	}
	if err := os.Mkdir(filepath.Join(p.dir, "rules"), 0o700); err != nil {
		t.Fatal(err)
	}
	p.save("rules/r.rego", "package regent.rules\n"+denies("u"))
	for entries, want := range map[string]string{
		`{"bundle": "b.tar.gz"}`:                        "verification key not provided",
		`{"bundle": "b.tar.gz", "verify_key": "token"}`: "must hold an RSA, ECDSA or Ed25519 public key",
		`"b.tar.gz"`: `name a bundle as {"bundle"`,
		`"rules", {"bundle": "b.tar.gz", "verify_key": "key.pem", "name": "rules"}`: "two files have this name",
	} {
		if _, err := p.load(entries); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}

func TestSelfGuardsWhatABundleDependsOn(t *testing.T) {
	p := newPublisher(t)
	p.serve("team", p.build("one", denies("t"), nil), nil)
	p.save("b.tar.gz", string(p.build("two", denies("t"), nil)))
	e, _ := start(t, p.wantRevisions("one two", "", p.entry("team"), `{"bundle": "b.tar.gz", "verify_key": "key.pem"}`), engine.Options{})
	dir := filepath.ToSlash(p.dir)
	for _, name := range []string{"key.pem", "token", "b.tar.gz", "state/bundles/any.json"} {
		expect(t, e, shellCall("cp other "+dir+"/"+name), pdp.Deny)
	}
	expect(t, e, shellCall("rm -r "+dir+"/state/bundles"), pdp.Deny)
	expect(t, e, shellCall("cp other "+dir+"/notes"), pdp.Allow)
}
