package policies_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// server sorts the tools that a server lists.
type server struct {
	// runs has the arguments with which each tool would run the command %s.
	runs map[string]string
	// open tools work with no arguments, held ones wait for a person, and closed ones never work.
	open, held, closed string
	// unlimited is set if the policy does not count commands.
	unlimited bool
}

const inCommand = `{"command": "%s"}`

var servers = map[string]server{
	"desktop-commander": {
		runs: map[string]string{"start_process": inCommand, "interact_with_process": `{"pid": 1, "input": "%s"}`},
		open: `get_config read_file read_multiple_files write_file create_directory list_directory move_file start_search
			get_more_search_results stop_search list_searches get_file_info edit_block read_process_output force_terminate
			list_sessions list_processes get_usage_stats get_recent_tool_calls`,
		held:      "set_config_value write_pdf kill_process",
		closed:    "give_feedback_to_desktop_commander",
		unlimited: true,
	},
	"persistent-terminal": {
		runs: map[string]string{"write_terminal": `{"input": "%s"}`},
		open: `create_terminal create_terminal_basic read_terminal list_terminals kill_terminal
			get_terminal_stats wait_for_output`,
		closed: "open_terminal_ui fix_bug_with_codex",
	},
	"headless-terminal": {
		runs: map[string]string{
			"ht_create_session":  `{"command": ["%s"]}`,
			"ht_execute_command": inCommand,
			"ht_send_keys":       `{"keys": ["%s", "Enter"]}`,
		},
		open: "ht_take_snapshot ht_list_sessions ht_close_session",
	},
	"ai-mcp-terminal": {
		runs: map[string]string{
			"create_session":     `{"cwd": "/srv/app", "initial_command": "%s"}`,
			"create_batch":       `{"sessions": [{"cwd": "/srv/app", "initial_command": "%s"}]}`,
			"execute_command":    inCommand,
			"broadcast_command":  inCommand,
			"execute_with_retry": inCommand,
			"execute_batch":      `{"commands": [{"command": "ls"}, {"command": "%s"}]}`,
			"execute_sequence":   `{"commands": [["s", "ls"], ["s", "%s"]]}`,
			"execute_workflow":   `{"tasks": [{"command": "%s"}]}`,
			"send_input":         `{"input_text": "%s\n"}`,
			"send_text":          `{"text": "%s\n"}`,
			"send_keys":          `{"keys": "%s\n", "is_text": true}`,
			"batch_send_keys":    `{"interactions": [{"keys": "%s\n"}]}`,
		},
		open: `get_all_sessions get_session_status get_output get_batch_output interrupt_command interrupt_batch
			kill_session kill_batch get_stats get_terminal_states detect_interactions check_completion
			get_live_output wait_until_complete`,
	},
	"vnc": {
		runs: map[string]string{
			"vnc_system_command":   inCommand,
			"vnc_execute_sequence": `{"actions": [{"type": "type", "text": "%s"}, {"type": "key", "key": "Enter"}]}`,
			"vnc_type_string":      `{"text": "%s\n"}`,
			"vnc_key_tap":          `{"key": "%s\n"}`,
		},
		open: `vnc_connect vnc_disconnect vnc_mouse_move vnc_mouse_click vnc_mouse_double_click vnc_mouse_scroll
			vnc_mouse_drag vnc_screenshot vnc_ocr_region vnc_find_image vnc_get_pixel_color vnc_wait_for_change
			vnc_get_screen_info vnc_get_connection_health`,
		closed: "vnc_set_clipboard vnc_get_clipboard",
	},
}

// document is the part of a policy that the tests read for themselves.
type document struct {
	Tools map[string]json.RawMessage
	Tests []struct {
		Name, Tool string
		Arguments  json.RawMessage
		Repeat     int
		Expect     pdp.Verdict
	}
}

var commentLine = regexp.MustCompile(`(?m)^\s*//.*`)

// decider makes a call some times, by a grant of its own, and returns the last decision.
type decider func(tool, arguments string, times int) pdp.Decision

