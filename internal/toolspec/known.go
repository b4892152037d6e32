package toolspec

import (
	"slices"
	"strings"
)

// Known is a tool of a well-known server or agent that runs commands.
type Known struct {
	Name string
	// Server is the server or agent whose tool has these arguments.
	Server string
	// Ambiguous is set if unrelated servers use the name for something harmless.
	Ambiguous bool
	// AnyLanguage is set if the text often goes to another program than a shell.
	AnyLanguage bool
	Source
}

const (
	persistentTerminal = "Persistent Terminal"
	headlessTerminal   = "HT"
	aiMCPTerminal      = "Ai Mcp Terminal"
	vnc                = "VNC"
	desktopCommander   = "Desktop Commander"
)

var inCommand = []string{"args.command"}

var knownTools = []Known{
	{Server: persistentTerminal, Name: "write_terminal", Source: Source{Paths: []string{"args.input"}, Form: Terminal, EnterFrom: "args.appendNewline", AlsoEnter: "args.sendEnter", TerminalID: "args.terminalId"}},
	{Server: persistentTerminal, Name: "create_terminal", Source: Source{Paths: []string{"args.shell"}, Form: Script, Cwd: "args.cwd", Optional: true}},
	{Server: persistentTerminal, Name: "create_terminal_basic", Source: Source{Paths: []string{"args.shell"}, Form: Script, Cwd: "args.cwd", Optional: true}},
	{Server: persistentTerminal, Name: "fix_bug_with_codex"},
	{Server: persistentTerminal, Name: "open_terminal_ui"},

	{Server: headlessTerminal, Name: "ht_execute_command", Source: Source{Paths: inCommand, Form: Terminal, TerminalID: "args.sessionId"}},
	{Server: headlessTerminal, Name: "ht_send_keys", Source: Source{Paths: []string{"args.keys"}, Form: Keys, TerminalID: "args.sessionId"}},
	{Server: headlessTerminal, Name: "ht_create_session", Source: Source{Paths: inCommand, Form: Joined, Optional: true}},

	{Server: aiMCPTerminal, Name: "execute_command", Source: Source{Paths: inCommand, Form: Script}},
	{Server: aiMCPTerminal, Name: "broadcast_command", Source: Source{Paths: inCommand, Form: Script}},
	{Server: aiMCPTerminal, Name: "execute_with_retry", Source: Source{Paths: inCommand, Form: Script}},
	{Server: aiMCPTerminal, Name: "execute_sequence", Source: Source{Paths: []string{"args.commands[*][1]"}, Form: Script}},
	{Server: aiMCPTerminal, Name: "execute_batch", Ambiguous: true, Source: Source{Paths: []string{"args.commands[*].command"}, Form: Script}},
	{Server: aiMCPTerminal, Name: "execute_workflow", Ambiguous: true, Source: Source{Paths: []string{"args.tasks[*].command"}, Form: Script}},
	{Server: aiMCPTerminal, Name: "create_session", Ambiguous: true, Source: Source{Paths: []string{"args.initial_command"}, Form: Script, Cwd: "args.cwd", Optional: true}},
	{Server: aiMCPTerminal, Name: "create_batch", Ambiguous: true, Source: Source{Paths: []string{"args.sessions[*].initial_command"}, Form: Script, Cwd: "args.sessions[*].cwd", Optional: true}},
	{Server: aiMCPTerminal, Name: "send_input", Source: Source{Paths: []string{"args.input_text"}, Form: Terminal, NoEnter: true}},
	{Server: aiMCPTerminal, Name: "send_text", Ambiguous: true, Source: Source{Paths: []string{"args.text"}, Form: Terminal, NoEnter: true}},
	{Server: aiMCPTerminal, Name: "send_keys", Source: Source{Paths: []string{"args.keys"}, Form: Terminal, NoEnter: true}},
	{Server: aiMCPTerminal, Name: "batch_send_keys", Source: Source{Paths: []string{"args.interactions[*].keys"}, Form: Terminal, NoEnter: true}},

	{Server: vnc, Name: "vnc_system_command", Source: Source{Paths: inCommand, Form: Script}},
	{Server: vnc, Name: "vnc_execute_sequence", Source: Source{Paths: []string{"args.actions[*].text", "args.actions[*].key"}, Form: Keys, Optional: true, TerminalID: "server"}},
	{Server: vnc, Name: "vnc_type_string", Source: Source{Paths: []string{"args.text"}, Form: Terminal, NoEnter: true, TerminalID: "server"}},
	{Server: vnc, Name: "vnc_key_tap", Source: Source{Paths: []string{"args.key"}, Form: Keys, TerminalID: "server"}},

	{Server: desktopCommander, Name: "start_process", Source: Source{Paths: inCommand, Form: Script}},
	{Server: desktopCommander, Name: "interact_with_process", AnyLanguage: true, Source: Source{Paths: []string{"args.input"}, Form: Terminal}},

	{Server: "Claude Code", Name: "Bash", Source: Source{Paths: inCommand, Form: Script}},
	{Server: "Gemini CLI", Name: "run_shell_command", Source: Source{Paths: inCommand, Form: Script, Cwd: "args.dir_path"}},

	// Many small servers use these names.
	{Name: "bash", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "run_command", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "execute_bash", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "execute_shell_command", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "execute_terminal_command", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "run_terminal_command", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "shell_exec", Source: Source{Paths: inCommand, Form: Script}},
	{Name: "run_terminal_cmd", Source: Source{Paths: inCommand, Form: Script}},
}

