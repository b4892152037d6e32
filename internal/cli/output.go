package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp"
)

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json") // A command without the flag prints text.
	return asJSON
}

// show prints a result on standard output, in the form that the flags ask for.
func show(cmd *cobra.Command, result fmt.Stringer) error {
	return printResult(cmd.OutOrStdout(), wantsJSON(cmd), result)
}

// showTable is [show] for results whose text is a row, with tabs between its cells.
func showTable[T any](cmd *cobra.Command, heading string, items []T, row func(T) fmt.Stringer) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if !wantsJSON(cmd) {
		fmt.Fprintln(table, heading)
	}
	for _, item := range items {
		if err := printResult(table, wantsJSON(cmd), row(item)); err != nil {
			return err
		}
	}
	return table.Flush()
}

// printResult prints a result for a person, or as one line of JSON.
func printResult(out io.Writer, asJSON bool, result fmt.Stringer) error {
	if !asJSON {
		_, err := fmt.Fprintln(out, result)
		return err
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	_, err := out.Write(printable.JSON(line.Bytes()))
	return err
}

// decisionResult is a decision as commands print it. The refund token is a
// secret, and stays out.
type decisionResult struct {
	Verdict           pdp.Verdict   `json:"verdict"`
	Rule              string        `json:"rule,omitempty"`
	Reason            string        `json:"reason,omitempty"`
	RetryAfterSeconds int64         `json:"retry_after_seconds,omitempty"`
	Quotas            []quotaResult `json:"quotas,omitempty"`
	ApprovalID        string        `json:"approval_id,omitempty"`
	DecisionID        string        `json:"decision_id,omitempty"`
	Policy            string        `json:"policy,omitempty"`
	PolicyRevision    string        `json:"policy_revision,omitempty"`
	// Result is what the agent would get in place of the tool's own result.
	Result json.RawMessage `json:"result,omitempty"`
}

type quotaResult struct {
	Rule              string      `json:"rule"`
	Counter           string      `json:"counter"`
	Max               json.Number `json:"max"`
	Remaining         json.Number `json:"remaining"`
	ResetAfterSeconds int64       `json:"reset_after_seconds"`
}

func newDecisionResult(d pdp.Decision) decisionResult {
	result := decisionResult{
		Verdict:           d.Verdict,
		Rule:              d.Rule,
		Reason:            d.Reason,
		RetryAfterSeconds: wholeSeconds(d.RetryAfter),
		ApprovalID:        d.ApprovalID,
		DecisionID:        d.ID,
		Policy:            d.Policy,
		PolicyRevision:    d.PolicyRevision,
	}
	for _, q := range d.Quotas {
		result.Quotas = append(result.Quotas, quotaResult{q.Rule, q.Counter, q.Max, q.Remaining, wholeSeconds(q.ResetAfter)})
	}
	return result
}

// wholeSeconds rounds up, so that a retry after that long is never early.
func wholeSeconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

func (r decisionResult) String() string {
	var b strings.Builder
	b.WriteString(r.Verdict.String())
	if r.Rule != "" {
		b.WriteString(" by " + r.Rule)
	}
	if r.Reason != "" {
		b.WriteString(": " + r.Reason)
	}
	if r.RetryAfterSeconds > 0 {
		fmt.Fprintf(&b, " Retry in %s.", time.Duration(r.RetryAfterSeconds)*time.Second)
	}
	if r.Verdict == pdp.ApprovalRequired && r.ApprovalID != "" {
		fmt.Fprintf(&b, " It is held as request %s.", r.ApprovalID)
	}
	if r.Result != nil {
		fmt.Fprintf(&b, "; the agent gets %s", r.Result)
	}
	return printable.Line(b.String())
}
