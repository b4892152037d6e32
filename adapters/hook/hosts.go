package hook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/internal/mcp"
)

// A host is the dialect of one coding agent.
type host struct {
	// events holds those that come before a tool runs.
	events map[string]event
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
}

const preToolUseRefusal = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":%s}}`

var hosts = map[string]host{
	"claude": {
		events: map[string]event{
			"PreToolUse": {read: readClaudeTool, builtins: claudeTools, asks: true},
			// Cursor runs the hooks in Claude Code's settings too, with its own events.
			"preToolUse": {read: readCursorToolAsClaude, builtins: cursorTools},
		},
		unnamed:         always("PreToolUse"),
		projectVariable: "CLAUDE_PROJECT_DIR",
		refusal:         preToolUseRefusal,
	},
	"codex": {
		// Codex takes "ask" for a failure, and runs the call.
		events:  map[string]event{"PreToolUse": {read: readClaudeTool, builtins: codexTools}},
		unnamed: always("PreToolUse"),
		refusal: preToolUseRefusal,
	},
	"gemini": {
		// "ask" is not documented, and a version without it would run the call.
		events:          map[string]event{"BeforeTool": {read: readGeminiTool, builtins: geminiTools}},
		unnamed:         always("BeforeTool"),
		projectVariable: "GEMINI_PROJECT_DIR",
		refusal:         `{"decision":%q,"reason":%s}`,
	},
	"cursor": {
		events: map[string]event{
			"beforeShellExecution": {read: readCursorShell, builtins: cursorTools, asks: true},
			"beforeMCPExecution":   {read: readCursorMCPTool, asks: true},
			"preToolUse":           {read: readCursorTool, builtins: cursorTools},
		},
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

// eventOf returns the payload's event, and whether it comes before a tool runs.
func (h host) eventOf(p *payload) (event, bool, error) {
	name := cmp.Or(p.text("hook_event_name"), h.unnamed(p))
	if e, ok := h.events[name]; ok || p.err != nil {
		return e, ok, p.err
	}
	for _, other := range hosts {
		for known := range other.events {
			if strings.EqualFold(known, strings.TrimSpace(name)) {
				return event{}, false, foreignEventError(name)
			}
		}
	}
	return event{}, false, nil
}
