package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func apply(t *testing.T, c *Change, receipts Receipts) {
	t.Helper()
	if err := c.Write(receipts); err != nil {
		t.Fatal(err)
	}
}

// asSaved returns a text as it is, and as Notepad might save it.
func asSaved(text string) []string {
	return []string{text, byteOrderMark + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n"))}
}

func TestRemovingAHookRestoresEveryByte(t *testing.T) {
	// Those marked true are told from others only by a receipt.
	for sample, needsReceipt := range map[string]bool{
		"{\n  \"version\": 1,\n  \"a\": [1, 2] // last\n}\n":                                 false,
		"// mine\n{\n\t\"version\": 1, /* b */\n\t\"a\": 1,\n\t// end\n}\n":                  false,
		`{"version":1,"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}],"Stop":[]}}`:    false,
		"{\n \"version\": 1,\n \"hooks\": {\n  // none yet\n }\n}":                           false,
		"{\"version\": 1, \"hooks\": {\"x\": [{\"command\": \"regent hook claude -c c\"}]}}": false,

		"": true, "{}": true, "{\n}\n": true, `{ "a": 1 }`: true, `{"hooks": null}`: true, `{"hooks": {"PreToolUse": []}}`: true,
	} {
		for _, before := range asSaved(sample) {
			for _, h := range Hosts {
				var receipts Receipts
				if needsReceipt {
					receipts = Receipts(t.TempDir())
				}
				path := save(t, "settings.json", before)
				for _, program := range []string{"/it's $a/regent", "/opt/regent", OnPath} {
					apply(t, must(h.Plan(path, h.Command("linux", program, "p"))), receipts)
				}
				apply(t, must(h.PlanRemoval(path, receipts)), receipts)
				if diff := cmp.Diff(before, string(must(os.ReadFile(path)))); diff != "" {
					t.Errorf("%s, %q: %s", h.Name, before, diff)
				}
			}
		}
	}
}

func TestRemovingAHookKeepsWhatCameLater(t *testing.T) {
	const ours = `{"command": "/bin/regent hook claude -p p --grant me || exit 2"}`
	for before, want := range map[string]string{
		`{"hooks": {"E": [{"hooks": [@, {"command": "lint"}]}]}, "a": 1}`:                 `{"hooks": {"E": [{"hooks": [{"command": "lint"}]}]}, "a": 1}`,
		"{\n  \"hooks\": {\"E\": [{\"hooks\": [@]}]},\n  \"a\": 1\n}":                     "{\n  \"a\": 1\n}",
		`{"hooks": {"E": [1, @, 2], "F/~": [@]}}`:                                         `{"hooks": {"E": [1, 2]}}`,
		"{\"hooks\": {\"E\": [ // why\n  @]}}":                                            "{\"hooks\": {\"E\": [ // why\n]}}",
		`{"hooks": {"E": [{"command": "lint && regent hook claude -p p || exit 2"}, @]}}`: `{"hooks": {"E": [{"command": "lint && regent hook claude -p p || exit 2"}]}}`,
	} {
		got, err := Hosts[0].removeHooks([]byte(strings.ReplaceAll(before, "@", ours)))
		if err != nil || string(got) != want {
			t.Errorf("%s: got %v and %s", before, err, got)
		}
	}
}

var serverSamples = map[string]string{
	"pretty.json": `// Mine.
{
  "mcpServers": {
    "lines": {
      "command": "npx", // why
      "args": [
        // first
        "-y", "a\u00e9 \/ --",
      ],
      "env": {"N": 1}
    },
    "bare": {
      "command": "C:\\bin\\server.exe"
    },
    "empty": {"args": [], "command": "a"},
    "empty after": {"command": "a", "args": []},
    "a/b~\"": {"command": "a", "cwd": "/srv"},
    "--": {"command": "a", "args": ["--", "b"]},
    "remote": {
      "type": "http",
      "url": "https://mcp.example.com/mcp",
      "headers": {"Authorization": "Bearer ${TOKEN:-t}"}
    },
    "last": {"url": "https://mcp.example.com/mcp"}
  },
  "n": 1.0e2
}
`,
	"compact.json": `{"servers":{"a":{"type":"stdio","command":"a","args":["b"]},"b":{"command":"b"}}}`,
	"config.toml": `model = "m" # why
mcp_servers.dotted.command = 'C:\a'

[mcp_servers.lines]
command = "npx" # why
args = [
  "-y", # yes
  '''a''',
]
[mcp_servers.lines.env]
A = "b"

[mcp_servers."a.b"]
  command = "a"   # bare
  startup_timeout_sec = 1.5

[mcp_servers.empty]
args = [ ]
command = "a"

[[other]]
at = 2026-01-05
[mcp_servers.end]
command = "a"
`,
	"inline.toml": "[mcp_servers]\na = {command = \"a\"}\nb = { command = \"b\", args = [\"c\"], env = {A = \"b\"} }\nc = {command = \"c\", cwd = \"/\"}\n",
}

func TestProxiesGoInAndComeOut(t *testing.T) {
	for name, sample := range serverSamples {
		for _, before := range asSaved(sample) {
			list := ServerList{client: client{name: "c"}, Path: save(t, name, before), Home: `/home/o'"b`}
			originals := must(list.Servers())
			for _, s := range originals {
				if s.Obstacle != "" {
					t.Fatalf("%s, %s: %s", name, s.Name, s.Obstacle)
				}
				apply(t, must(s.PlanProxy("/bin/regent")), "")
			}
			for i, s := range must(list.Servers()) {
				old := originals[i]
				want := append(must(old.ProxyCommand("/bin/regent")), old.Command+old.url)
				if got := append([]string{s.Command}, s.Args...); !slices.Equal(got, append(want, old.Args...)) || !s.FromInit() || s.url != "" {
					t.Errorf("%s: got %q, want %q", name, got, want)
				}
				if header := old.Headers["Authorization"]; header != "" && (s.Env["Authorization"] != header || s.Type != "stdio") {
					t.Errorf("%s: the header did not become a variable: %+v", name, s.entry)
				}
			}
			apply(t, must(list.PlanRemoval(func(*Server) bool { return true }, "")), "")
			if diff := cmp.Diff(before, string(must(os.ReadFile(list.Path)))); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func TestProxiesComeOutOfAFileThatWasSavedAgain(t *testing.T) {
	const before = `{"mcpServers": {"a": {
  "args": [
    "proxy", "--wait", "1m", "-p", "/h/.regent/mcp/c/a.json", "--", "server"
  ],
  "command": "/bin/regent"
}, "mine": {"command": "regent", "args": ["proxy", "-p", "/p.json", "--", "b"]}}}`
	got, err := ServerList{}.removeProxies(func(*Server) bool { return true })([]byte(before))
	want := `{"mcpServers": {"a": {
  "command": "server"
}, "mine": {"command": "regent", "args": ["proxy", "-p", "/p.json", "--", "b"]}}}`
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestServersThatAreLeftAlone(t *testing.T) {
	for entry, want := range map[string]string{
		`{"command": "a", "disabled": true}`:     "turned off",
		`{"command": "a", "args": "b"}`:          "wrong type",
		`{"command": "a", "args": null}`:         "wrong type",
		`"a"`:                                    "wrong type",
		`{}`:                                     "a command or a URL",
		`{"type": "sse", "url": "https://a/"}`:   "Streamable HTTP",
		`{"url": "https://a/", "oauth": {}}`:     `"oauth"`,
		`{"url": "https://a/mcp?key=something"}`: "secret",
	} {
		_, servers, err := ServerList{}.parse([]byte(`{"mcpServers": {"a": ` + entry + `}}`))
		if err != nil || !strings.Contains(servers[0].Obstacle, want) {
			t.Errorf("%s: got %v and %+v", entry, err, servers)
		}
	}
}

func TestUnclearListsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", `{"mcpServers": {"a": {}, "a": {}}}`, "duplicate"},
		{"a.json", `[]`, "not an object"},
		{"a.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"a.toml", "a = 1\nb = \n", "not valid TOML: line 2"},
	} {
		if _, _, err := (ServerList{Path: c[0]}).parse([]byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %s", c[1], err, c[2])
		}
	}
}
