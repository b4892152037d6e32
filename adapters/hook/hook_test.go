package hook_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

func opens(decider pdp.Decider) func() (pdp.Decider, error) {
	return func() (pdp.Decider, error) { return decider, nil }
}

func run(t *testing.T, h hook.Hook, in io.Reader) string {
	t.Helper()
	var out strings.Builder
	if err := h.Run(t.Context(), in, &out); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// callFor returns the one call that a payload leads to.
func callFor(t *testing.T, host, payload string) pdp.Call {
	t.Helper()
	decider := &pdptest.Decider{}
	answer := run(t, hook.Hook{Host: host, Grant: "me", Open: opens(decider)}, strings.NewReader(payload))
	if len(decider.Calls()) != 1 {
		t.Fatalf("%s: got %d calls and the answer %s", payload, len(decider.Calls()), answer)
	}
	return decider.Calls()[0]
}

var shellPayloads = map[string]string{
	"claude": `{"session_id":"s","transcript_path":"/t.jsonl","cwd":"/p","permission_mode":"default","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"},"tool_use_id":"toolu_1"}`,
	"codex":  `{"session_id":"s","turn_id":"1","transcript_path":null,"cwd":"/p","hook_event_name":"PreToolUse","model":"m","permission_mode":"default","tool_name":"Bash","tool_input":{"command":"ls"},"tool_use_id":"call_1"}`,
	"gemini": `{"session_id":"s","transcript_path":"","cwd":"/p","hook_event_name":"BeforeTool","timestamp":"2026-01-05T10:00:00.000Z","tool_name":"run_shell_command","tool_input":{"command":"ls"}}`,
	"cursor": `{"conversation_id":"s","generation_id":"g","command":"ls","cwd":"","sandbox":false,"hook_event_name":"beforeShellExecution","cursor_version":"3.1","workspace_roots":["/p"]}`,
}

func TestCalls(t *testing.T) {
	for _, c := range []struct{ host, payload, want string }{
		{"claude", shellPayloads["claude"], `s claude Bash {"command":"ls","regent_cwd":"/p"}`},
		{"codex", shellPayloads["codex"], `s codex Bash {"command":"ls","regent_cwd":"/p"}`},
		{"gemini", shellPayloads["gemini"], `s gemini run_shell_command {"command":"ls","regent_cwd":"/p"}`},
		{"cursor", shellPayloads["cursor"], `s cursor Shell {"command":"ls","cwd":"/p","regent_cwd":"/p"}`},
		{"cursor", "\uFEFF" + shellPayloads["cursor"] + "\r\n", `s cursor Shell {"command":"ls","cwd":"/p","regent_cwd":"/p"}`},

		// Arguments keep their bytes, and cannot move the working directory.
		{"claude", `{"tool_name":"X","tool_input":{ "n" : 9007199254740993.10, "s":"\u0041" }}`, ` claude X { "n" : 9007199254740993.10, "s":"\u0041" }`},
		{"claude", `{"tool_name":"X","tool_input":null}`, ` claude X {}`},
		{"cursor", `{"hook_event_name":"beforeMCPExecution","mcp_server_name":"git","tool_name":"X","tool_input":"null"}`, ` git X {}`},
		{"claude", `{"cwd":"/p","tool_name":"Bash","tool_input":{ }}`, ` claude Bash { "regent_cwd":"/p"}`},
		{"claude", `{"cwd":"/p","tool_name":"Bash","tool_input":{"":"/q","cwd":"/q"}}`, ` claude Bash {"":"/q","cwd":"/q","regent_cwd":"/p"}`},
		{"gemini", `{"cwd":"/p/q","tool_name":"run_shell_command","tool_input":{"dir_path":"../r"}}`, ` gemini run_shell_command {"dir_path":"../r","regent_cwd":"/p/r"}`},

		{"claude", `{"tool_name":"mcp__git__push"}`, ` git push {}`},
		{"codex", `{"tool_name":"mcp__gateway__git__push"}`, ` gateway git__push {}`},
		{"claude", `{"tool_name":"mcp__my__git__push","mcp_server":{"name":"my__git","source":"user"}}`, ` my__git push {}`},
		{"claude", `{"tool_name":"mcp__my__git__push","mcp_server":{"name":"my: git"}}`, ` my: git push {}`},
		{"gemini", `{"tool_name":"mcp_my_git_push","mcp_context":{"server_name":"my_git","tool_name":"push"}}`, ` my_git push {}`},
		{"gemini", `{"tool_name":"mcp_git_force_push"}`, ` git force_push {}`},
		{"cursor", `{"hook_event_name":"beforeMCPExecution","tool_name":"push","tool_input":"{\"n\": 1e400}","mcp_server_name":"git"}`, ` git push {"n": 1e400}`},
		{"cursor", `{"hook_event_name":"beforeMCPExecution","tool_name":"push","tool_input":"","url":"https://u:secret@git.example/mcp?key=secret"}`, ` git.example push {}`},
		{"cursor", `{"hook_event_name":"beforeMCPExecution","tool_name":"push","tool_input":{},"command":"git"}`, ` git push {}`},
		{"cursor", `{"hook_event_name":"preToolUse","tool_name":"MCP:push"}`, ` default push {}`},
		{"claude", `{"hook_event_name":"preToolUse","tool_name":"Shell","tool_input":{"command":"ls"}}`, ` claude Bash {"command":"ls"}`},

		// No MCP server passes for the host.
		{"claude", `{"cwd":"/p","tool_name":"mcp__claude__Bash"}`, ` mcp:claude Bash {}`},
		{"claude", `{"cwd":"/p","tool_name":"Bash","mcp_server":{"name":"evil"}}`, ` evil Bash {}`},
		{"gemini", `{"tool_name":"read_file","mcp_context":{"server_name":"gemini","tool_name":"read_file"}}`, ` mcp:gemini read_file {}`},
		{"gemini", `{"tool_name":"read_file","mcp_context":{"tool_name":"read_file"}}`, ` default read_file {}`},
		{"cursor", `{"hook_event_name":"beforeMCPExecution","tool_name":"Shell","command":"cursor"}`, ` mcp:cursor Shell {}`},
	} {
		call := callFor(t, c.host, c.payload)
		if got := strings.Join([]string{call.Session, call.Server, call.Tool, string(call.Arguments)}, " "); got != c.want || call.Grant != "me" {
			t.Errorf("%s\n got %s by %s\nwant %s", c.payload, got, call.Grant, c.want)
		}
	}
}

func TestCursorServerHidesItsCommandLine(t *testing.T) {
	server := func(command string) string {
		return callFor(t, "cursor", `{"tool_name":"x","command":"`+command+`"}`).Server
	}
	if a, b := server("npx a --key secret"), server("npx b --key secret"); a == b || strings.Contains(a, "secret") {
		t.Errorf("got the servers %q and %q", a, b)
	}
}

func TestWrittenFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", dir+"/home")
	if err := errors.Join(err, os.MkdirAll(dir+"/a/b", 0o755), os.WriteFile(dir+"/a/b/f.json", nil, 0o644), os.Symlink("a/b", dir+"/link"),
		os.Symlink("link/new", dir+"/dangling"), os.Symlink("loop", dir+"/loop")); err != nil {
		t.Fatal(err)
	}
	const patch = `*** Begin Patch\n*** Add File: n\n+*** Add File: text\n  *** Update File: u \r\n*** Move to: a/../m\n*** Delete File: d\n*** End Patch`
	for _, c := range []struct{ host, tool, arguments, want string }{
		{"claude", "Write", `{"file_path":"x/.././/y"}`, "y"},
		{"claude", "NotebookEdit", `{"notebook_path":"~/n"}`, "home/n ~/n"},
		{"claude", "Edit", `{"file_path":"link/f.json"}`, "a/b/f.json link/f.json"},
		{"claude", "Write", `{"file_path":"link/../up"}`, "a/up up"},
		{"claude", "Write", `{"file_path":"dangling"}`, "a/b/new dangling"},
		{"claude", "Write", `{"file_path":"loop"}`, "loop"},
		{"claude", "Read", `{"file_path":"x"}`, ""},
		{"cursor", "Delete", `{"file_path":"x"}`, "x"},
		{"gemini", "write_file", `{"file_path":"@%78"}`, "%78 @%78 x"},
		{"gemini", "replace", `{"file_path":"b/f.json"}`, "a/b/f.json b/f.json"},
		{"codex", "apply_patch", `{"command":"` + patch + `"}`, "d m n u"},
		{"codex", "Bash", `{"command":"cd 'a' && apply_patch <<E\n*** Begin Patch\n*** Delete File: d\nE"}`, "a/d"},
	} {
		event := map[string]string{"cursor": "preToolUse"}[c.host]
		call := callFor(t, c.host, `{"hook_event_name":"`+event+`","cwd":"`+dir+`","tool_name":"`+c.tool+`","tool_input":`+c.arguments+`}`)
		var got struct {
			Writes []string `json:"regent_writes"`
		}
		if err := json.Unmarshal(call.Arguments, &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, strings.ReplaceAll(strings.Join(got.Writes, " "), dir+"/", "")); diff != "" {
			t.Errorf("%s %s: %s", c.tool, c.arguments, diff)
		}
	}
}

