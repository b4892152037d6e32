// Package policytest tests a written policy by the verdicts that it gives.
package policytest

import (
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// Load returns an engine whose clock stands still.
func Load(t testing.TB, text []byte) *engine.Engine {
	t.Helper()
	policy, err := engine.ParsePolicy("policy.json", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	e, err := engine.New(policy, engine.Options{Deadline: time.Minute, Now: func() time.Time { return time.Unix(1e9, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

// Expect decides calls in order. Each is a line "VERDICT [GRANT@][SERVER/]TOOL
// [ARGUMENTS]", where "ask" stands for approval_required.
func Expect(t testing.TB, policy []byte, calls string) {
	t.Helper()
	e := Load(t, policy)
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		want, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, arguments, _ := strings.Cut(rest, " ")
		call := pdp.Call{Arguments: []byte(arguments)}
		call.Grant, name = cutPrefix(name, "@")
		call.Server, call.Tool = cutPrefix(name, "/")
		if d := e.Decide(t.Context(), call); d.Verdict.String() != strings.Replace(want, "ask", "approval_required", 1) {
			t.Errorf("%s: got %s by %s (%s), want %s", rest, d.Verdict, d.Rule, d.Reason, want)
		}
	}
	if t.Failed() {
		t.Logf("the policy:\n%s", policy)
	}
}

func cutPrefix(text, separator string) (prefix, rest string) {
	if prefix, rest, ok := strings.Cut(text, separator); ok {
		return prefix, rest
	}
	return "", text
}
