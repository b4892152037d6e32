package hook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

// A host is the dialect of one coding agent.
type host struct {
	// events holds those that come before a tool runs, and those that have its output.
	events map[string]event
	// prompt is the event for a user's message, and promptPasses the answer that lets that through.
	prompt, promptPasses string
	// unnamed returns the event that a payload with no event name is taken for.
	unnamed func(*payload) string
	// projectVariable is the environment variable that holds the project's folder, if any.
	projectVariable string
	// noOpinion is the answer that leaves a call to the host's own rules.
	noOpinion string
	// refusal is the format of any other answer, given a permission and a reason.
	refusal string
}

type event struct {
	read func(*payload) tool
	// builtins holds the sender's own tools that run commands or use files.
	builtins map[string]usage
	// asks is set if the host can be relied on to put a question to its user.
	asks bool
	// results is what the host's later events can do with the call's result, or what this one can if that is less.
	results pdp.ResultSupport
	// output is set for such a later event.
	output func(*payload, toolCall) output
}

const preToolUseRefusal = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":%s}}`

var hosts = map[string]host{
	"claude": {
		events: map[string]event{
			"PreToolUse":         {read: readClaudeTool, builtins: claudeTools, asks: true, results: pdp.ReplacesResults},
			"PostToolUse":        {read: readClaudeTool, builtins: claudeTools, output: readClaudeOutput},
			"PostToolUseFailure": {read: readClaudeTool, builtins: claudeTools, output: readClaudeFailure, results: pdp.ReportsResults},
			// Cursor runs the hooks in Claude Code's settings too, with its own events.
			"preToolUse": {read: readCursorToolAsClaude, builtins: cursorTools},
		},
		unnamed:         always("PreToolUse"),
		prompt:          "UserPromptSubmit",
		projectVariable: "CLAUDE_PROJECT_DIR",
		refusal:         preToolUseRefusal,
	},
	"codex": {
		events: map[string]event{
			// Codex takes "ask" for a failure, and runs the call. It gives the model the
			// first output of a slow command without running any hook.
			"PreToolUse":  {read: readClaudeTool, builtins: codexTools, results: pdp.ReportsResults},
			"PostToolUse": {read: readClaudeTool, builtins: codexTools, output: readCodexOutput},
		},
		prompt:  "UserPromptSubmit",
		unnamed: always("PreToolUse"),
		refusal: preToolUseRefusal,
	},
	"gemini": {
		events: map[string]event{
			// "ask" is not documented, and a version without it would run the call.
			"BeforeTool": {read: readGeminiTool, builtins: geminiTools, results: pdp.ReplacesResults},
			"AfterTool":  {read: readGeminiTool, builtins: geminiTools, output: readGeminiOutput},
		},
		prompt:          "BeforeAgent",
		unnamed:         always("BeforeTool"),
		projectVariable: "GEMINI_PROJECT_DIR",
		refusal:         `{"decision":%q,"reason":%s}`,
	},
	"cursor": {
		events: map[string]event{
			"beforeShellExecution": {read: readCursorShell, builtins: cursorTools, asks: true, results: pdp.ReportsResults},
			"beforeMCPExecution":   {read: readCursorMCPTool, asks: true, results: pdp.ReportsResults},
			"preToolUse":           {read: readCursorTool, builtins: cursorTools, results: pdp.ReportsResults},
			"afterShellExecution":  {read: readCursorShell, builtins: cursorTools, output: readCursorOutput},
			"afterMCPExecution":    {read: readCursorMCPTool, output: readCursorOutput},
			"postToolUse":          {read: readCursorTool, builtins: cursorTools, output: readCursorOutput},
			"postToolUseFailure":   {read: readCursorTool, builtins: cursorTools, output: readCursorOutput},
		},
		prompt: "beforeSubmitPrompt", promptPasses: `{"continue":true}`,
		unnamed: guessCursorEvent,
		// Silence is a failure to Cursor, and "allow" an approval.
		noOpinion: `{}`,
		refusal:   `{"permission":%q,"user_message":%[2]s,"agent_message":%[2]s}`,
	},
}

// Hosts returns the names of the coding agents, in alphabetical order.
func Hosts() []string { return slices.Sorted(maps.Keys(hosts)) }

func always(event string) func(*payload) string { return func(*payload) string { return event } }

type permission string

const (
	deny permission = "deny"
	ask  permission = "ask"
)

func (h host) refuse(p permission, reason string) string {
	return fmt.Sprintf(h.refusal, p, mcp.Quote(reason))
}

// foreignEventError is the pre-tool event of another host than the one named,
// which would not understand the named one's denial.
type foreignEventError string

func (e foreignEventError) Error() string {
	return fmt.Sprintf("the event %q is not this host's; name the right host in the hook's command", string(e))
}

// eventOf returns the payload's event, and whether it is about a tool's call.
func (h host) eventOf(p *payload) (event, bool, error) {
	name := cmp.Or(p.text("hook_event_name"), h.unnamed(p))
	if e, ok := h.events[name]; ok || p.err != nil {
		return e, ok, p.err
	}
	for _, other := range hosts {
		for known, e := range other.events {
			if e.output == nil && strings.EqualFold(known, strings.TrimSpace(name)) {
				return event{}, false, foreignEventError(name)
			}
		}
	}
	return event{}, false, nil
}
