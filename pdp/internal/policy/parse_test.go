package policy

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
)

var ignorePlaces = cmp.Options{cmpopts.IgnoreTypes(source.Position{}), cmpopts.IgnoreUnexported(Document{})}

func at(pointer string) Origin { return Origin{Pointer: pointer} }

func argument(keys ...string) Path {
	path := Path{Root: "args"}
	for _, key := range keys {
		if key == "*" {
			path.Steps = append(path.Steps, Step{Kind: EveryStep})
		} else {
			path.Steps = append(path.Steps, Step{Key: key})
		}
	}
	return path
}

func everyField() *Document {
	const read = "/tools/files~1~0read"
	team := Path{Root: "claims", Steps: []Step{{Key: "team"}}}
	held := Located[Action]{at("/all_tools/shell/unresolved"), RequireApproval}
	return &Document{
		HasTerminals: true,
		Default:      Located[Action]{at("/default"), RequireApproval},
		Hide:         []Located[string]{{at("/hide/0"), "debug_*"}},
		HideDenied:   true,
		History:      History{ScopeGrant, day},
		DenyMethods:  []Located[string]{{at("/deny_methods/0"), "resources/*"}},
		Rego:         []Located[string]{{at("/rego"), "rules"}},
		AllTools: &Entry{Origin: at("/all_tools"), LogValues: []Path{argument("path")}, Shell: []*Shell{{
			Origin: at("/all_tools/shell"), Form: toolspec.Script, Enter: true, Replies: []string{"q"},
			Presets:    []Located[string]{{at("/all_tools/shell/presets/0"), "recommended"}},
			Unresolved: map[string]Located[Action]{"syntax": held, "dynamic": held, "partial": held, "editing": held},
		}}},
		Tools: []*Entry{{
			Origin: at(read), Name: "files/~read",
			Require: []Predicate{{Origin: at(read + "/require/0"), OnDeny: "Stay in /work.", Conditions: []Condition{
				{
					at(read + "/require/0/conditions/0"),
					Path{Root: "args", Steps: []Step{{Key: "a.b"}, {Kind: IndexStep}, {Key: "paths"}, {Kind: EveryStep}}},
					Under, "", []any{"/work/src", "/"}, nil,
				},
				{at(read + "/require/0/conditions/1"), argument("url"), HostIn, "", []any{"example.com", "*.example.org", "[::1]", "10.0.0.1"}, nil},
			}}},
			DenyIf: []Predicate{{Origin: at(read + "/deny_if/0"), Conditions: []Condition{{
				at(read + "/deny_if/0/conditions/0"), argument("id"), Eq, "",
				map[string]any{"n": []any{json.Number("9007199254740993"), json.Number("1.50"), nil}}, nil,
			}}}},
			RequireApprovalIf: []Predicate{{Origin: at(read + "/require_approval_if/0"), Conditions: []Condition{
				{at(read + "/require_approval_if/0/conditions/0"), team, NotIn, "", []any{"core"}, nil},
			}}},
		}, {
			Origin: at("/tools/pay"), Name: "pay", Action: Located[Action]{at("/tools/pay/action"), Allow}, Reason: "Slow down.",
			Limits: []Limit{{
				Origin: at("/tools/pay/rate_limit"), Counter: "/tools/pay/rate_limit", Window: 15 * time.Minute,
				Max: 100 * amount.One, Scope: ScopeSession, Increment: amount.One, OnDeny: "Slow down.",
			}, {
				Origin: at("/tools/pay/limits/0"), Counter: "usd", Window: day, Sliding: true, Max: 2_500_500_000,
				Scope: ScopePolicy, Per: []Path{team}, Increment: amount.One, IncrementFrom: new(argument("amount")), OnDeny: "Over budget.",
			}, {
				Origin: at("/tools/pay/limits/1"), Counter: "calls", Window: time.Minute, Max: 10 * amount.One, Scope: ScopeGrant, Increment: 2 * amount.One,
			}},
		}, {
			Origin: at("/tools/drop_*"), Name: "drop_*", Action: Located[Action]{at("/tools/drop_*/action"), Deny}, Reason: "Never.",
		}, {
			Origin: at("/tools/run"), Name: "run",
			Shell: []*Shell{{
				Origin: at("/tools/run/shell/0"), Paths: []Path{argument("steps", "*", "input")}, Form: toolspec.Terminal,
				Enter: true, EnterFrom: []Path{argument("steps", "*", "enter")}, Cwd: new(argument("cwd")), Optional: true,
				Deny:            []Pattern{{at("/tools/run/shell/0/deny/0"), "curl", ""}, {at("/tools/run/shell/0/deny/1"), "wget", "No downloads."}},
				RequireApproval: []Pattern{{at("/tools/run/shell/0/require_approval/0"), "git push", ""}},
				HasAllow:        true,
				Default:         Located[Action]{at("/tools/run/shell/0/default"), Deny},
				Unresolved:      map[string]Located[Action]{"syntax": {at("/tools/run/shell/0/unresolved/syntax"), Allow}},
				AllowWrites:     []Located[string]{{at("/tools/run/shell/0/allow_writes/0"), "out/**"}},
				Replies:         []string{"y"},
			}, {
				Origin: at("/tools/run/shell/1"), Paths: []Path{argument("script")}, Form: toolspec.Script, Enter: true,
			}},
		}},
		Tests: []Test{{
			Origin: at("/tests/0"), Name: "Pays.", Steps: []TestStep{{
				At: time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC), Repeat: 6, Expect: pdp.RateLimited,
				Call: pdp.Call{
					Tool: "pay", Arguments: json.RawMessage(`{"amount":1.50,"to":"a\"\n"}`),
					Caller: pdp.Caller{Grant: "ci", Session: "s", Server: "bank", Claims: json.RawMessage(`{"team":"core"}`)},
				},
			}},
		}, {
			Origin: at("/tests/1"), Steps: []TestStep{{Call: pdp.Call{Tool: "other"}, Repeat: 1, Expect: pdp.ApprovalRequired}},
		}},
	}
}