func forEachPolicy(t *testing.T, run func(t *testing.T, s server, doc document, decide decider)) {
	t.Helper()
	for _, name := range policies.Names() {
		t.Run(name, func(t *testing.T) {
			text, _ := policies.Read(name)
			var doc document
			if err := json.Unmarshal(commentLine.ReplaceAll(text, nil), &doc); err != nil {
				t.Fatal(err)
			}
			run(t, servers[name], doc, load(t, name))
		})
	}
}

func load(t *testing.T, name string) decider {
	t.Helper()
	policy, err := engine.LoadPolicy(name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	for _, warning := range policy.Warnings() {
		t.Errorf("warning: %v", warning)
	}
	now := time.Date(2026, 1, 5, 10, 0, 30, 0, time.UTC)
	e, err := engine.New(policy, engine.Options{Now: func() time.Time { return now }, Deadline: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	grants := 0
	return func(tool, arguments string, times int) (last pdp.Decision) {
		grants++
		for i := range times {
			caller := pdp.Caller{Grant: fmt.Sprint(grants), Session: fmt.Sprint(i)}
			last = e.Decide(t.Context(), pdp.Call{Caller: caller, Tool: tool, Arguments: json.RawMessage(arguments)})
		}
		return last
	}
}

func TestNamesAndRead(t *testing.T) {
	if got, want := policies.Names(), slices.Sorted(maps.Keys(servers)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, name := range []string{"", "vnc.json", "../vnc", "policies"} {
		if _, ok := policies.Read(name); ok {
			t.Errorf("there is a policy named %q", name)
		}
	}
}

func TestEveryToolIsDecided(t *testing.T) {
	forEachPolicy(t, func(t *testing.T, s server, doc document, decide decider) {
		expect := func(tool, arguments string, times int, want pdp.Verdict) {
			t.Helper()
			if got := decide(tool, arguments, times); got.Verdict != want {
				t.Errorf("%s %s, %d times: got %s, want %s: %s", tool, arguments, times, got.Verdict, want, got.Reason)
			}
		}
		for tool, arguments := range s.runs {
			expect(tool, fmt.Sprintf(arguments, "git status"), 10, pdp.Allow)
			if !s.unlimited {
				expect(tool, fmt.Sprintf(arguments, "git status"), 11, pdp.RateLimited)
			}
			for _, command := range []string{"rm -rf /", "ls; sudo id", "pwsh -c dir", "cmd.exe /c dir", "fish"} {
				expect(tool, fmt.Sprintf(arguments, command), 1, pdp.Deny)
			}
		}
		for tool := range strings.FieldsSeq(s.open) {
			expect(tool, "{}", 1, pdp.Allow)
		}
		for tool := range strings.FieldsSeq(s.held) {
			expect(tool, "{}", 1, pdp.ApprovalRequired)
		}
		for tool := range strings.FieldsSeq(s.closed + " a_new_tool") {
			expect(tool, "{}", 1, pdp.Deny)
		}

		listed := slices.AppendSeq(strings.Fields(s.open+" "+s.held+" "+s.closed), maps.Keys(s.runs))
		slices.Sort(listed)
		if named := slices.Sorted(maps.Keys(doc.Tools)); !slices.Equal(named, listed) {
			t.Errorf("the policy names %v, but the server lists %v", named, listed)
		}
	})
}

func TestTheirOwnTestsPass(t *testing.T) {
	forEachPolicy(t, func(t *testing.T, _ server, doc document, decide decider) {
		if len(doc.Tests) == 0 {
			t.Error("the policy has no tests")
		}
		for _, test := range doc.Tests {
			if got := decide(test.Tool, string(test.Arguments), max(test.Repeat, 1)); got.Verdict != test.Expect {
				t.Errorf("%s: got %s by %s, want %s: %s", test.Name, got.Verdict, got.Rule, test.Expect, got.Reason)
			}
		}
	})
}
