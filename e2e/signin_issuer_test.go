//go:build e2e

package e2e

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"testing"
)

// oauthIssuer is an authorization server that signs everyone in as "ann". It
// publishes RFC 8414 metadata alone, and a token is for the resource asked for.
func oauthIssuer(t *testing.T, name func(*http.Request) string) *http.ServeMux {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	encode := base64.RawURLEncoding.EncodeToString
	mux := http.NewServeMux()
	reply := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, format, args...)
	}
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		reply(w, `{"issuer":"%s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",`+
			`"registration_endpoint":"%[1]s/register","jwks_uri":"%[1]s/keys",`+
			`"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`, name(r))
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, encode(public))
	})
	mux.HandleFunc("POST /register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `{"client_id":"agent","redirect_uris":["http://127.0.0.1/callback"]}`)
	})
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		code := url.Values{"code": {r.FormValue("code_challenge")}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+code.Encode(), http.StatusFound)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		if proof := sha256.Sum256([]byte(r.FormValue("code_verifier"))); encode(proof[:]) != r.FormValue("code") {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		claims := fmt.Appendf(nil, `{"iss":%q,"sub":"ann","aud":["mcp",%q],"exp":4102444800}`, name(r), r.FormValue("resource"))
		text := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(claims)
		reply(w, `{"token_type":"Bearer","access_token":"%s.%s"}`, text, encode(ed25519.Sign(private, []byte(text))))
	})
	return mux
}

func ownOrigin(r *http.Request) string { return "http://" + r.Host }
