// Refusals measures how many commands of a corpus some presets deny or hold.
//
//	go run ./e2e/refusals [-list] [-careful] REGENT CORPUS...
//
// A corpus has one command on each line, or, if its name ends in .jsonl, one
// object with a "command". Lines that use sudo are left out, as refusing them is
// the point of a preset. The commands are only given to `regent check`; nothing
// runs them.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const policy = `{"version": "1", "default": "deny",
	"tools": {"run": {"shell": {"path": "args.command", %s}}}}`

// The rules to measure. The second are those that init writes for coding agents.
const (
	recommended = `"presets": ["recommended"]`
	careful     = `"presets": ["recommended", "careful"], "unresolved": {"dynamic": "require_approval"}`
)

var usesSudo = regexp.MustCompile(`\bsudo\b`)

type arguments struct {
	Command string `json:"command"`
}

type decision struct {
	Verdict, Rule, Reason string
}

func main() {
	log.SetFlags(0)
	list := flag.Bool("list", false, "print each refused command with its rule and reason")
	withCareful := flag.Bool("careful", false, "add the careful presets, and hold what is only known when it runs")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: refusals [-list] [-careful] REGENT CORPUS...")
	}
	rules := recommended
	if *withCareful {
		rules = careful
	}
	for _, corpus := range flag.Args()[1:] {
		if err := measure(flag.Arg(0), rules, corpus, *list); err != nil {
			log.Fatalf("measure %s: %v", corpus, err)
		}
	}
}

func measure(regent, rules, corpus string, list bool) error {
	commands, err := readCorpus(corpus)
	if err != nil {
		return err
	}
	output, err := check(regent, rules, commands)
	if err != nil {
		return err
	}
	decisions := json.NewDecoder(bytes.NewReader(output))
	byVerdict, byRule := map[string]int{}, map[string]int{}
	for _, command := range commands {
		var d decision
		if err := decisions.Decode(&d); err != nil {
			return fmt.Errorf("read a decision: %w", err)
		}
		if d.Verdict == "allow" {
			continue
		}
		byVerdict[d.Verdict]++
		byRule[d.Rule]++
		if list {
			fmt.Printf("%s\t%q\t%s\n", d.Rule, command, d.Reason)
		}
	}
	share := func(verdict string) string {
		return fmt.Sprintf("%d (%.2f%%)", byVerdict[verdict], 100*float64(byVerdict[verdict])/float64(len(commands)))
	}
	fmt.Printf("%s: of %d, denied %s and held %s\n", filepath.Base(corpus), len(commands), share("deny"), share("approval_required"))
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		fmt.Printf("%6d %s\n", byRule[rule], rule)
	}
	return nil
}

func readCorpus(path string) (commands []string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(content)) {
		entry := arguments{strings.TrimSuffix(line, "\n")}
		if strings.HasSuffix(path, ".jsonl") {
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				return nil, err
			}
		}
		if !usesSudo.MatchString(entry.Command) {
			commands = append(commands, entry.Command)
		}
	}
	return commands, nil
}

// check returns a line of JSON for each command.
func check(regent, rules string, commands []string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "refusals")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "policy.json")
	if err := os.WriteFile(path, fmt.Appendf(nil, policy, rules), 0o600); err != nil {
		return nil, err
	}
	var calls bytes.Buffer
	for _, command := range commands {
		if err := json.NewEncoder(&calls).Encode(map[string]any{"tool": "run", "arguments": arguments{command}}); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(regent, "check", "-p", path, "--calls", "-", "--json")
	cmd.Stdin, cmd.Stderr = &calls, os.Stderr
	return cmd.Output()
}
