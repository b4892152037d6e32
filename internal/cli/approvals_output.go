package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp/admin"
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

func approvalHeading(a admin.Approval) string {
	status := string(a.Status)
	if a.Approver != "" {
		status += " by " + word(a.Approver)
	}
	return fmt.Sprintf("%s %s, until %s", word(a.ID), status, localTime(a.Expires))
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
	holds := e.AllHolds()
	for _, hold := range holds[:min(len(holds), listedCommands)] {
		s.add("rule", hold.Rule)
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
type approvalDetail struct{ admin.Approval }

func (d approvalDetail) String() string {
	var s sheet
	s.add("note", d.Note)
	s.add("asked", localTime(d.Created))
	s.add("grant", d.Grant)
	s.add("server", d.Server)
	s.add("session", d.Session)
	s.add("policy", d.Policy+", revision "+d.PolicyRevision)
	policy := d.Policy
	for _, hold := range d.AllHolds() {
		if hold.Policy != policy {
			policy = hold.Policy
			s.add("policy", policy)
		}
		s.add("rule", hold.Rule)
		s.add("reason", hold.Reason)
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
	return approvalHeading(d.Approval) + s.String()
}
