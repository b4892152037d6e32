package bash

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func nested(opener, middle, closer string, n int) string {
	return strings.Repeat(opener, n) + middle + strings.Repeat(closer, n)
}

// numbered repeats a format, giving it each number below n and the one after.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

// excessive has scripts past a limit, by their name.
var excessive = map[string]string{
	"length":             strings.Repeat("a", maxBytes+1),
	"commands":           strings.Repeat("a;", MaxCommands+1),
	"many commands":      strings.Repeat("a;", maxBytes/2),
	"pipeline":           strings.Repeat("a|", 100_000) + "a",
	"chain":              strings.Repeat("a&&", 80_000) + "a",
	"open parentheses":   strings.Repeat("( ", 120_000),
	"open arithmetic":    strings.Repeat("(", 200_000),
	"subshells":          nested("( ", "a", " )", MaxDepth+1),
	"substitutions":      nested("a $(", "a", ")", 5000),
	"parameters":         nested("${x:-", "a", "}", 1000),
	"tests":              "[[ " + nested("( ", "a", " )", 1000) + " ]]",
	"wrappers":           strings.Repeat("sudo ", 50_000) + "a",
	"evals":              strings.Repeat("eval ", 50_000) + "a",
	"times":              strings.Repeat("time ", 1000) + "a",
	"braces":             "a " + strings.Repeat("{a,b}", 40),
	"nested braces":      "a " + nested("{a,", "b", "}", 1000),
	"open braces":        "a " + strings.Repeat("{", 200_000),
	"range":              "a {1..9999999999}",
	"many ranges":        "a" + strings.Repeat(" {1..9999}", 20_000),
	"doubling variable":  "x=ab;" + strings.Repeat("x=$x$x;", 60),
	"doubling array":     "x=(a b);" + strings.Repeat(`x=("${x[@]}" "${x[@]}");`, 60),
	"doubling functions": numbered("f%d() { f%[2]d; f%[2]d; };", 40) + "f0",
	"doubling sums":      numbered("x%d='x%[2]d+x%[2]d';", 40) + "((x0))",
	"loops":              nested("for x in a b c d; do ", "y=$x", "; done", 30),
	"assignments":        numbered("x%d=%d;", 15_000),
	"directories":        strings.Repeat("cd a && ", 1000) + "a",
	"syntax errors":      strings.Repeat(")\n", maxBytes/2),
	"open quotes":        strings.Repeat("a $(\"\n", 40_000),
	"endless eval":       `x='eval "$x"'; eval "$x"`,
	"shared input":       "{ " + strings.Repeat("a;", 1900) + "} <<<" + strings.Repeat("b", 200_000),
	"long values":        "x=" + strings.Repeat("a", 50_000) + "; y=${x}b; z=${x}c;" + strings.Repeat("x=$y && x=$z;", 10_000),
	"long directories":   "cd " + strings.Repeat("a", 200_000) + strings.Repeat("; cd a", 1900),
	"block":              "{ " + strings.Repeat("a;", 130_000) + "}",
	"printf":             "printf '" + strings.Repeat("a", 100_000) + "%s'" + strings.Repeat(" b", 50_000) + " | sh",
	"find":               "find" + strings.Repeat(" a", 20_000) + strings.Repeat(` -exec b {} +`, 10_000),
}

func TestLimits(t *testing.T) {
	for name, script := range excessive {
		found := analyse(script)
		if n := len(found.Unresolved); n == 0 || found.Unresolved[n-1].Cause != Limit || !strings.Contains(found.Unresolved[n-1].Reason, "limit") {
			t.Errorf("%s: got %+v", name, found.Unresolved[:min(n, 3)])
		}
		if len(found.Commands) > MaxCommands {
			t.Errorf("%s: got %d commands", name, len(found.Commands))
		}
	}
}

// large makes scripts of about the given size that are within the limits.
var large = map[string]func(size int) string{
	"arguments": func(size int) string { return "a" + strings.Repeat(" src/file.go", size/12-1) },
	"short":     func(size int) string { return "a" + strings.Repeat(" b", size/2-1) },
	"quoted":    func(size int) string { return "a" + strings.Repeat(` "$x/file.go"`, size/13-1) },
	"heredoc": func(size int) string {
		return "cat >f <<E\n" + strings.Repeat("a line with $x in it\n", size/21-1) + "E"
	},
	"code": func(size int) string {
		return "python3 <<'E'\n" + strings.Repeat("print(x[0], 'abcdef')\n", size/22-1) + "E"
	},
	"lines": func(size int) string {
		return strings.Repeat("x=1; a"+strings.Repeat(" --some-flag", 11)+"\n", size/139)
	},
	"pipeline": func(size int) string {
		return strings.Repeat("a $(b)"+strings.Repeat(" --some-flag", 22)+"|", size/272) + "a"
	},
}

func TestWithinLimits(t *testing.T) {
	scripts := map[string]string{
		"commands":  strings.Repeat("a;", MaxCommands),
		"pipeline":  strings.Repeat("a|", MaxCommands-1) + "a",
		"chain":     strings.Repeat("a&&", MaxCommands-1) + "a",
		"depth":     nested("( ", "a", " )", MaxDepth),
		"deep":      nested(`a "$(`, "a", `)"`, MaxDepth) + strings.Repeat(" ", 2000),
		"wrappers":  strings.Repeat("sudo ", MaxDepth) + "a",
		"braces":    "a {1..5000}",
		"variables": numbered("export X%d=%d\n", 1000),
		"cd":        strings.Repeat("cd a; make; cd ../b; make; cd ..\n", 10),
	}
	for name, script := range large {
		scripts["large "+name] = script(maxBytes)
	}
	for name, script := range scripts {
		if found := analyse(script); len(found.Unresolved) > 0 {
			t.Errorf("%s: got %+v", name, found.Unresolved[0])
		}
	}
}

func TestLimitsHoldAcrossSources(t *testing.T) {
	for _, text := range []string{strings.Repeat("a;", MaxCommands*2/3), strings.Repeat("a", maxBytes*2/3)} {
		a := NewAnalyser(maxBytes)
		a.Script(Text{Source: text})
		a.Typed(Text{Source: text})
		if u := a.Result().Unresolved; len(u) != 1 || u[0].Cause != Limit || u[0].Source != 1 {
			t.Errorf("got %+v", u)
		}
	}
}

func BenchmarkThreeCommands(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		analyse("cd web && npm test -- --watch=false 2>&1 | tail -n 40")
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(large)) {
		for size := 4 << 10; size <= maxBytes; size *= 8 {
			script := large[name](size)
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(script)))
				for b.Loop() {
					analyse(script)
				}
			})
		}
	}
}

func BenchmarkPastLimits(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(excessive)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				analyse(excessive[name])
			}
		})
	}
}
