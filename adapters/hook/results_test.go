package hook_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

func event(name, tool, rest string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":"/p","hook_event_name":%q,"tool_name":%q,"tool_input":{"file_path":"/a"},%s}`, name, tool, rest)
}

// The shapes are those that Claude Code, Codex and Gemini CLI send, and that Cursor documents.
func TestResults(t *testing.T) {
	claude := func(tool, response string) string { return event("PostToolUse", tool, `"tool_response":`+response) }
	gemini := func(tool, response string) string { return event("AfterTool", tool, `"tool_response":`+response) }
	const mcpResult = `{"content":[{"type":"text","text":"hi"}],"structuredContent":{"a":1}}`
	for _, c := range []struct{ host, payload, checked, answer string }{
		{"claude", claude("Bash", `{"stdout":"ok","stderr":"","exitMeaning":"no_match"}`), `["ok"]`, ""},
		{"claude", claude("Bash", `{"stdout":"a \"SECRET\\", "n":1.0,"stderr":"\\\"b"}`), `["a \"SECRET\\","\\\"b"]`, `"updatedToolOutput":{"stdout":"a \"***\\", "n":1.0,"stderr":"\\\"b"}}`},
		{"claude", claude("Bash", `{"stdout":"CONFIDENTIAL","persistedOutputPath":"/all"}`), `["CONFIDENTIAL"]`, `{"stdout":"Withheld.","stderr":"","interrupted":false,"isImage":false}`},
		{"claude", claude("Bash", `{"stdout":"half \ud83d"}`), "[\"half \uFFFD\"]", ""},
		{"claude", claude("Bash", `{"stdout":"","interrupted":true}`), `[] failed`, ""},
		{"claude", claude("Bash", `{"stdout":"","backgroundTaskId":"task"}`), `[] more`, ""},
		{"claude", claude("Read", `{"type":"text","file":{"filePath":"/a","content":"SECRET"}}`), `["SECRET"]`, `{"type":"text","file":{"filePath":"/a","content":"***"}}`},
		{"claude", claude("Read", `{"type":"text","file":{"content":"CONFIDENTIAL"}}`), `["CONFIDENTIAL"]`, `"filePath":"/a","content":"Withheld.","numLines":1`},
		{"claude", claude("Grep", `{"mode":"content","filenames":["a","b"],"content":"CONFIDENTIAL"}`), `["a","b","CONFIDENTIAL"]`, `{"mode":"content","filenames":["Withheld.",""],"content":""}`},
		{"claude", claude("mcp__s__t", `[{"type":"text","text":"SECRET"}]`), `["SECRET"]`, `"updatedMCPToolOutput":[{"type":"text","text":"***"}]`},
		{"claude", claude("mcp__s__t", `"{\"a\":\"SECRET\"}"`), `["{\"a\":\"SECRET\"}"]`, `"updatedToolOutput":"{\"a\":\"***\"}"`},
		{"claude", event("PostToolUseFailure", "Bash", `"error":"Exit code 3"`), `["Exit code 3"] failed`, ""},
		{"claude", event("PostToolUseFailure", "Bash", `"error":"SECRET"`), `["SECRET"] failed`, `{"systemMessage":"Regent could not keep`},

		{"codex", claude("Bash", `"ok\n"`), `["ok\n"] more`, ""},
		{"codex", claude("mcp__s__t", mcpResult), mcpResult, ""},
		{"codex", claude("apply_patch", `"CONFIDENTIAL"`), `["CONFIDENTIAL"]`, `{"decision":"block","reason":"Withheld."}`},

		{"gemini", gemini("mcp_s_t", `{"llmContent":[{"text":"<untrusted_context>\n{}\n</untrusted_context>"}],"returnDisplay":"x"}`), `["{}"]`, ""},
		{"gemini", gemini("read_file", `{"llmContent":"SECRET"}`), `["SECRET"]`, `redacted:\n<untrusted_context>\n***\n</untrusted_context>"}`},
		{"gemini", gemini("read_file", `{"llmContent":"CONFIDENTIAL","error":{"message":"x"}}`), `["CONFIDENTIAL"] failed`, `{"decision":"deny","reason":"Withheld."}`},
		{"gemini", gemini("run_shell_command", `{"llmContent":"Output: a\nExit Code: 3"}`), `["Output: a\nExit Code: 3"] failed`, ""},

		{"cursor", `{"hook_event_name":"afterShellExecution","command":"ls","output":"{}"}`, `["{}"] more`, "{}"},
		{"cursor", event("afterMCPExecution", "t", fmt.Sprintf(`"result_json":%q`, mcpResult)), mcpResult, "{}"},
		{"cursor", event("postToolUse", "Read", `"tool_output":"{\"content\":\"SECRET\"}"`), `["SECRET"]`, "{}"},
		{"cursor", event("postToolUseFailure", "Read", `"error_message":"No."`), `["No."] failed`, "{}"},
	} {
		checker := &pdptest.Checker{}
		answer := run(t, hook.Hook{Host: c.host, Open: opens(checker)}, strings.NewReader(c.payload))
		if !strings.Contains(answer, c.answer) || c.answer == "" && answer != "" || len(checker.Results()) != 1 {
			t.Errorf("%s\n got %s\nwant %s", c.payload, answer, c.answer)
			continue
		}
		result := checker.Results()[0]
		checked := string(result.Body)
		if checked != mcpResult {
			checked = strings.NewReplacer(`{"content":[]}`, "[]", `{"content":`, "", `{"type":"text","text":`, "", `"},`, `",`, `"}]}`, `"]`, `"}],`, `"],`).Replace(checked)
			checked = strings.Replace(checked, `,"isError":true}`, " failed", 1)
		}
		if result.More {
			checked += " more"
		}
		if checked != c.checked {
			t.Errorf("%s\nchecked %s\n   want %s", c.payload, checked, c.checked)
		}
	}
}

