package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// withShell returns an engine whose tool "run" has the given shell rules.
func withShell(t testing.TB, rules string) *engine.Engine {
	t.Helper()
	e, _ := start(t, withTools(t, `"run": {"shell": {"path": "args.command", `+rules+`}}`), engine.Options{})
	return e
}

func shellCall(command string) pdp.Call {
	arguments, _ := json.Marshal(map[string]string{"command": command}) // Strings always encode.
	return callOf("run", string(arguments))
}

// numbered joins n copies of format, each with its own number.
func numbered(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

// BenchmarkShell decides three-command lines that are allowed. No line repeats.
func BenchmarkShell(b *testing.B) {
	for _, c := range []struct{ name, rules, line string }{
		{"recommended", `"presets": ["recommended"]`, "cd web && rm -rf dist%d && npm run build"},
		{"recommended-pipe", `"presets": ["recommended"]`, "cat server%d.log | grep -i error | head -n 5"},
		{"recommended-git", `"presets": ["recommended"]`, "git add -A && git commit -m 'Fix %d' && git push origin topic"},
		{"careful", `"presets": ["recommended", "careful"]`, "cd web && rm -rf dist%d && npm run build"},
		{"careful-pipe", `"presets": ["recommended", "careful"]`, "cat server%d.log | grep -i error | head -n 5"},
		{"deny-list", `"deny": ["rm -r -f", "git push --force", "curl"]`, "cd web && rm -r dist%d && git push"},
		{"allow-list", `"allow": ["cd *", "go test *", "tail *"]`, "cd api && go test ./p%d | tail -n 5"},
		{"200-patterns", `"deny": [` + numbered(200, `"tool%d run --force"`, ",") + `]`, "tool1 run %d; tool2 list; ls"},
	} {
		b.Run(c.name, func(b *testing.B) {
			benchmarkAllowed(b, withShell(b, c.rules), numberedCall("run", string(shellCall(c.line).Arguments)))
		})
	}
}

// BenchmarkShellGrowth shows the time growing in step with the commands.
func BenchmarkShellGrowth(b *testing.B) {
	for _, c := range []struct{ name, rules, command string }{
		{"recommended", `"presets": ["recommended"]`, "cp src/%[1]d.txt /tmp/out/%[1]d.txt"},
		{"globs", `"presets": ["recommended"]`, "cp out/%[1]d/*.txt out/1%[1]d"},
		{"200-patterns", `"deny": [` + numbered(200, `"git verb%d --force"`, ",") + `]`, "git verb7 %d"},
		{"allow-list", `"allow": [` + numbered(200, `"tool%d run *"`, ",") + `]`, "tool7 run %d"},
	} {
		for _, commands := range []int{20, 200, 2000} {
			b.Run(fmt.Sprintf("%s/commands=%d", c.name, commands), func(b *testing.B) {
				benchmarkAllowed(b, withShell(b, c.rules), numberedCall("run", string(shellCall(numbered(commands, c.command, "\n")+"%d").Arguments)))
			})
		}
	}
}

func TestManyCopiesAreAllowed(t *testing.T) {
	expect(t, withShell(t, `"presets": ["recommended"]`), shellCall(numbered(1000, "cp src/%[1]d.txt /tmp/out/%[1]d.txt", "\n")), pdp.Allow)
	expect(t, withShell(t, `"presets": ["recommended"]`), shellCall(numbered(500, "cp src/%[1]d/* out/%[1]d; cp -r out/%[1]d /tmp/%[1]d", "\n")), pdp.Allow)
}
