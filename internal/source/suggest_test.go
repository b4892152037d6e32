package source

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	known := []string{"deny_if", "require", "require_approval_if", "max", "op", "at"}
	for word, want := range map[string]string{
		"deny_iff": "deny_if", "DenyIf": "deny_if", "deny-if": "deny_if", "requires": "require",
		"require_approval": "require_approval_if", "mxa": "max", "OP": "op",
		"": "", "to": "", "allow": "", "min": "", strings.Repeat("_", 1000) + "op": "",
	} {
		if got, ok := Closest(word, known); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
