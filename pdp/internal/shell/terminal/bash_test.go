//go:build unix

package terminal

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var (
	writes = flag.Int("writes", 600, "how many writes TestBashAgrees generates")
	seed   = flag.Uint64("seed", 1, "the seed of TestBashAgrees")
)

// writesPerShell is how many writes in a row share a shell and its replies.
const writesPerShell = 200

// tally shows that the test is not vacuous.
type tally struct{ typed, keys, refused, programs, afterReply, faults int }

// TestBashAgrees types generated writes that are resolved into a real bash. Every
// program that runs must have been reported, and the line must be empty again.
func TestBashAgrees(t *testing.T) {
	var n tally
	for first := 0; first < *writes && n.faults < 25; first += writesPerShell {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			var replies []string
			if first/writesPerShell%2 == 1 {
				replies = []string{"q", "n"}
			}
			g := generator{rand.New(rand.NewPCG(*seed, uint64(first)))}
			typeWrites(t, g, replies, min(writesPerShell, *writes-first), &n)
		})
	}
	t.Logf("%+v", n)
	if n.typed+n.refused < 2*writesPerShell {
		return // skipped, or too few to tell
	}
	if total := n.typed + n.refused; n.typed < total/4 || n.refused < total/10 || n.keys < n.typed/10 || n.programs < n.typed || n.afterReply == 0 {
		t.Errorf("the writes do not cover enough: %+v", n)
	}
}

func typeWrites(t *testing.T, g generator, replies []string, count int, n *tally) {
	prompt := startBash(t)
	left := "" // replies that are still on the line
	for range count {
		w := g.write(replies)
		a := bash.NewAnalyser(maxBytes)
		if w.asKeys {
			Keys(a, w.values, w.settings)
		} else {
			Texts(a, w.values, w.settings)
		}
		analysis := a.Result()
		if len(analysis.Unresolved) > 0 {
			n.refused++
			continue
		}
		got := prompt.send(w.sent)
		n.typed++
		n.programs += len(got.ran)
		if w.asKeys {
			n.keys++
		}
		if left != "" && len(got.ran) > 0 {
			n.afterReply++
		}
		if fault := disagreement(analysis, got, left, w); fault != "" {
			n.faults++
			t.Fatalf("%s\nafter %q came %q as %q\nreported: %s", fault, left, w.values, w.sent, summary(a))
		}
		left = got.line
	}
}

// disagreement says how what bash did differs from the analysis, if it does.
func disagreement(analysis *bash.Analysis, got outcome, left string, w write) string {
	reply := strings.TrimRight(w.sent, "\r\n")
	if !slices.Contains(w.settings.Replies, reply) {
		reply = ""
	}
	switch {
	case got.open:
		return "bash waits for more"
	case got.line != "" && got.line != left+reply:
		return fmt.Sprintf("%q is left on the line", got.line)
	}
	for _, argv := range got.ran {
		// Replies start the name of a program that does not exist. They may also
		// spoil an assignment, so after one only the programs are compared.
		if left+reply != "" && strings.HasPrefix(argv[0], left+reply) {
			continue
		}
		if !slices.ContainsFunc(analysis.Commands, func(c bash.Command) bool {
			return matches([]word.Word{c.Program}, argv[:1]) && (left != "" || matches(c.Args, argv[1:]))
		}) {
			return fmt.Sprintf("%q ran unreported", argv)
		}
	}
	return ""
}

// matches reports whether words could expand to argv.
func matches(words []word.Word, argv []string) bool {
	var pattern strings.Builder
	for _, w := range words {
		if w.Splits || slices.ContainsFunc(w.Parts, func(p word.Part) bool { return p.Kind == word.Glob }) {
			pattern.WriteString(`(.*\x00)?`)
			continue
		}
		for _, part := range w.Parts {
			if part.Kind == word.Literal {
				pattern.WriteString(regexp.QuoteMeta(part.Text))
			} else {
				pattern.WriteString(`[^\x00]*`)
			}
		}
		pattern.WriteString(`\x00`)
	}
	return regexp.MustCompile(`(?s)^` + pattern.String() + `$`).MatchString(strings.Join(append(slices.Clip(argv), ""), "\x00"))
}

// TestTheSessionSeesFaults shows that what TestBashAgrees looks for can be seen.
func TestTheSessionSeesFaults(t *testing.T) {
	prompt := startBash(t)
	for _, step := range []struct{ keys, want string }{
		{"ra 'a\rb' c\r", `"ra" "a\nb" "c"] ran unreported`},
		{"!!\r", `"ra" "a\nb" "c"] ran unreported`},
		{"missing\n", `"missing"] ran unreported`},
		{"rb", `"rb" is left on the line`},
		{" &&\r", "bash waits for more"},
	} {
		if got := disagreement(&bash.Analysis{}, prompt.send(step.keys), "", write{}); !strings.HasSuffix(got, step.want) {
			t.Errorf("%q: got %q, want %q", step.keys, got, step.want)
		}
	}
}
