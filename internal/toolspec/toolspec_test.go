package toolspec

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"get_user-by.ID": "get user by id", "getURLList": "get url list", "S3PutObject": "s put object",
		"listIDs": "list ids", "runPowerShell": "run powershell", "DELETE_ALL": "delete all", "42": "",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestParseTakesListsAsTheyAreSaved(t *testing.T) {
	const a, b = `{"name": "a"}`, `{"name": "b", "description": "cut \ud83d"}`
	const both = `{"tools": [` + a + `,` + b + `]}`
	utf16 := "\xff\xfe" + strings.Join(strings.Split(both, ""), "\x00") + "\x00"
	for _, text := range []string{
		both, "[" + a + "," + b + "]", `{"jsonrpc": "2.0", "id": 1, "result": ` + both + `}`, "\ufeff" + both + "\r\n", utf16,
		"event: message\r\nid: 1\r\ndata: {\"result\": " + both + "}\r\n\r\n",
		`{"error": {"message": "no such method"}} {"result": {"capabilities": {"tools": {}}}}` + "\n" +
			`{"result": {"tools": [` + a + `], "nextCursor": "2"}}` + "\n" + `{"result": {"tools": [` + b + `]}}`,
	} {
		list, err := Parse([]byte(text))
		if err != nil || list.Partial || len(list.Tools) != 2 || list.Tools[0].Name != "a" || list.Tools[1].Name != "b" {
			t.Errorf("%q gives %+v, %v", text, list, err)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		``:                                  "found no tools",
		`{"tools": {"a": {}}}`:              "found no tools",
		`{"error": {"message": "log in"}}`:  `the error "log in"`,
		`[{"name": "a"}, {"Name": "b"}]`:    `tool 2 has no "name"`,
		`[null]`:                            `tool 1 has no "name"`,
		"[\n{\"name\": \"a\"},\n{\"name\"":  "line 3 is not valid JSON",
		`[{"name": "get", "name": "drop"}]`: "duplicate",
		strings.Repeat("[", 100_000):        "depth",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func toolWith(t *testing.T, name, schema string) Tool {
	t.Helper()
	list, err := Parse(fmt.Appendf(nil, `[{"name": %q, "inputSchema": %s}]`, name, strings.NewReplacer(
		"TEXTS", `{"type": "array", "items": {"type": "string"}}`, "TEXT", `{"type": "string"}`).Replace(schema)))
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools[0]
}

func describe(c Commands) string {
	var sources []string
	for _, s := range c.Sources {
		words := slices.Concat(s.Paths, []string{string(s.Form), s.EnterFrom, s.Cwd})
		if s.Optional {
			words = append(words, "optional")
		}
		if len(s.Paths) == 0 {
			words = []string{"unreachable"}
		}
		sources = append(sources, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(sources, "; ")
}

func TestCommands(t *testing.T) {
	for _, c := range []struct{ name, schema, want string }{
		{"go", `{"properties": {"cmd": TEXT, "workingDirectory": TEXT}, "required": ["cmd"]}`, "args.cmd script args.workingDirectory"},
		{"deploy", `{"properties": {"hooks": {"properties": {"postCommand": TEXT}, "required": ["postCommand"]}}}`, "args.hooks.postCommand script optional"},
		{"ci", `{"properties": {"commands": TEXTS}, "required": ["commands"]}`, "args.commands[*] script"},
		{"ci", `{"properties": {"a.b": {"items": {"$ref": "#/$defs/s"}}}, "$defs": {"s": {"properties": {"command_line": TEXT, "cwd": TEXT}}}}`,
			`args["a.b"][*].command_line script args["a.b"][*].cwd optional`},
		{"ci", `{"properties": {"command_to_run": {"anyOf": [TEXT, {"type": "null"}]}}}`, "args.command_to_run script optional"},
		{"spawn", `{"properties": {"argv": TEXTS}}`, "args.argv argv optional"},
		{"pod_exec", `{"properties": {"command": TEXTS}}`, "args.command argv optional; args.command joined optional"},
		{"run_script", `{"properties": {"script": TEXT}}`, "args.script script optional"},
		{"shell", `{"properties": {"input": TEXT}}`, "args.input script optional"},
		{"run_bash", `{"properties": {"code": TEXT}}`, "args.code script optional"},
		{"terminal_send", `{"properties": {"text": TEXT, "enter": {"type": "boolean"}}}`, "args.text terminal args.enter optional"},
		{"tmux_send_keys", `{"properties": {"keys": TEXTS}}`, "args.keys keys optional"},
		{"gw__write_terminal", `{"properties": {"input": TEXT}}`, "args.input terminal args.appendNewline"},
		{"execute_sequence", `{"properties": {"commands": {"type": "array", "items": TEXTS}}}`, "args.commands[*][1] script"},
		{"execute_sequence", `{"properties": {"commands": {"items": {"properties": {"command": TEXT}}}}}`, "args.commands[*].command script optional"},
		{"ht_send_keys", `{"properties": {"keys": TEXTS}}`, "args.keys keys"},
		{"execute_command", `{"properties": {"command": TEXT, "cwd": TEXT, "setup_cmd": TEXT}}`, "args.command script args.cwd; args.setup_cmd script args.cwd optional"},
		{"execute_command", `{"properties": {"cmd": TEXT}}`, "args.cmd script optional"},

		{"open_terminal_ui", `{}`, "unreachable"},
		{"ci", `{"properties": {"jobs": {"additionalProperties": {"properties": {"command": TEXT}}}}}`, "unreachable"},
		{"ci", `{"properties": {"command": TEXT, "then": {"$ref": "#"}}}`, "args.command script optional; args.then.command script optional; unreachable"},

		{"editor", `{"properties": {"command": {"type": "string", "enum": ["view", "create"]}}}`, ""},
		{"execute_command", `{"properties": {"command": {"$ref": "#/$defs/c"}}, "$defs": {"c": {"enum": ["on"]}}}`, ""},
		{"get_output", `{"properties": {"only_last_command": {"type": "boolean"}, "command_id": TEXT}}`, ""},
		{"redis_run", `{"properties": {"command": TEXT}}`, ""},
		{"run_script", `{"properties": {"script": {"type": "string", "description": "JavaScript for the page"}}}`, ""},
		{"create_video", `{"properties": {"script": TEXT}}`, ""},
		{"send_text", `{"properties": {"text": TEXT, "phone": TEXT}}`, ""},
		{"create_session", `{"properties": {"user": TEXT}}`, ""},
		{"send_message", `{"properties": {"text": TEXT, "api_key": TEXT}}`, ""},
		{"search", `{"properties": {"filter": {"$ref": "#/$defs/f"}}, "$defs": {"f": {"properties": {"not": {"$ref": "#/$defs/f"}}}}}`, ""},
		{"odd", `{"$ref": "#", "properties": {"a": {"$ref": "https://example.com/s"}, "b": true, "c": 5}}`, ""},
	} {
		if got := describe(toolWith(t, c.name, c.schema).Commands()); got != c.want {
			t.Errorf("%s %s\n got %s\nwant %s", c.name, c.schema, got, c.want)
		}
	}
}

func TestAmbiguousNameCountsBesideItsPeers(t *testing.T) {
	list, err := Parse([]byte(`[{"name": "send_text", "inputSchema": {"properties": {"text": {}}}}, {"name": "broadcast_command"}]`))
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(list.Tools[0].Commands()); got != "args.text terminal" {
		t.Errorf("got %q", got)
	}
}

func TestSchemaThatExplodesIsUnreachable(t *testing.T) {
	var definitions []string
	for i := range 30 {
		definitions = append(definitions, fmt.Sprintf(`"%d": {"properties": {"a": {"$ref": "#/d/%d"}, "b": {"$ref": "#/d/%[2]d"}}}`, i, i+1))
	}
	if !toolWith(t, "get", `{"$ref": "#/d/0", "d": {`+strings.Join(definitions, ",")+`}}`).Commands().Unreachable() {
		t.Error("a schema that was not searched to its end passes as having no commands")
	}
}