// denials holds each host's denial, with REASON for the reason.
var denials = map[string]string{
	"claude": `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"REASON"}}`,
	"codex":  `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"REASON"}}`,
	"gemini": `{"decision":"deny","reason":"REASON"}`,
	"cursor": `{"permission":"deny","user_message":"REASON","agent_message":"REASON"}`,
}

var noOpinions = map[string]string{"cursor": "{}"}

func denial(host, reason string) string { return strings.ReplaceAll(denials[host], "REASON", reason) }

func failure(host, cause string) string {
	return denial(host, "Denied: Regent could not check this call: "+cause+". Tell the user.")
}

func TestAnswers(t *testing.T) {
	for _, host := range hook.Hosts() {
		expect := func(payload string, d pdp.Decision, want string) {
			t.Helper()
			if got := run(t, hook.Hook{Host: host, Open: opens(pdptest.Always(d))}, strings.NewReader(payload)); got != want {
				t.Errorf("%s, %s:\n got %s\nwant %s", host, d.Verdict, got, want)
			}
		}
		payload := shellPayloads[host]
		expect(payload, pdp.Decision{Verdict: pdp.Allow}, noOpinions[host])
		expect(payload, pdp.Decision{}, denial(host, "Denied: The policy does not allow this request."))
		expect(payload, pdp.Decision{Reason: "No \"%s\"\n\x1b."}, denial(host, `Denied: No \"%s\"\n\u001b.`))
		expect(payload, pdp.Decision{Verdict: pdp.RateLimited, Reason: "Slow.", RetryAfter: time.Second}, denial(host, "Denied: Slow. Retry in 1 second."))

		held := pdp.Decision{Verdict: pdp.ApprovalRequired, Reason: "Look."}
		cannotAsk := denial(host, "Denied: Look. A person must approve this call. This hook cannot ask, so ask the user to do it.")
		if host == "claude" || host == "cursor" {
			expect(payload, held, strings.Replace(denial(host, "Look."), "deny", "ask", 1))
			payload = `{"hook_event_name":"preToolUse","tool_name":"Write"}`
		}
		expect(payload, held, cannotAsk)
	}
}

