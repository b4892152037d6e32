//go:build unix

package bash

import (
	"flag"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/bashtest"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var (
	scripts = flag.Int("scripts", 300, "how many scripts the tests against bash generate")
	seed    = flag.Uint64("seed", 1, "the seed of the tests against bash")
)

// tally shows that a comparison is not vacuous.
type tally struct{ resolved, runs, exact, faults int }

// TestBashAgrees runs generated scripts in bash. Unless a script is unresolved,
// every program that ran must have been reported, with its arguments and directory.
func TestBashAgrees(t *testing.T) {
	n := compareWithBash(t, *scripts, bashtest.Generator.Script)
	if *scripts >= 100 && (n.resolved < *scripts*2/3 || n.runs < n.resolved || n.exact < n.runs/2) {
		t.Errorf("too little was resolved, run or known exactly: %+v", n)
	}
}

// TestBashAgreesOnSoup looks for text that the parser reads unlike bash.
func TestBashAgreesOnSoup(t *testing.T) {
	n := compareWithBash(t, 4**scripts, bashtest.Generator.Soup)
	if *scripts >= 100 && (n.resolved < *scripts/2 || n.exact < n.resolved/2) {
		t.Errorf("too little was resolved or known exactly: %+v", n)
	}
}

func compareWithBash(t *testing.T, count int, generate func(bashtest.Generator) string) (n tally) {
	box := bashtest.NewSandbox(t)
	for i := 0; i < count && n.faults < 25; i++ {
		script := generate(bashtest.NewGenerator(*seed, uint64(i)))
		found := analyse(script)
		if len(found.Unresolved) > 0 {
			continue
		}
		runs, err := box.Run(t.Context(), script)
		if err != nil {
			t.Errorf("script %d: %v\n%s", i, err, script)
		}
		n.resolved++
		for _, run := range runs {
			n.runs++
			if slices.ContainsFunc(found.Commands, func(c Command) bool { return isExactly(c, run) && covers(box, c, run) }) {
				n.exact++
			} else if !slices.ContainsFunc(found.Commands, func(c Command) bool { return covers(box, c, run) }) {
				n.faults++
				t.Errorf("script %d:\n%s\nran %s %q in %s, but the analyser found\n%s",
					i, script, run.Program, run.Args, strings.TrimPrefix(run.Dir, path.Dir(box.Dir)), showCommands(found))
				break
			}
		}
	}
	t.Logf("%d scripts: %+v", count, n)
	return n
}

func isExactly(c Command, run bashtest.Run) bool {
	return slices.EqualFunc(c.Args, run.Args, word.Word.Is)
}

// covers reports whether c could be run.
func covers(box *bashtest.Sandbox, c Command, run bashtest.Run) bool {
	if name, _ := programName(c.Program); name != run.Program || c.Role == Function {
		return false
	}
	// Each argument ends in a NUL.
	var pattern, args strings.Builder
	for _, arg := range c.Args {
		pattern.WriteString(argumentPattern(box, arg))
	}
	for _, arg := range run.Args {
		args.WriteString(strings.ToValidUTF8(arg, "?") + "\x00")
	}
	return regexp.MustCompile("(?s)^"+pattern.String()+"$").MatchString(args.String()) &&
		slices.ContainsFunc(c.Dirs, func(dir Dir) bool { return mayBeDir(box, dir, run.Dir) })
}

func argumentPattern(box *bashtest.Sandbox, arg word.Word) string {
	if arg.Splits {
		return ".*"
	}
	pattern := ""
	for _, part := range arg.Parts {
		switch {
		case part.Kind == word.Literal:
			pattern += regexp.QuoteMeta(strings.ToValidUTF8(part.Text, "?"))
		case part.Kind == word.Home && part.Text == "":
			pattern += regexp.QuoteMeta(box.Home)
		case part.Kind == word.Here || part.Kind == word.NonEmpty:
			pattern += `[^\x00]+`
		default:
			pattern += `[^\x00]*`
		}
	}
	if arg.Has(word.Glob) || arg.Has(word.Below) {
		return fmt.Sprintf(`(%s\x00)*`, pattern)
	}
	return pattern + `\x00`
}

func mayBeDir(box *bashtest.Sandbox, dir Dir, actual string) bool {
	at := box.Dir
	for _, step := range dir {
		if len(step.Parts) > 0 && step.Parts[0] == (word.Part{Kind: word.Home}) {
			step = word.Concat(word.Of(box.Home), word.Word{Parts: step.Parts[1:]})
		}
		text, known := step.Value()
		if !known {
			return true
		}
		if path.IsAbs(text) {
			at = "/"
		}
		at = path.Join(at, text)
	}
	return at == actual
}