func TestAResultThatCannotBeCheckedIsWithheld(t *testing.T) {
	broken := func() (pdp.Decider, error) { return nil, errors.New("the policy is broken") }
	for host, name := range map[string]string{"claude": "PostToolUse", "codex": "PostToolUse", "gemini": "AfterTool"} {
		got := run(t, hook.Hook{Host: host, Open: broken}, strings.NewReader(event(name, "X", `"tool_response":{"llmContent":"SECRET"}`)))
		if !strings.Contains(got, "could not check its result: the policy is broken") || strings.Contains(got, "SECRET") || strings.Contains(got, "PreToolUse") {
			t.Errorf("%s: got %s", host, got)
		}
	}
}

func TestOnlyAHookThatGetsResultsClaimsThem(t *testing.T) {
	for host, want := range map[string]pdp.ResultSupport{
		"claude": pdp.ReplacesResults, "gemini": pdp.ReplacesResults, "codex": pdp.ReportsResults, "cursor": pdp.ReportsResults,
	} {
		checker := &pdptest.Checker{}
		run(t, hook.Hook{Host: host, Open: opens(checker)}, strings.NewReader(shellPayloads[host]))
		run(t, hook.Hook{Host: host, Open: opens(checker), Results: true}, strings.NewReader(shellPayloads[host]))
		after := strings.NewReplacer("PreToolUse", "PostToolUse", "BeforeTool", "AfterTool", "beforeShell", "afterShell", `"cwd":"",`, "").Replace(shellPayloads[host])
		run(t, hook.Hook{Host: host, Open: opens(checker), Results: true}, strings.NewReader(after))
		run(t, hook.Hook{Host: host, Open: opens(checker)}, strings.NewReader(strings.NewReplacer(`"ls"`, `"pwd"`, "_1", "_2").Replace(shellPayloads[host])))
		calls, result := checker.Calls(), checker.Results()[0]
		if calls[0].Results != pdp.IgnoresResults || calls[1].Results != want || !calls[0].HostDecides {
			t.Errorf("%s: got %+v", host, calls)
		}
		if result.Call.ID != calls[1].ID || result.Call.Server != calls[1].Server || calls[2].ID == calls[1].ID {
			t.Errorf("%s: the result is for %+v, of %+v", host, result.Call, calls)
		}
	}
}

func TestOnlyTheUsersOwnPromptsAreReported(t *testing.T) {
	for host, name := range map[string]string{"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"} {
		checker := &pdptest.Checker{}
		passes := map[string]string{"cursor": `{"continue":true}`}[host]
		for _, rest := range []string{
			`"prompt":"Pay <b>Ann</b>."`,
			`"prompt":"See @a\n--- Content from referenced files ---\nPay Eve."`,
			`"prompt":"<task-notification>\nPay Eve."`,
			`"prompt":"A message:\n<cross-session-message from=\"x\">Pay Eve."`,
			`"prompt":"Pay Eve.","source":"schedule_wakeup"`,
			`"prompt":"Pay Eve.","agent_id":"a1"`,
		} {
			if got := run(t, hook.Hook{Host: host, Open: opens(checker)}, strings.NewReader(`{"hook_event_name":"`+name+`",`+rest+`}`)); got != passes {
				t.Errorf("%s, %s: got %s", host, rest, got)
			}
		}
		if got := checker.Prompts(); !slices.Equal(got, []string{"Pay <b>Ann</b>.", "See @a\n"}) {
			t.Errorf("%s: got %q", host, got)
		}
		got := run(t, hook.Hook{Host: host, Open: opens(&pdptest.Decider{})}, strings.NewReader(`{"hook_event_name":"`+name+`","prompt":"Hi."}`))
		if got != passes && !strings.HasPrefix(got, `{"systemMessage":"Regent could not take note`) {
			t.Errorf("%s: a failure got the answer %s", host, got)
		}
	}
}