func TestEveryField(t *testing.T) {
	got := mustParse(t, string(samples(t, "testdata/clean/every-field.json")[0].data))
	if diff := cmp.Diff(everyField(), got, ignorePlaces); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got, want := got.Tools[0].DenyIf[0].Position.String(), "policy.json:21:19"; got != want {
		t.Errorf("the deny_if stands at %s, want %s", got, want)
	}
}

func inUTF16(order binary.AppendByteOrder, mark string) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(mark + text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}

func replacing(expression, replacement string) func(string) string {
	compiled := regexp.MustCompile(expression)
	return func(text string) string { return compiled.ReplaceAllString(text, replacement) }
}

var keywordValue = regexp.MustCompile(`"(default|action|op|scope|window|form|unresolved|syntax|expect|rate_limit|presets)": \[?\s*"[^"]*"`)

var savedForms = map[string]func(string) string{
	"byte-order mark":  func(text string) string { return "\uFEFF" + text },
	"UTF-16LE":         inUTF16(binary.LittleEndian, "\uFEFF"),
	"UTF-16BE":         inUTF16(binary.BigEndian, "\uFEFF"),
	"CRLF":             replacing(`\n`, "\r\n"),
	"comments with CR": replacing(`\n`, " // it's \"fine\"\r"),
	"block comments":   replacing(`(?m)^`, "/* a\n * b */"),
	"one line":         replacing(`\n\s*`, ""),
	"no-break spaces":  replacing(`(?m)^ `, "\u00a0"),
	"trailing commas":  replacing(`([^\s{\[,])(\n\s*[}\]])`, "$1,$2"),
	"numeric version":  replacing(`"version": "1"`, `"version": 1`),
	"quoted numbers":   replacing(`"(max|window|increment|repeat)": ([\d.]+)`, `"$1": "$2"`),
	"upper case": func(text string) string {
		return keywordValue.ReplaceAllStringFunc(text, func(member string) string {
			key, value, _ := strings.Cut(member, ":")
			return key + ":" + strings.ToUpper(value)
		})
	},
}

func TestSavedFormsGiveTheSamePolicy(t *testing.T) {
	all := samples(t, "testdata/clean/*.json", casePolicies)
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			changed := false
			for _, s := range all {
				clean := string(s.data)
				saved := save(clean)
				changed = changed || saved != clean
				if diff := cmp.Diff(mustParse(t, clean), mustParse(t, saved), ignorePlaces); diff != "" {
					t.Errorf("%s (-clean +saved):\n%s", s.path, diff)
				}
			}
			if !changed {
				t.Error("the form changes no sample")
			}
		})
	}
}

