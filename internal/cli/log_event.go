package cli

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regent/regent/pdp/decisionlog"
)

// eventFields returns the names and values of what an event says, but for its rules.
func eventFields(e *decisionlog.Event) []string {
	fields := []string{
		"by", e.By, "grant", e.Grant, "server", e.Server, "session", e.Session, "tool", e.Tool, "approval", e.ApprovalID, "note", e.Note,
		"name", e.Name, "used", e.Used.String(), "file", e.File, "revision", e.Revision, "cause", e.Cause, "reason", e.Reason,
	}
	needs := make([]string, len(e.Needs))
	for i, need := range e.Needs {
		needs[i] = need.String()
	}
	if e.Kind == decisionlog.Approved {
		fields = append(fields, "approvals", strings.Join(needs, ", "))
	}
	if e.ForSeconds > 0 {
		fields = append(fields, "scope", string(e.Scope), "for", secondsText(e.ForSeconds))
	}
	fields = append(fields, "groups", strings.Join(e.Groups, ", "))
	if e.LeftOut > 0 {
		fields = append(fields, "left_out", strconv.Itoa(e.LeftOut))
	}
	return append(fields, "via", e.Via, "address", addressText(e.Address))
}

func addressText(address netip.Addr) string {
	if !address.IsValid() {
		return ""
	}
	return address.String()
}

type eventLine struct{ *decisionlog.Event }

func (e eventLine) String() string {
	fields := eventFields(e.Event)
	for _, rule := range ruleNames(e.Rules) {
		fields = append(fields, "rule", rule)
	}
	return localTime(e.Time) + " " + word(string(e.Kind)) + pairs(append(fields, "id", e.ID)...)
}

type eventDetail struct{ *decisionlog.Event }

func (e eventDetail) String() string {
	var s sheet
	s.add("time", e.Time.Local().Format(time.RFC3339Nano))
	for pair := range slices.Chunk(eventFields(e.Event), 2) {
		s.add(pair[0], pair[1])
	}
	s.add("trace", e.TraceID)
	if !e.Expires.IsZero() {
		s.add("expires", localTime(e.Expires))
	}
	for _, cited := range e.Rules {
		s.add("policy", cited.Policy+pairs("revision", cited.PolicyRevision, "rule", cited.Rule))
	}
	return word(e.ID) + " " + word(string(e.Kind)) + s.String()
}
