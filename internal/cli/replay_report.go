package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/internal/printable"
)

// The kinds of change, in the order in which they are listed, and their headings.
var (
	changeKinds    = [...]audit.Kind{audit.NewlyAllowed, audit.NewlyRefused, audit.RefusedOtherwise}
	changeHeadings = [len(changeKinds)]string{"Newly allowed:", "Newly refused:", "Refused with another verdict:"}
)

// replayReport keeps the changes in files until all are known, so that they can
// be put in order however many there are.
type replayReport struct {
	asJSON  bool
	changes [len(changeKinds)]*os.File
}

type replayChange audit.Change

func (c replayChange) String() string {
	r := c.Record
	return fmt.Sprintf("  %s %s -> %s", localTime(r.Time), r.Verdict, c.Would.Verdict) + callPairs(r) +
		pairs("was", r.Rule, "now", c.Would.Rule, "id", r.ID)
}

func (r *replayReport) add(change audit.Change) (err error) {
	i := slices.Index(changeKinds[:], change.Kind)
	if r.changes[i] == nil {
		if r.changes[i], err = os.CreateTemp("", "regent-replay-*"); err != nil {
			return fmt.Errorf("keep the changes: %w", err)
		}
		// Where the system permits this, not even a broken pipe leaves the file behind.
		os.Remove(r.changes[i].Name())
	}
	return printResult(r.changes[i], r.asJSON, replayChange(change))
}

func (r *replayReport) print(out io.Writer, summary audit.Summary) error {
	for i, changes := range r.changes {
		if changes == nil {
			continue
		}
		if !r.asJSON {
			fmt.Fprintln(out, changeHeadings[i])
		}
		if _, err := io.Copy(out, io.NewSectionReader(changes, 0, math.MaxInt64)); err != nil {
			return err
		}
	}
	return printResult(out, r.asJSON, struct {
		replaySummary `json:"summary"`
	}{replaySummary(summary)})
}

func (r *replayReport) discard() {
	for _, file := range r.changes {
		if file != nil {
			file.Close()
			os.Remove(file.Name())
		}
	}
}

type replaySummary audit.Summary

func (s replaySummary) String() string {
	text := fmt.Sprintf("Replayed %s: %d newly allowed, %d newly refused, %d refused with another verdict.",
		plural(s.Replayed, "call"), s.NewlyAllowed, s.NewlyRefused, s.RefusedOtherwise)
	if s.Faults > 0 {
		text += fmt.Sprintf("\nLeft out %s that a fault denied.", plural(s.Faults, "call"))
	}
	if s.Skipped > 0 {
		text += fmt.Sprintf("\nSkipped %s for lack of logged values. To replay such calls in future, add to the policy in force:", plural(s.Skipped, "call"))
	}
	lines := []string{text}
	for _, tool := range slices.Sorted(maps.Keys(s.LogValues)) {
		var paths []string
		for _, path := range s.LogValues[tool] {
			paths = append(paths, fmt.Sprintf("%q", path))
		}
		lines = append(lines, printable.Line(fmt.Sprintf(`%q: {"log_values": [%s]}`, cmp.Or(tool, "*"), strings.Join(paths, ", "))))
	}
	return strings.Join(lines, "\n  ")
}