func TestRates(t *testing.T) {
	for rate, want := range map[string]time.Duration{
		`"10/second"`: time.Second, `"10/minute"`: time.Minute, `" 10 / Min "`: time.Minute, `"10/h"`: time.Hour,
		`"10/day"`: day, `"10/15m"`: 15 * time.Minute, `"10/1h30m"`: 90 * time.Minute, `"1e1/1.5 hours"`: 90 * time.Minute,
		`"10/60"`: time.Minute, `"10/3653d"`: maxWindow, `{"max": 10.0, "window": 6e1}`: time.Minute, `{"max": "10", "window": "1d"}`: day,
	} {
		limit := mustParse(t, `{"version": "1", "default": "deny", "tools": {"a": {"rate_limit": `+rate+`}}}`).Tools[0].Limits[0]
		if limit.Window != want || limit.Max != 10*amount.One {
			t.Errorf("%s is %s in %s, want 10 in %s", rate, limit.Max, limit.Window, want)
		}
	}
}

func TestFileSizeIsBounded(t *testing.T) {
	doc, problems := Parse("policy.json", bytes.Repeat([]byte(" "), MaxFileBytes+1))
	if want := "policy.json: the file is larger than the limit of 16 MiB"; doc != nil || problems.Error() != want {
		t.Errorf("got %v, want %s", problems, want)
	}
}

func TestToolNamesAreBounded(t *testing.T) {
	policy := func(length int) string {
		return `{"version": "1", "default": "deny", "tools": {"` + strings.Repeat("a", length) + `": {}}}`
	}
	mustParse(t, policy(maxNameBytes))
	if _, problems := Parse("p", []byte(policy(maxNameBytes+1))); problems.Error() != "p:1:47: a tool's name must be at most 512 bytes long" {
		t.Errorf("got %v", problems)
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples(f, "testdata/*/*.json") {
		f.Add(s.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, problems := Parse("policy.json", data)
		if (doc == nil) != problems.HasErrors() {
			t.Fatalf("loaded: %v, with:\n%v", doc != nil, problems)
		}
		for _, problem := range problems {
			if len(problem.Message) > 4000 || strings.ContainsAny(problem.Message, "\n\r\x1b") {
				t.Errorf("the message is not one short line: %q", problem.Message)
			}
		}
		if doc == nil {
			return
		}
		for _, entry := range doc.Tools {
			for _, limit := range entry.Limits {
				if limit.Window < time.Second || limit.Window%time.Second != 0 || limit.Max < 0 || limit.Max > amount.Max || limit.Counter == "" || limit.Scope == "" {
					t.Errorf("a limit loaded as %+v", limit)
				}
			}
		}
	})
}

// manyTools returns a policy on one line with 10,000 tools, whose number is the
// first argument of the format.
func manyTools(format string) []byte {
	var b bytes.Buffer
	b.WriteString(`{"version": "1", "default": "deny", "tools": {`)
	for i := range 10_000 {
		fmt.Fprintf(&b, format+",", i)
	}
	b.WriteString("}}")
	return b.Bytes()
}

func BenchmarkParse(b *testing.B) {
	const rules = `{"deny_if": [{"conditions": [{"path": "args.env", "op": "eq", "value": "prod"}, {"path": "args.n", "op": "gt", "value": 5}]}],` +
		`"limits": [{"counter": "c%[1]d", "window": "minute", "max": 10}]}`
	for name, format := range map[string]string{
		"rules":  `"tool_%[1]d": ` + rules,
		"globs":  `"mcp__*_%[1]d_*": ` + rules,
		"shell":  `"tool_%d": {"shell": {"path": "args.command", "deny": ["rm -r -f", "git push --force"], "allow": ["ls *"]}}`,
		"errors": `"tool_%d": {"deny_iff": [{"conditions": [{"path": "n", "op": "gtt", "value": "é"}]}]}`,
	} {
		data := manyTools(format)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if doc, problems := Parse("policy.json", data); (doc == nil) != (name == "errors") {
					b.Fatal(problems[0])
				}
			}
		})
	}
}