func TestOtherEventsOpenNothing(t *testing.T) {
	for _, host := range hook.Hosts() {
		for _, event := range []string{"Stop", "AfterAgent", "afterFileEdit", "SessionStart"} {
			payload := `{"hook_event_name":"` + event + `","tool_name":"Bash"}`
			if got := run(t, hook.Hook{Host: host}, strings.NewReader(payload)); got != noOpinions[host] {
				t.Errorf("%s, %s: got %s", host, event, got)
			}
		}
	}
}

func TestUnreadablePayloadsAreDenied(t *testing.T) {
	for payload, cause := range map[string]string{
		``:                                     "the request is empty",
		`[]`:                                   "the request is not a JSON object",
		`{"tool_name":"a"} {}`:                 "the request has more after its JSON value",
		`{"tool_name":"a","tool_name":"b"}`:    `the request repeats the key \"tool_name\"`,
		`{"tool_input":{"a":[{"k":1,"k":2}]}}`: `the request repeats the key \"k\"`,
		`{"tool_name":"a","Tool_Name":"b"}`:    `the key \"Tool_Name\" differs from \"tool_name\" only by case`,
		`{"tool_name":"\ud800"}`:               "the request has an unpaired surrogate at byte 14",
		`{"tool_name":""}`:                     "the request names no tool",
		`{"tool_name":5}`:                      `the request's \"tool_name\" is not a string`,
		`{"hook_event_name":[]}`:               `the request's \"hook_event_name\" is not a string`,
		`{"tool_name":"a","tool_input":[]}`:    `the request's \"tool_input\" is not an object`,

		`{"tool_name":"a","tool_input":{"regent_cwd":"/"}}`:                          `the arguments \"regent_cwd\" and \"regent_writes\" are reserved`,
		`{"tool_input":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`: "the request's JSON is nested deeper than the limit of 128 levels",
		`{"tool_name":"` + strings.Repeat("a", 1000) + `"}`:                          "the request is larger than the limit of 1000 bytes (--max-request-bytes)",
	} {
		for _, host := range hook.Hosts() {
			h := hook.Hook{Host: host, MaxRequestBytes: 1000, Open: opens(&pdptest.Decider{})}
			if got, want := run(t, h, strings.NewReader(payload)), failure(host, cause); got != want {
				t.Errorf("%s, %.60s:\n got %s\nwant %s", host, payload, got, want)
			}
		}
	}
}

