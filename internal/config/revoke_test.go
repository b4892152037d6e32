package config_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"testing"

	"github.com/regent/regent/internal/config"
)

func TestRemovingAKeyIsARevocation(t *testing.T) {
	key := func() string {
		public, _, _ := ed25519.GenerateKey(nil)
		return `{"kty": "OKP", "crv": "Ed25519", "x": "` + base64.RawURLEncoding.EncodeToString(public) + `"}`
	}
	t.Chdir(t.TempDir())
	kept := key()
	write(t, "keys.json", `{"keys": [`+kept+`, `+key()+`]}`)
	c := must(config.Load(write(t, "regent.yaml", "version: 1\nbindings: []\njwt: {issuer: i, audience: a, jwks_file: keys.json}")))
	if config.GrantRoster.ReadRevocations("regent.yaml").From(c) != nil {
		t.Error("files that have not changed revoked something")
	}
	write(t, "keys.json", `{"keys": [`+kept+`]}`)
	if left := config.GrantRoster.ReadRevocations("regent.yaml").From(c); left == nil || len(left.JWT.Keys) != 1 || len(c.JWT.Keys) != 2 {
		t.Errorf("left %+v", left)
	}
}
