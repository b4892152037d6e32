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
	// builtins holds the host's own tools that run commands or change files.
	builtins map[string]builtin
	// noOpinion is the answer that leaves a call to the host's own rules.
	noOpinion string
	// refusal is the format of any other answer, given a permission and a reason.
	refusal string
}

type event struct {
	read func(*payload) tool
	// asks is set if the host can be relied on to put a question to its user.
	asks bool
}

const preToolUseRefusal = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":%s}}`

var hosts = map[string]host{
	"claude": {
		events: map[string]event{
			"PreToolUse": {read: readClaudeTool, asks: true},
			// Cursor runs the hooks in Claude Code's settings too, with its own events.
			"preToolUse": {read: readCursorToolAsClaude},
		},
		unnamed: always("PreToolUse"),
		builtins: map[string]builtin{
			"Bash":         {shell: true},
			"Monitor":      {shell: true},
			"Write":        {writes: fileIn("file_path")},
			"Edit":         {writes: fileIn("file_path")},
			"MultiEdit":    {writes: fileIn("file_path")},
			"NotebookEdit": {writes: fileIn("notebook_path")},
		},
		refusal: preToolUseRefusal,
	},
	"codex": {
		// Codex takes "ask" for a failure, and runs the call.
		events:  map[string]event{"PreToolUse": {read: readClaudeTool}},
		unnamed: always("PreToolUse"),
		builtins: map[string]builtin{
			"Bash":        {shell: true, writes: patchedFiles},
			"apply_patch": {writes: patchedFiles},
		},
		refusal: preToolUseRefusal,
	},
	"gemini": {
		// "ask" is not documented, and a version without it would run the call.
		events:  map[string]event{"BeforeTool": {read: readGeminiTool}},
		unnamed: always("BeforeTool"),
		builtins: map[string]builtin{
			"run_shell_command": {shell: true, dir: "dir_path"},
			"write_file":        {writes: geminiFile},
			"replace":           {writes: geminiEditedFile},
		},
		refusal: `{"decision":%q,"reason":%s}`,
	},
	"cursor": {
		events: map[string]event{
			"beforeShellExecution": {read: readCursorShell, asks: true},
			"beforeMCPExecution":   {read: readCursorMCPTool, asks: true},
			"preToolUse":           {read: readCursorTool},
		},
		unnamed: guessCursorEvent,
		builtins: map[string]builtin{
			"Shell":  {shell: true, dir: "cwd"},
			"Write":  {writes: fileIn("file_path", "path")},
			"Delete": {writes: fileIn("file_path", "path")},
		},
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
