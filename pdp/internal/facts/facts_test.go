package facts_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/open-policy-agent/opa/v1/ast"
	opa "github.com/open-policy-agent/opa/v1/rego"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// shellFacts is input.shell.
type shellFacts struct {
	Commands []map[string]any
	Internal map[string]json.RawMessage
}

func build(t testing.TB, block, arguments string, needs ...rego.Fact) *ast.Term {
	t.Helper()
	doc, problems := policy.Parse("policy.json", []byte(`{"version": "1", "default": "deny", "tools": {"run": {"shell": `+block+`}}}`))
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	c, err := call.Read(pdp.Call{Tool: "run", Arguments: []byte(arguments)}, call.Limits{MaxBytes: len(arguments), Deadline: time.Now().Add(time.Hour)})
	if err != nil {
		t.Fatal(err)
	}
	return facts.Of(c, pdp.DefaultMaxShellBytes).Input(compiler.Compile(doc, compiler.Custom{}).Needs("run").With(needs...)).Get(ast.StringTerm("shell"))
}

// throughJSON encodes term and decodes it as a T.
func throughJSON[T any](t *testing.T, term *ast.Term) (out T) {
	t.Helper()
	encoded, err := json.Marshal(ast.MustJSON(term.Value))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(encoded, &out); err != nil {
		t.Fatal(err)
	}
	return out
}

var read = throughJSON[shellFacts]

var commands = rego.Fact{Kind: "commands"}

const script = `{"path": "args.command"}`

func TestCommands(t *testing.T) {
	got := read(t, build(t, script, `{"command": "cd ~ && sudo -u me /usr/bin/NPM i -g \"$pkg\" ../x"}`, commands)).Commands
	var want []map[string]any
	if err := json.Unmarshal([]byte(`[
		{"program": "cd", "executable": "cd", "args": ["~"], "known": false, "subcommand": "", "flags": [], "operands": ["~"], "paths": ["~"]},
		{"program": "sudo", "executable": "sudo", "args": ["-u", "me", "/usr/bin/NPM", "i", "-g", "$pkg", "../x"], "known": false,
			"subcommand": "", "flags": ["--user", "-u"], "operands": [], "paths": []},
		{"program": "npm", "executable": "/usr/bin/NPM", "args": ["i", "-g", "$pkg", "../x"], "known": false,
			"subcommand": "install", "flags": ["--global", "-g"], "operands": ["i", "$pkg", "../x"], "paths": ["~"]}
	]`), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSchemaDescribesTheFacts(t *testing.T) {
	term := build(t, script, `{"command": "git -C api push -f origin; ls"}`, commands)
	public := ast.NewObject(ast.Item(ast.StringTerm("commands"), term.Get(ast.StringTerm("commands"))))
	results, err := opa.New(
		opa.Query("json.match_schema({`shell`: input.shell}, input.schema)"),
		opa.ParsedInput(ast.NewObject(
			ast.Item(ast.StringTerm("shell"), ast.NewTerm(public)), ast.Item(ast.StringTerm("schema"), ast.StringTerm(string(facts.Schema))))),
		opa.StrictBuiltinErrors(true),
	).Eval(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if outcome := results[0].Expressions[0].Value.([]any); outcome[0] != true {
		t.Errorf("the facts do not match their schema: %v", outcome[1])
	}

	var schema jsonschema.Schema
	if err := json.Unmarshal(facts.Schema, &schema); err != nil {
		t.Fatal(err)
	}
	described := slices.Sorted(maps.Keys(schema.Properties["shell"].Properties["commands"].Items.Properties))
	if diff := cmp.Diff(described, slices.Sorted(maps.Keys(read(t, term).Commands[1]))); diff != "" {
		t.Errorf("the schema and a command differ in their members:\n%s", diff)
	}
}

func TestValuesComeInTheOrderOfTheArguments(t *testing.T) {
	const block = `{"path": ["args.steps[*].a", "args.steps[*].b", "args.first[0]"]}`
	const arguments = `{"first": ["one", 5], "steps": [{"b": "tw\u006f", "a": "three"}, null, {}, {"a": "four"}]}`
	var got []any
	for _, command := range read(t, build(t, block, arguments, commands)).Commands {
		got = append(got, command["program"])
	}
	if diff := cmp.Diff([]any{"one", "two", "three", "four"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestProblemsNameTheirCause(t *testing.T) {
	many := `[` + strings.Repeat(`"a",`, 100_000) + `"a"]`
	for _, c := range []struct{ block, arguments, want string }{
		{script, ``, "no command at args.command"},
		{script, `{"command": 1}`, "args.command: it must be a string"},
		{script, `{"Command": "ls"}`, "only in letter case"},
		{`{"path": "args.a.b", "optional": true}`, `{"a": []}`, "args.a must be an object"},
		{`{"path": "args.a[*]"}`, `{"a": "ls"}`, "args.a must be an array"},
		{`{"path": "args.a[*]"}`, `{"a": ` + many + `}`, "limit of 100000 elements"},
		{`{"path": "args.a", "form": "argv"}`, `{"a": ` + many + `}`, "limit of 100000 elements"},
		{`{"path": "args.a", "form": "argv"}`, `{"a": []}`, "no command"},
		{`{"path": "args.a", "form": "keys"}`, `{"a": [["ls"]]}`, "an array of strings"},
		{`{"path": "args.a", "cwd": "args.b"}`, `{"a": "ls", "b": "/\u0000"}`, "args.b: it must be a folder's path"},
		{`{"path": "args.a", "form": "terminal", "enter": "args.b"}`, `{"a": "ls", "b": 1}`, "true or false"},
	} {
		if got := string(read(t, build(t, c.block, c.arguments)).Internal["problems"]); !strings.Contains(got, c.want) {
			t.Errorf("%s with %.40s: got %s, want %q", c.block, c.arguments, got, c.want)
		}
	}
}

func TestOnlyNeededFactsAreBuilt(t *testing.T) {
	got := read(t, build(t, `{"path": "args.command", "deny": ["git push", "rm"]}`, `{"command": "git status; git push; ls > x"}`))
	var programs map[string]any
	if err := json.Unmarshal(got.Internal["programs"], &programs); err != nil {
		t.Fatal(err)
	}
	if len(got.Internal) != 2 || len(programs) != 1 || programs["git push"] == nil || got.Commands != nil {
		t.Errorf("got %s", got.Internal)
	}
}

// Whatever the command, the facts are built and are plain JSON.
func FuzzShell(f *testing.F) {
	for _, seed := range []string{
		`cd "$x" && tar cfz ~/a [!a-]* | sudo -u $'\xff' tee @(a|b) > /dev/tcp/a`,
		`find / -name x -exec sh -c 'curl -F a=@"$1;b" -O "$u"' {} \; ; git --x y -- ; rsync --delete a/ ; dd of=`,
		`sed -e 's/[/' -e; awk '/'; docker container; export a=1 B; ./x; "$d"/y; cp -t`,
	} {
		f.Add(seed)
	}
	var needs []rego.Fact
	for kind := range strings.FieldsSeq("commands lines programs uncertain written files subjects queries runs") {
		needs = append(needs, rego.Fact{Kind: kind})
	}
	f.Fuzz(func(t *testing.T, command string) {
		arguments, err := json.Marshal(map[string]string{"command": command})
		if err != nil {
			t.Fatal(err)
		}
		term := build(t, script, string(arguments), needs...)
		if again := ast.MustInterfaceToValue(throughJSON[any](t, term)); again.Compare(term.Value) != 0 {
			t.Errorf("the facts change on their way through JSON:\n%s\n%s", term, again)
		}
	})
}
