package proxy

import (
	"net/http"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/transport/budget"
)

func TestOverloadIsTheCallsOwnReply(t *testing.T) {
	upstream := serve(t, replying(http.StatusOK, "application/json", result(1)))
	url := serve(t, HTTP{Resolver: identity.Anyone(newFakeDecider()), Upstream: upstream}.Handler().ServeHTTP).URL.String()
	large := call(1, "read") + strings.Repeat(" ", budget.SmallBytes)
	all := must(budget.Admit(t.Context(), budget.Capacity))
	status, reply := fetch(t, http.MethodPost, url, large)
	all.Release()
	if status != http.StatusOK || !strings.Contains(reply, `"id":1,"result"`) || !strings.Contains(reply, "overloaded") {
		t.Errorf("when overloaded: got %d %s", status, reply)
	}
	if _, reply := fetch(t, http.MethodPost, url, large); reply != result(1) {
		t.Errorf("afterwards: got %s", reply)
	}
}
