//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const bundledRule = `package regent.rules

import data.regent.lib

deny contains "Too much." if {
	input.tool in {"pay", "mcp__bank__pay"}
	lib.arg("amount", "number") > %d
}
`

// signWithStockOPA builds a bundle by the commands of docs/bundles.md.
func signWithStockOPA(r *reader, revision string, most int) []byte {
	r.save("src/rules/pay.rego", fmt.Sprintf(bundledRule, most))
	r.run("regent rego export src/lib")
	if out := r.run("opa build -b src --revision " + revision + " --signing-key private.pem -o team.tar.gz"); out != "" {
		r.Fatal(out)
	}
	return must(os.ReadFile(filepath.Join(r.dir, "team.tar.gz")))
}

// replaceInBundle edits a bundle's files in place, so both texts must be as long.
func replaceInBundle(raw []byte, old, replacement string) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	must(zipped.Write(bytes.ReplaceAll(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(raw))))), []byte(old), []byte(replacement))))
	must(0, zipped.Close())
	return out.Bytes()
}

func TestSignedBundleFromStockOPA(t *testing.T) {
	r, key := newReader(t), must(rsa.GenerateKey(rand.Reader, 2048))
	r.save("private.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})))
	r.save("public.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})))
	r.save("token", "sesame\n")

	var served atomic.Pointer[[]byte]
	var unchanged atomic.Int32
	served.Store(new(signWithStockOPA(r, "one", 100)))
	publisher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		raw := *served.Load()
		switch etag := fmt.Sprintf(`"%x"`, sha256.Sum256(raw)); {
		case req.Header.Get("Authorization") != "Bearer sesame":
			w.WriteHeader(http.StatusUnauthorized)
		case raw == nil:
			w.WriteHeader(http.StatusServiceUnavailable)
		case req.Header.Get("If-None-Match") == etag:
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("ETag", etag)
			_, _ = w.Write(raw)
		}
	}))
	defer publisher.Close()
	r.save("policy.json", `{"version": "1", "default": "allow",
		"rego": [{"bundle": "`+publisher.URL+`/team.tar.gz", "verify_key": "public.pem", "token_file": "token", "poll": 1}]}`)

	policy := filepath.Join(r.dir, "policy.json")
	start := func() service {
		return startService(t, "-p", policy, "--state", filepath.Join(r.dir, "state"), "--monitor", "127.0.0.1:0")
	}
	s := start()
	await := func(what string, holds func() bool) {
		t.Helper()
		for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
			if time.Since(began) > maxWait {
				t.Fatalf("waited in vain for %s; the server logged:\n%s", what, s.logs)
			}
		}
	}
	logged := func(text string) {
		t.Helper()
		await(text, func() bool { return strings.Contains(s.logs.String(), text) })
	}
	says := func(command, want string) {
		t.Helper()
		if got := r.run(command); !strings.Contains(got, want) {
			t.Fatalf("%s gives %q, want %q", command, got, want)
		}
	}
	inForce := func(revision string, most int, stale float64) {
		t.Helper()
		says(fmt.Sprintf(`regent check --pdp %s pay '{"amount": %d}'`, s.grpc, most), "allow by")
		says(fmt.Sprintf(`regent check --pdp %s pay '{"amount": %d}'`, s.grpc, most+1), "deny by team.tar.gz/src/rules/pay.rego:5: Too much.")
		says("regent log --state state --json -n 1", `"name":"team.tar.gz","revision":"`+revision+`"`)
		metrics, labels := scrape(t, s.monitor), fmt.Sprintf(`{bundle="team.tar.gz",policy=%q`, policy)
		if metrics["regent_bundle_info"+labels+`,revision="`+revision+`"}`] != 1 || metrics["regent_bundle_stale"+labels+"}"] != stale {
			t.Fatalf("the metrics are %v", metrics)
		}
	}
	inForce("one", 100, 0)
	await("a poll with the ETag", func() bool { return unchanged.Load() > 0 })

	second := signWithStockOPA(r, "two", 200)
	served.Store(&second)
	logged("bundle=team.tar.gz revision=two")
	inForce("two", 200, 0)

	served.Store(new([]byte))
	logged("the bundle cannot be fetched")
	inForce("two", 200, 1)
	served.Store(&second)
	logged("the bundle is up to date again")

	served.Store(new(replaceInBundle(second, "> 200", "> 900")))
	logged("digest mismatch")
	inForce("two", 200, 1)

	// With the publisher gone, the last good bundle outlives a restart, and a hook uses it too.
	publisher.Close()
	s.kill()
	s = start()
	inForce("two", 200, 1)
	r.save("event.json", `{"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "mcp__bank__pay", "tool_input": {"amount": 201}}`)
	const hook = "regent hook claude --deadline 1m --timeout 1m <event.json -p "
	says(hook+policy+" --state state", "Too much.")
	says(hook+policy+" --state empty", "does not load")

	// So does the spare policy that a hook uses while Git has taken the real one away.
	r.run("mkdir .git && : >.git/HEAD")
	says(hook+policy+" --state state", "Too much.")
	check(t, os.Remove(policy))
	says(hook+policy+" --state state", "Too much.")
}