// KnownTools returns every known tool.
func KnownTools() []Known { return slices.Clone(knownTools) }

// BareName returns a tool's name without a gateway's prefix, as in
// "terminal__write_terminal".
func BareName(name string) string {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		return name[i+len("__"):]
	}
	return name
}

// Lookup returns what is known of a tool by its [BareName].
func Lookup(name string) (Known, bool) {
	name = BareName(name)
	i := slices.IndexFunc(knownTools, func(tool Known) bool { return tool.Name == name })
	if i < 0 {
		return Known{}, false
	}
	return knownTools[i], true
}

// LookupOn is [Lookup] for a call, of which only the server's name is known. A tool
// whose name others use too, or that only types, counts on a terminal's server alone.
func LookupOn(server, name string) (Known, bool) {
	known, ok := Lookup(name)
	if words := Words(server); ok && (known.Ambiguous || known.NoEnter && known.Server != vnc) {
		ok = terminalWords.Any(words) || shellWords.Any(words)
	}
	return known, ok
}

// IsFolderKey reports whether an argument's name says that it is a working directory.
func IsFolderKey(key string) bool { return cwdKeys[strings.Join(Words(key), "")] }

func markPeers(tools []Tool) {
	servers := map[string]bool{}
	for _, tool := range tools {
		if known, ok := tool.Known(); ok {
			servers[known.Server] = true
		}
	}
	for i, tool := range tools {
		known, ok := Lookup(tool.Name)
		tools[i].hasPeer = ok && servers[known.Server]
	}
}

// Known is [Lookup], unless the tool's arguments or its company show that it
// only shares the name.
func (t Tool) Known() (Known, bool) {
	known, ok := Lookup(t.Name)
	if !ok || known.Ambiguous && !t.hasPeer || slices.ContainsFunc(known.Paths, func(path string) bool { return !t.takes(known, path) }) {
		return Known{}, false
	}
	return known, true
}

func (t Tool) takes(known Known, path string) bool {
	schema := t.Arguments
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "args."), ".") {
		key, _, _ := strings.Cut(step, "[")
		member, listed := schema.Key(key)
		if !listed {
			return schema.IsOpen() && schema.May("object") && len(schema.Keys()) == 0 && !known.Ambiguous
		}
		schema = member
		for range strings.Count(step, "[") {
			if !schema.May("array") || len(schema.Keys()) > 0 {
				return false
			}
			schema = schema.Items()
		}
	}
	isList := slices.Contains(schema.Types(), "array")
	return schema.IsText() && known.Form != Joined || isList && (known.Form == Joined || known.Form == Keys)
}
