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
	url := serve(t, HTTP{Resolver: identity.Anyone(newJudge()), Upstream: upstream}.Handler().ServeHTTP).URL.String()
	large := call(1, "read") + strings.Repeat(" ", budget.SmallBytes)
	all := must(budget.Admit(t.Context(), budget.IntakeBytes))
	status, reply := fetch(t, http.MethodPost, url, large)
	all.Release()
	if status != http.StatusOK || !strings.Contains(reply, `"id":1,"result"`) || !strings.Contains(reply, "overloaded") {
		t.Errorf("with no room: got %d %s", status, reply)
	}
	if _, reply := fetch(t, http.MethodPost, url, large); reply != result(1) {
		t.Errorf("with room again: got %s", reply)
	}
}
