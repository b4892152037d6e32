//go:build e2e

package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// stockDecision is data.regent.policy.decision.
type stockDecision struct {
	Verdict pdp.Verdict `json:"verdict"`
	Rule    string      `json:"rule"`
	Reason  string      `json:"reason"`
	Limits  []struct {
		Rule string `json:"rule"`
	} `json:"limits"`
}

type stockCall struct {
	Input json.RawMessage `json:"input"`
	Now   int64           `json:"now"`
}

// TestStockOPAAgrees gives each case's input and its policy's bundle to two
// programs on PATH: the release of OPA that Regent embeds, and the oldest supported.
func TestStockOPAAgrees(t *testing.T) {
	for _, program := range []string{"opa", "opa-oldest"} {
		t.Run(program, func(t *testing.T) { testStockOPA(t, program) })
	}
}

func testStockOPA(t *testing.T, program string) {
	forEachFolder(t, func(t *testing.T, policy *engine.Policy, cases []decisionCase) {
		var bundle bytes.Buffer
		path := filepath.Join(t.TempDir(), "bundle.tar.gz")
		if err := cmp.Or(policy.WriteBundle(&bundle), os.WriteFile(path, bundle.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}

		var fault decisionlog.Fault
		e, clock := start(t, policy, engine.Options{OnDecision: func(_ context.Context, r engine.Report) { fault = r.Fault }})
		var calls []stockCall
		var embedded []pdp.Decision
		for _, c := range cases {
			*clock = cmp.Or(c.At, *clock)
			input, err := e.Input(t.Context(), c.call())
			if err != nil {
				t.Fatal(err)
			}
			call, decision := stockCall{input, clock.UnixNano()}, e.Decide(t.Context(), c.call())
			if fault != decisionlog.RuleError {
				calls, embedded = append(calls, call), append(embedded, decision)
			} else if _, output := stockEval(t, program, path, []stockCall{call}); !strings.Contains(output, "eval_") {
				t.Errorf("%sfails in Regent but not in opa: %s", c.line, output)
			}
		}

		stock, output := stockEval(t, program, path, calls)
		if len(stock) != len(embedded) {
			t.Fatalf("opa gave %d decisions for %d calls: %s", len(stock), len(embedded), output)
		}
		for i, ours := range embedded {
			if !agrees(ours, stock[i]) {
				t.Errorf("on %s\nRegent: %+v\nopa: %+v", calls[i].Input, ours, stock[i])
			}
		}
	})
}

// agrees allows for the counting and the approvals, which stay in Regent.
func agrees(ours pdp.Decision, stock stockDecision) bool {
	var ourLimits, stockLimits []string
	for _, quota := range ours.Quotas {
		ourLimits = append(ourLimits, quota.Rule)
	}
	for _, limit := range stock.Limits {
		stockLimits = append(stockLimits, limit.Rule)
	}
	slices.Sort(ourLimits)
	slices.Sort(stockLimits)
	if stock.Verdict == pdp.Allow && !slices.Equal(ourLimits, stockLimits) {
		return false
	}
	if ours.Verdict == pdp.RateLimited {
		return stock.Verdict == pdp.Allow
	}
	if ours.Verdict == pdp.ApprovalRequired && strings.HasPrefix(ours.Reason, stock.Reason+" ") {
		ours.Reason = stock.Reason // The reasons of the other rules that hold the call follow.
	}
	return ours.Verdict == stock.Verdict && ours.Rule == stock.Rule && ours.Reason == stock.Reason
}

func stockEval(t *testing.T, program, bundle string, calls []stockCall) (decisions []stockDecision, output string) {
	t.Helper()
	opa := exec.CommandContext(t.Context(), program, "eval", "--bundle", bundle, "--stdin-input", "--strict-builtin-errors", "--format", "raw",
		`[d | some {"input": one, "now": now} in input; d := data.regent.policy.decision with input as one with time.now_ns as now]`)
	opa.Stdin = bytes.NewReader(marshal(t, calls))
	out, err := opa.CombinedOutput()
	if err == nil {
		err = json.Unmarshal(out, &decisions)
	}
	if opa.ProcessState == nil {
		t.Fatal(err)
	}
	return decisions, string(out)
}
