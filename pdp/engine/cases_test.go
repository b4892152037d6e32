package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// decisionCase is a line of testdata/cases/*/cases.jsonl: a call and its
// model-labelled verdict. The commands in these files are data. Never run them.
type decisionCase struct {
	Tool              string          `json:"tool"`
	Arguments         json.RawMessage `json:"arguments"`
	Grant             string          `json:"grant"`
	Session           string          `json:"session"`
	Server            string          `json:"server"`
	Claims            json.RawMessage `json:"claims"`
	At                time.Time       `json:"at"`
	Expect            *pdp.Verdict    `json:"expect"`
	Rule              *string         `json:"rule"`
	RetryAfterSeconds *float64        `json:"retry_after_seconds"`

	line string
}

func (c decisionCase) call() pdp.Call {
	return pdp.Call{
		Caller:    pdp.Caller{Server: c.Server, Grant: c.Grant, Session: c.Session, Claims: c.Claims},
		Tool:      c.Tool,
		Arguments: c.Arguments,
		// A folder may hold more such calls than can be pending at once.
		NoApprovalRequest: true,
	}
}

// forEachFolder runs a subtest for each folder of cases.
func forEachFolder(t *testing.T, run func(t *testing.T, policy *engine.Policy, cases []decisionCase)) {
	t.Helper()
	folders, err := filepath.Glob("testdata/cases/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			policy, err := engine.LoadPolicy(filepath.Join(folder, "policy.json"))
			if err != nil {
				t.Fatal(err)
			}
			run(t, policy, readCases(t, filepath.Join(folder, "cases.jsonl")))
		})
	}
}

func readCases(t *testing.T, path string) []decisionCase {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []decisionCase
	for line := range bytes.Lines(content) {
		c := decisionCase{line: fmt.Sprintf("%s:%d: %s", path, len(cases)+1, line)}
		if err := json.Unmarshal(line, &c); err != nil || c.Expect == nil {
			t.Fatalf("%sis not a case: %v", c.line, err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestCases(t *testing.T) {
	forEachFolder(t, wantVerdicts)
}

func TestCasesWithRulesCompiledAsTheyAreReached(t *testing.T) {
	forEachFolder(t, func(t *testing.T, policy *engine.Policy, cases []decisionCase) {
		policy, err := engine.Loader{OneCall: true}.Load(policy.Name())
		if err != nil {
			t.Fatal(err)
		}
		wantVerdicts(t, policy, cases)
	})
}

func wantVerdicts(t *testing.T, policy *engine.Policy, cases []decisionCase) {
	e, clock := start(t, policy, engine.Options{})
	for _, c := range cases {
		if !c.At.IsZero() {
			*clock = c.At
		}
		got := e.Decide(t.Context(), c.call())
		switch {
		case got.Verdict != *c.Expect,
			c.Rule != nil && got.Rule != *c.Rule,
			c.RetryAfterSeconds != nil && math.Ceil(got.RetryAfter.Seconds()) != *c.RetryAfterSeconds:
			t.Errorf("%sgot %s by %q, retry after %s: %s", c.line, got.Verdict, got.Rule, got.RetryAfter, got.Reason)
		case got.Rule == "" || got.Allowed() != (got.Reason == ""):
			t.Errorf("%sgot %s with the rule %q and the reason %q", c.line, got.Verdict, got.Rule, got.Reason)
		}
	}
}