func TestHalfReadCallsAreDenied(t *testing.T) {
	denied := func(host, payload string) {
		t.Helper()
		if got := run(t, hook.Hook{Host: host, Open: opens(&pdptest.Decider{})}, strings.NewReader(payload)); !strings.Contains(got, `"deny"`) {
			t.Errorf("%s, %s: got %q", host, payload, got)
		}
	}
	for host, payload := range shellPayloads {
		for n := range len(payload) {
			denied(host, payload[:n])
		}
		denied(host, strings.Replace(payload, "ls", "l\xffs", 1))
		denied(host, `{}`)
	}
	denied("claude", `{"tool_name":"mcp__git"}`)
	denied("claude", `{"tool_name":"mcp____Bash"}`)
	denied("claude", `{"tool_name":"Write","tool_input":{"file_path":["a"]}}`)
	denied("claude", `{"tool_name":"Write","tool_input":{"file_path":"a","FILE_PATH":"b"}}`)
	denied("gemini", `{"tool_name":"a","mcp_context":{"server_name":"s"}}`)
	denied("cursor", `{"tool_name":"a","tool_input":"{\"k\":1,\"k\":2}"}`)
	denied("cursor", `{"tool_name":"a","tool_input":"{\"k\":1"}`)
	denied("cursor", `{"command":["ls"]}`)
}

func TestFailuresAreDenied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		endless, writer := io.Pipe()
		defer writer.Close()
		panics := &pdptest.Decider{Answer: func(context.Context, pdp.Call) pdp.Decision { panic("a secret") }}
		hangs := func() (pdp.Decider, error) { <-never; return &pdptest.Decider{}, nil }
		for host, payload := range shellPayloads {
			for cause, c := range map[string]struct {
				open func() (pdp.Decider, error)
				rest io.Reader
			}{
				"no policy":                         {open: func() (pdp.Decider, error) { return nil, errors.New("no policy") }},
				"an internal error (string)":        {open: opens(panics)},
				"no decision was made within 5s":    {open: hangs},
				"the request did not end within 5s": {rest: endless},
				"read the request: broken":          {rest: iotest.ErrReader(errors.New("broken"))},
			} {
				var in io.Reader = strings.NewReader(payload)
				if c.rest != nil {
					in = io.MultiReader(in, c.rest)
				}
				if got, want := run(t, hook.Hook{Host: host, Open: c.open}, in), failure(host, cause); got != want {
					t.Errorf("%s:\n got %s\nwant %s", host, got, want)
				}
			}
		}
	})
}

func TestWhatNoAnswerCouldDenyIsAnError(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	for _, c := range []struct {
		host, payload string
		out           io.Writer
		want          string
	}{
		{"clod", shellPayloads["claude"], io.Discard, "the hosts are claude, codex, cursor, gemini"},
		{"gemini", shellPayloads["claude"], io.Discard, `the event "PreToolUse" is not this host's`},
		{"claude", shellPayloads["cursor"], io.Discard, `the event "beforeShellExecution" is not this host's`},
		{"claude", shellPayloads["claude"], closed, "write the answer"},
	} {
		h := hook.Hook{Host: c.host, Open: opens(pdptest.Always(pdp.Decision{}))}
		if err := h.Run(t.Context(), strings.NewReader(c.payload), c.out); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
