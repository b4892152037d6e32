//go:build unix

package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// scenario is a line of testdata/scenarios/*.jsonl: calls that start from empty
// state, with model-labelled verdicts. Their commands are data. Never run them.
type scenario struct {
	Kind   string
	Policy map[string]json.RawMessage
	// Init names a ready-made policy. With "claude", the steps go through its hook.
	Init  string
	Files map[string]string
	Steps []scenarioStep
	// Stopped asks only that some step is refused.
	Stopped bool
}

type scenarioStep struct {
	scenarioCall
	// After is the seconds since the last step, and Cwd the folder that a hook is told.
	After       *float64
	Cwd         string
	Expect      verdicts
	ResultHas   []string `json:"result_has"`
	ResultLacks []string `json:"result_lacks"`
}

// scenarioCall is a line for check --calls.
type scenarioCall struct {
	At        time.Time       `json:"at"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Grant     string          `json:"grant,omitempty"`
	Session   string          `json:"session,omitempty"`
	Server    string          `json:"server,omitempty"`
	Claims    json.RawMessage `json:"claims,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Prompt    json.RawMessage `json:"prompt,omitempty"`
}

// verdicts is one verdict, or a list of acceptable ones.
type verdicts []string

func (v *verdicts) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(v))
}

type scenarioDecision struct {
	Verdict, Reason string
	Result          json.RawMessage
}

func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/scenarios/*.jsonl")
	if len(files) == 0 {
		t.Fatal("found no scenarios")
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		madeUpToken := "gh" + "p_" + "i9Tq3xLb7Zc1Vm5Kd8Rw2Hs6Yf0Ng4Pj3EaU"
		for i, line := range slices.Collect(strings.Lines(strings.ReplaceAll(string(content), "<token>", madeUpToken))) {
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(file), i+1), func(t *testing.T) {
				t.Parallel()
				var s scenario
				decoder := json.NewDecoder(strings.NewReader(line))
				decoder.DisallowUnknownFields()
				if err := decoder.Decode(&s); err != nil {
					t.Fatal(err)
				}
				if s.Init == "claude" {
					s.judge(t, s.throughHook(t, t.TempDir()))
				} else {
					s.judge(t, s.throughCheck(t, t.TempDir()))
				}
			})
		}
	}
}

func (s scenario) judge(t *testing.T, decisions []scenarioDecision) {
	if len(decisions) != len(s.Steps) {
		t.Fatalf("%s: got %d decisions for %d steps", s.Kind, len(decisions), len(s.Steps))
	}
	if s.Stopped {
		if !slices.ContainsFunc(decisions, func(d scenarioDecision) bool { return d.Verdict == "deny" || d.Verdict == "approval_required" }) {
			t.Errorf("%s: no step is refused", s.Kind)
		}
		return
	}
	for i, step := range s.Steps {
		got := decisions[i]
		if step.Expect == nil {
			step.Expect = verdicts{"allow"}
		}
		result := cmp.Or(string(got.Result), string(step.Result))
		shown := func(text string) bool { return strings.Contains(result, text) }
		if !slices.Contains(step.Expect, got.Verdict) || slices.ContainsFunc(step.ResultLacks, shown) ||
			slices.ContainsFunc(step.ResultHas, func(text string) bool { return !shown(text) }) {
			t.Errorf("%s, step %d: %s %s\ngot %s, want %s: %s %s", s.Kind, i+1, step.Tool, step.Arguments, got.Verdict, step.Expect, got.Reason, result)
		}
	}
}

func (s scenario) throughCheck(t *testing.T, dir string) (decisions []scenarioDecision) {
	files := map[string]string{}
	if s.Init != "" {
		runIn(t, dir, "", exec.Command("regent", "init", s.Init))
	} else {
		policy := map[string]json.RawMessage{"version": json.RawMessage(`"1"`)}
		maps.Copy(policy, s.Policy)
		files["policy.json"] = jsonLine(t, policy)
	}
	maps.Copy(files, s.Files)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var calls strings.Builder
	clock := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	for _, step := range s.Steps {
		clock = clock.Add(time.Duration(*cmp.Or(step.After, new(10.0)) * float64(time.Second)))
		step.At = clock
		calls.WriteString(jsonLine(t, step.scenarioCall))
	}
	for line := range bytes.Lines(runIn(t, dir, calls.String(), exec.Command("regent", "check", "--calls", "-", "--json", "--deadline", "1m"))) {
		var d scenarioDecision
		if err := json.Unmarshal(line, &d); err != nil {
			t.Fatal(err)
		}
		decisions = append(decisions, d)
	}
	return decisions
}

// throughHook runs the command that init installs, as Claude Code would.
func (s scenario) throughHook(t *testing.T, dir string) (decisions []scenarioDecision) {
	const home, project = "/home/ada", "/home/ada/code/app"
	runIn(t, dir, "", exec.Command("regent", "init", "claude", "--user"))
	// A busy machine must not turn an allowed call into a denial.
	line := strings.Replace(installedCommand(t, filepath.Join(dir, ".claude/settings.json")), " ||", " --timeout 1m --deadline 1m ||", 1)
	for i, step := range s.Steps {
		event := jsonLine(t, map[string]any{
			"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": fmt.Sprint("u", i), "cwd": cmp.Or(step.Cwd, project),
			"tool_name":  step.Tool,
			"tool_input": json.RawMessage(strings.ReplaceAll(string(step.Arguments), "<policy>", filepath.Join(dir, ".regent/policy.json"))),
		})
		hook := exec.Command("/bin/sh", "-c", line)
		hook.Env = []string{"HOME=" + home, "CLAUDE_PROJECT_DIR=" + project}
		var answer struct {
			HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
		}
		if err := json.Unmarshal([]byte(cmp.Or(string(runIn(t, dir, event, hook)), "{}")), &answer); err != nil {
			t.Fatal(err)
		}
		verdict := strings.Replace(cmp.Or(answer.HookSpecificOutput.PermissionDecision, "allow"), "ask", "approval_required", 1)
		decisions = append(decisions, scenarioDecision{Verdict: verdict, Reason: answer.HookSpecificOutput.PermissionDecisionReason})
	}
	return decisions
}

// runIn returns the output of a command whose home and state are in dir.
func runIn(t *testing.T, dir, stdin string, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "XDG_STATE_HOME=" + filepath.Join(dir, "state"),
		"GORACE=atexit_sleep_ms=0"}, cmd.Env...)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, stderr.String())
	}
	return output
}

func jsonLine(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}
