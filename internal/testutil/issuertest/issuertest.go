// Package issuertest is an identity provider on loopback. It signs with the
// standard library alone, so that it shares no fault with the verifier.
package issuertest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var encode = base64.RawURLEncoding.EncodeToString

// Key is a signing key.
type Key struct {
	ID, Algorithm string
	private       crypto.Signer
}

// NewKey makes a key for RS256, ES256 or EdDSA.
func NewKey(id, algorithm string) Key {
	switch algorithm {
	case "RS256":
		return Key{id, algorithm, must(rsa.GenerateKey(rand.Reader, 2048))}
	case "ES256":
		return Key{id, algorithm, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	}
	return Key{id, algorithm, ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])}
}

// JWK returns the public key as JSON.
func (k Key) JWK() string {
	var members string
	switch public := k.private.Public().(type) {
	case *rsa.PublicKey:
		members = fmt.Sprintf(`"kty":"RSA","e":"AQAB","n":%q`, encode(public.N.Bytes()))
	case *ecdsa.PublicKey:
		point := must(public.Bytes())
		members = fmt.Sprintf(`"kty":"EC","crv":"P-256","x":%q,"y":%q`, encode(point[1:33]), encode(point[33:]))
	case ed25519.PublicKey:
		members = fmt.Sprintf(`"kty":"OKP","crv":"Ed25519","x":%q`, encode(public))
	}
	return fmt.Sprintf(`{"kid":%q,%s}`, k.ID, members)
}

// PEM returns the public key as PEM.
func (k Key) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(k.private.Public()))})
}

// Sign returns a JWT with the given claims, which are JSON.
func (k Key) Sign(claims string) string {
	return k.SignWith(fmt.Sprintf(`{"alg":%q,"kid":%q}`, k.Algorithm, k.ID), claims)
}

// SignWith is [Key.Sign] with any header. If that names HS256, the secret is the
// public key; if none, there is no signature.
func (k Key) SignWith(header, claims string) string {
	text := encode([]byte(header)) + "." + encode([]byte(claims))
	if strings.Contains(strings.ToLower(header), `"none"`) {
		return text + "."
	}
	if strings.Contains(header, `"HS256"`) {
		mac := hmac.New(sha256.New, k.PEM())
		mac.Write([]byte(text))
		return text + "." + encode(mac.Sum(nil))
	}
	digest := sha256.Sum256([]byte(text))
	switch private := k.private.(type) {
	case *ecdsa.PrivateKey:
		r, s, err := ecdsa.Sign(rand.Reader, private, digest[:])
		return text + "." + encode(append(must(r, err).FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
	case ed25519.PrivateKey:
		return text + "." + encode(ed25519.Sign(private, []byte(text)))
	}
	return text + "." + encode(must(k.private.Sign(rand.Reader, digest[:], crypto.SHA256)))
}

// Set returns the keys as a JWK set.
func Set(keys ...Key) string {
	var members []string
	for _, key := range keys {
		members = append(members, key.JWK())
	}
	return `{"keys":[` + strings.Join(members, ",") + `]}`
}

// Provider publishes keys at URL/keys, and by OpenID discovery.
type Provider struct {
	URL string
	// Fetches counts the requests for keys. While Down is set, they fail.
	Fetches atomic.Int32
	Down    atomic.Bool
	set     atomic.Value
}

// Start runs a provider until the test ends.
func Start(t testing.TB, keys ...Key) *Provider {
	p := &Provider{}
	p.Publish(keys...)
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":%q}`, p.URL, p.URL+"/keys")
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		if p.Fetches.Add(1); p.Down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, p.set.Load())
	})
	server := httptest.NewUnstartedServer(mux)
	p.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// Publish replaces the keys.
func (p *Provider) Publish(keys ...Key) { p.set.Store(Set(keys...)) }

// Claims returns claims for the audience "mcp" that expire in 2100, with more members.
func (p *Provider) Claims(members string) string {
	return fmt.Sprintf(`{"iss":%q,"aud":"mcp","exp":4102444800,%s}`, p.URL, members)
}
