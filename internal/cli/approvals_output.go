package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	// A list shows this much of a request, and says if there is more.
	listedRunes    = 400
	listedCommands = 10
	// maxIndentedBytes keeps deep nesting from making a huge value larger still.
	maxIndentedBytes = 64 << 10
)

// word keeps a name that an agent chose from passing for several fields.
func word(name string) string {
	if name == "" || strings.ContainsAny(name, ` "\=`) {
		return printable.Line(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"`)
	}
	return printable.Line(name)
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// readableJSON spells out what needless escapes hide, and escapes what cannot be
// seen. Numbers and the order of keys stay as they are.
func readableJSON(data json.RawMessage, options ...jsontext.Options) string {
	value := jsontext.Value(data).Clone()
	if value.Format(options...) != nil {
		return printable.Line(string(data))
	}
	return string(printable.JSON(value))
}

func readableArguments(arguments json.RawMessage, options ...jsontext.Options) string {
	if len(arguments) == 0 {
		return "(erased when the approval was used; the call then did not run)"
	}
	return readableJSON(arguments, options...)
}

// sheet is text with a label before each value.
type sheet struct{ strings.Builder }

// add leaves out an empty value.
func (s *sheet) add(label, value string) { s.addLines(label, printable.Line(value)) }

// addLines takes text that is safe to print.
func (s *sheet) addLines(label, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintf(s, "\n  %-10s %s", label, strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

// statusText returns such as "k3vq7xw2m5ra approved by ann, bob and eve".
func statusText(a admin.Approval) string {
	status := string(a.Status)
	if a.Status == admin.Approved && len(a.Votes) > 1 {
		names := a.Approvers()
		for i := range names {
			names[i] = word(names[i])
		}
		last := len(names) - 1
		status += " by " + strings.Join(names[:last], ", ") + " and " + names[last]
	} else if a.Approver != "" {
		status += " by " + word(a.Approver)
	}
	return word(a.ID) + " " + status
}

func approvalHeading(a admin.Approval) string {
	if a.Status == admin.Withdrawn {
		return statusText(a)
	}
	return statusText(a) + ", until " + localTime(a.Expires)
}

// ruleNames puts each rule's policy before it, if they are of several.
func ruleNames(rules []decisionlog.Citation) (names []string) {
	several := slices.ContainsFunc(rules, func(r decisionlog.Citation) bool { return r.Policy != rules[0].Policy })
	for _, r := range rules {
		if several && r.Rule != "" {
			r.Rule = r.Policy + ":" + r.Rule
		}
		names = append(names, r.Rule)
	}
	return names
}

func secondsText(seconds int64) string {
	return new(positiveDuration(time.Duration(seconds) * time.Second)).String()
}

var scopeTexts = map[admin.Scope]string{
	admin.SameCall: "this call, however often it is made",
	admin.SameRule: "every call of this grant, on this server, that only these rules hold",
}

func showsVotes(a admin.Approval) bool {
	return len(a.Needs) > 0 && a.Status != admin.Rejected && a.Status != admin.Withdrawn
}

// addTally says who must approve, who has, and what an approval for a time covers.
func (s *sheet) addTally(a admin.Approval) {
	if a.Status == admin.Approved {
		s.add("covers", scopeTexts[a.Scope])
	}
	if !showsVotes(a) {
		return
	}
	for _, need := range a.Needs {
		s.add("approvals", need.String())
	}
	for _, vote := range a.Votes {
		text := word(vote.Approver) + ", at " + localTime(vote.At)
		if vote.Scope != "" {
			text += fmt.Sprintf(", the same %s for %s", vote.Scope, secondsText(vote.ForSeconds))
		}
		s.add("given by", text)
		s.add("note", vote.Note)
	}
}

// approvalEntry is a request in a list.
type approvalEntry struct{ admin.Approval }

func (e approvalEntry) String() string {
	cut := false
	shorten := func(text string) string {
		short := printable.Shorten(text, listedRunes)
		cut = cut || short != text
		return short
	}
	var s sheet
	s.add("call", fmt.Sprintf("tool=%s grant=%s server=%s", word(e.Tool), word(e.Grant), word(e.Server)))
	s.addTally(e.Approval)
	var holds []decisionlog.Citation
	for _, hold := range e.AllHolds() {
		holds = append(holds, decisionlog.Citation{Policy: hold.Policy, Rule: hold.Rule})
	}
	for _, rule := range ruleNames(holds)[:min(len(holds), listedCommands)] {
		s.add("rule", rule)
	}
	s.addLines("arguments", shorten(readableArguments(e.Arguments)))
	for _, command := range e.Commands[:min(len(e.Commands), listedCommands)] {
		s.add("runs", shorten(command))
	}
	if cut || len(e.Commands) > listedCommands || len(holds) > listedCommands {
		s.add("CUT SHORT", "See the rest before you approve: regent approvals show "+e.ID)
	}
	return approvalHeading(e.Approval) + s.String()
}

// approvalDetail is all of a request.
type approvalDetail struct {
	admin.Approval
	// Kept says that it is no longer in force, and that Expires is when it will be erased.
	Kept bool `json:"kept,omitempty"`
	// Ended says why, if the state still knows.
	Ended string `json:"ended,omitempty"`
}

func (d approvalDetail) String() string {
	var s sheet
	heading := approvalHeading(d.Approval)
	if d.Kept {
		heading = statusText(d.Approval) + ", no longer in force"
		s.add("ended", d.Ended)
		s.add("kept", "This copy of what was approved is erased at "+localTime(d.Expires)+".")
		s.add("covered", scopeTexts[d.Scope])
		d.Scope = ""
	}
	s.addTally(d.Approval)
	if !showsVotes(d.Approval) {
		s.add("note", d.Note)
	}
	s.add("asked", localTime(d.Created))
	s.add("grant", d.Grant)
	s.add("server", d.Server)
	s.add("session", d.Session)
	var policy string
	for _, hold := range d.AllHolds() {
		if hold.Policy != policy {
			policy = hold.Policy
			s.add("policy", policy+", revision "+hold.PolicyRevision)
		}
		s.add("rule", hold.Rule)
		s.add("reason", hold.Reason)
		if hold.Approvers.Count > 0 {
			s.add("needs", hold.Approvers.String())
		}
	}
	s.add("tool", d.Tool)
	if len(d.Arguments) <= maxIndentedBytes {
		s.addLines("arguments", readableArguments(d.Arguments, jsontext.WithIndent("  ")))
	} else {
		s.addLines("arguments", readableJSON(d.Arguments))
	}
	for _, command := range d.Commands {
		s.add("runs", command)
	}
	return heading + s.String()
}
