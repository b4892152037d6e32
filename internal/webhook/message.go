package webhook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp/admin"
)

const (
	maxPrograms = 20
	maxRules    = 10
	// maxNameRunes bounds each name in the text for people.
	maxNameRunes = 80
)

// request is what a message says of an approval. It has no argument value, and
// so no reason, which may quote one.
type request struct {
	ID        string            `json:"id"`
	Grant     string            `json:"grant"`
	Server    string            `json:"server"`
	Tool      string            `json:"tool"`
	Policy    string            `json:"policy"`
	Rule      string            `json:"rule"`
	Rules     []string          `json:"rules"`
	Programs  []string          `json:"programs,omitempty"`
	Expires   time.Time         `json:"expires"`
	Approvers []admin.Approvers `json:"approvers,omitempty"`
	// URL opens the request in the console. It signs nobody in.
	URL string `json:"url,omitempty"`
}

var plainProgram = lazy.Regexp(`^[\w./+-]{1,256}$`)

func summarize(a admin.Approval) request {
	r := request{ID: a.ID, Grant: a.Grant, Server: a.Server, Tool: a.Tool, Policy: a.Policy, Rule: a.Rule, Expires: a.Expires}
	for _, hold := range a.AllHolds() {
		if !slices.Contains(r.Rules, hold.Rule) {
			r.Rules = append(r.Rules, hold.Rule)
		}
	}
	for _, need := range a.Needs {
		r.Approvers = append(r.Approvers, need.Approvers)
	}
	for _, name := range a.Programs {
		// Anything but a plain name could hold a value.
		program := "?"
		if plainProgram().MatchString(name) {
			program = strings.Clone(name) // The queue must not hold the command.
		}
		if slices.Contains(r.Programs, program) {
			continue
		}
		if len(r.Programs) == maxPrograms {
			r.Programs = append(r.Programs, "...")
			break
		}
		r.Programs = append(r.Programs, program)
	}
	return r
}

func (r request) message() []byte {
	text := fmt.Sprintf("A call needs approval: %s on %s, by %s.\n", code(r.Tool), code(r.Server), code(r.Grant))
	if len(r.Programs) > 0 {
		programs := make([]string, len(r.Programs))
		for i, program := range r.Programs {
			programs[i] = code(program)
		}
		text += "Programs: " + strings.Join(programs, " ") + "\n"
	}
	rules := make([]string, min(len(r.Rules), maxRules))
	for i := range rules {
		rules[i] = "Rule: " + code(r.Rules[i]) + "\n"
	}
	text += strings.Join(rules, "")
	if more := len(r.Rules) - maxRules; more > 0 {
		text += fmt.Sprintf("And %d more rules.\n", more)
	}
	needs := make([]string, len(r.Approvers))
	for i, approvers := range r.Approvers {
		if approvers.Group != "" {
			approvers.Group = code(approvers.Group)
		}
		needs[i] = "Needs " + approvers.String() + ".\n"
	}
	text += strings.Join(needs, "")
	text += fmt.Sprintf("See it with `regent approvals show %s`.", r.ID)
	if r.URL != "" {
		text += "\n" + r.URL
	}
	body, _ := json.Marshal(struct { // Its types cannot fail.
		Text     string  `json:"text"`
		Event    string  `json:"event"`
		Approval request `json:"approval"`
	}{text, "approval.requested", r})
	return printable.JSON(body)
}

// inert spells the characters that chat programs make links and mentions of, even
// in code.
var inert = map[rune]string{'.': "[.]", '@': "[at]", ':': "[:]"}

// code returns a name as a span of code. It lets through only what is known to
// mean nothing there, in Slack and in those that take its messages as Markdown.
func code(name string) string {
	var b strings.Builder
	short := fmt.Sprintf("%.*s", maxNameRunes, name)
	for _, r := range short {
		switch {
		case inert[r] != "":
			b.WriteString(inert[r])
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9', strings.ContainsRune("_-/+?", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u{%x}`, r)
		}
	}
	if short != name {
		b.WriteString("…")
	}
	return "`" + b.String() + "`"
}
