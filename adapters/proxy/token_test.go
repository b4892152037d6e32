package proxy

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
)

func TestRegentsTokensAreNotPassedOn(t *testing.T) {
	secret := "regent_" + strings.Repeat("A", 26)
	for _, c := range []struct {
		name, value string
		passes      bool
	}{
		{"Authorization", "Bearer " + secret, false},
		{"Authorization", `Bearer "regent_cut"`, false},
		{"Authorization", "Bearer" + secret, false},
		{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+secret)), false},
		{"X-Api-Key", secret, false},
		{"Cookie", "key=" + strings.Replace(secret, "_", "%5Fadmin_", 1), false},
		{"Authorization", "Bearer sk_regent_1", true},
		{"User-Agent", "regent_client", true},
	} {
		r := &http.Request{Header: http.Header{c.name: {c.value}}}
		who := must(identity.Anyone(newFakeDecider()).Resolve(t.Context(), identity.Request{Header: r.Header.Values}))
		if passes := upstreamHeader(r, mcp.Admission{Identity: who}).Get(c.name) != ""; passes != c.passes {
			t.Errorf("%s: %s: passed on is %t", c.name, c.value, passes)
		}
	}
}
