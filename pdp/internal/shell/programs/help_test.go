//go:build unix

package programs

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// helpful has programs that print their help and do nothing else when asked to. A
// version that lacks the option rejects it.
var helpful = map[string]string{
	"--help": `base64 chgrp chmod chown chroot chrt cp cut date df diff du env file flock grep gzip head install ionice iconv jq ln ls make
		mkdir mktemp mv nice nsenter patch prlimit rg rm rmdir rsync sed setsid shred shuf sort split stat stdbuf tail tar taskset tee
		timeout touch truncate uniq unshare watch wc wget xargs`,
	"--help all": "curl",
	"-h": `git+add git+am git+apply git+archive git+branch git+checkout git+cherry-pick git+clean git+clone git+commit git+fetch
		git+gc git+grep git+merge git+mv git+pull git+push git+rebase git+reset git+restore git+rm git+status git+switch git+tag`,
}

// helpLine matches the options at the start of a line of help, and what follows the last.
var helpLine = regexp.MustCompile(`(?m)^ {0,8}(?:-\w(?: \S+)?, )?--(?:\[no-\])?([a-z][\w-]*)(\[=| \[|=| <| \(| [A-Z]{2,}\b|,| [^ ]|  |$)`)

// helpArities returns how a help text shows each long option, where it is plain.
func helpArities(help string) map[string][]arity {
	found := map[string][]arity{}
	for _, match := range helpLine.FindAllStringSubmatch(help, -1) {
		switch name, after := "--"+match[1], match[2]; {
		case after == "=" || after == " <" || after == " (" || len(after) > 2 && after[0] == ' ':
			found[name] = append(found[name], oneValue)
		case after == "[=" || after == "  " || after == "":
			found[name] = append(found[name], noValue)
		}
	}
	return found
}

// contradictions returns the options that both list, where only one of them has
// the option take the next word. One that the entry lacks is read both ways, so
// a version with more options contradicts nothing.
func contradictions(e *entry, help string) (compared int, wrong []string) {
	for name, shown := range helpArities(help) {
		spec, isListed := e.specs[name]
		if !isListed || len(shown) > 1 {
			continue
		}
		if compared++; (spec.arity >= oneValue) != (shown[0] == oneValue) {
			wrong = append(wrong, name)
		}
	}
	return compared, wrong
}

func TestHelpAgrees(t *testing.T) {
	for option, names := range helpful {
		for name := range strings.FieldsSeq(names) {
			t.Run(name, func(t *testing.T) {
				words := strings.Split(name, "+")
				if _, err := exec.LookPath(words[0]); err != nil {
					t.Skip("not installed")
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				cmd := exec.CommandContext(ctx, words[0], append(words[1:], strings.Fields(option)...)...)
				cmd.Dir = t.TempDir()
				cmd.Env = []string{"LC_ALL=C", "HOME=" + cmd.Dir}
				help, _ := cmd.CombinedOutput() // Some exit with a failure after their help.
				e := lookup(words[0])
				if len(words) > 1 {
					e = e.subcommand(words[1])
				}
				// GNU xargs shows this beside -L, but it is the long form of -l.
				compared, wrong := contradictions(e, strings.Replace(string(help), "--max-lines=MAX-LINES", "", 1))
				if t.Logf("compared %d options", compared); wrong != nil {
					t.Errorf("the catalogue and the help disagree on whether these take a value: %s", wrong)
				}
			})
		}
	}
}

func TestContradictionsAreFound(t *testing.T) {
	e := &entry{specs: bySpelling("-a|--all= --bare -c|--color=? --depth= --exec")}
	compared, wrong := contradictions(e, `
  -a, --all           takes none
      --bare          takes none
  -c, --color[=WHEN]  may have one attached
      --depth <n>     takes one
      --exec=COMMAND  takes one
      --new=VALUE     is not listed
`)
	if got := strings.Join(wrong, " "); compared != 5 || got != "--all --exec" && got != "--exec --all" {
		t.Errorf("compared %d, and found %q", compared, got)
	}
}
