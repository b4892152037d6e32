package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

// maxAdvisedTools bounds the advice, since agents choose the names of tools.
const maxAdvisedTools = 200

// The kinds of change, in the order in which they are listed.
const (
	newlyAllowed = iota
	newlyRefused
	refusedOtherwise
	changeKinds
)

var changeNames = [changeKinds]string{"newly_allowed", "newly_refused", "refused_otherwise"}

// replayReport keeps the changes in files until all are known, so that they can
// be put in order however many there are.
type replayReport struct {
	asJSON  bool
	changes [changeKinds]spool
	summary replaySummary
}

type replayChange struct {
	Change string              `json:"change"`
	Record *decisionlog.Record `json:"record"`
	Would  decisionlog.Outcome `json:"would"`
}

func (c replayChange) String() string {
	r := c.Record
	return fmt.Sprintf("  %s %s -> %s", localTime(r.Time), r.Verdict, c.Would.Verdict) + callPairs(r) +
		pairs("was", r.Rule, "now", c.Would.Rule, "id", r.ID)
}

func (r *replayReport) add(record *decisionlog.Record, d pdp.Decision) error {
	r.summary.Replayed++
	kind, count := refusedOtherwise, &r.summary.RefusedOtherwise
	switch {
	case d.Verdict == record.Verdict:
		return nil
	case d.Allowed():
		kind, count = newlyAllowed, &r.summary.NewlyAllowed
	case record.Verdict == pdp.Allow:
		kind, count = newlyRefused, &r.summary.NewlyRefused
	}
	*count++
	would := decisionlog.Outcome{Verdict: d.Verdict, Policy: d.Policy, PolicyRevision: d.PolicyRevision, Rule: d.Rule}
	return printResult(&r.changes[kind], r.asJSON, replayChange{changeNames[kind], record, would})
}

func (r *replayReport) skip(tool string, lacking []string) {
	s := &r.summary
	if s.Skipped++; s.LogValues == nil {
		s.LogValues = map[string][]string{}
	}
	if known, listed := s.LogValues[tool]; len(lacking) > 0 && (listed || len(s.LogValues) < maxAdvisedTools) {
		s.LogValues[tool] = slices.Compact(slices.Sorted(slices.Values(append(lacking, known...))))
	}
}

func (r *replayReport) print(out io.Writer) error {
	for kind, heading := range [changeKinds]string{"Newly allowed:", "Newly refused:", "Refused with another verdict:"} {
		if r.changes[kind].file == nil {
			continue
		}
		if !r.asJSON {
			fmt.Fprintln(out, heading)
		}
		if err := r.changes[kind].copyTo(out); err != nil {
			return err
		}
	}
	return printResult(out, r.asJSON, struct {
		replaySummary `json:"summary"`
	}{r.summary})
}

func (r *replayReport) discard() {
	for _, s := range r.changes {
		if s.file != nil {
			s.file.Close()
			os.Remove(s.file.Name())
		}
	}
}

type replaySummary struct {
	Replayed         int `json:"replayed"`
	NewlyAllowed     int `json:"newly_allowed"`
	NewlyRefused     int `json:"newly_refused"`
	RefusedOtherwise int `json:"refused_otherwise"`
	// Skipped calls lack a value, and LogValues has the paths for each tool.
	Skipped   int                 `json:"skipped"`
	LogValues map[string][]string `json:"log_values,omitempty"`
	// Faults are the calls that no policy decided.
	Faults int `json:"faults"`
}

func (s replaySummary) String() string {
	text := fmt.Sprintf("Replayed %s: %d newly allowed, %d newly refused, %d refused with another verdict.",
		countOfCalls(s.Replayed), s.NewlyAllowed, s.NewlyRefused, s.RefusedOtherwise)
	if s.Faults > 0 {
		text += fmt.Sprintf("\nLeft out %s that a fault denied.", countOfCalls(s.Faults))
	}
	if s.Skipped > 0 {
		text += fmt.Sprintf("\nSkipped %s for lack of logged values. To replay such calls in future, add to the policy in force:", countOfCalls(s.Skipped))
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

func countOfCalls(n int) string {
	if n == 1 {
		return "1 call"
	}
	return fmt.Sprintf("%d calls", n)
}

// spool is a temporary file, which its first write makes.
type spool struct {
	file   *os.File
	buffer *bufio.Writer
}

func (s *spool) Write(data []byte) (n int, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "regent-replay-*"); err != nil {
			return 0, fmt.Errorf("keep the changes: %w", err)
		}
		// Where the system permits this, not even a broken pipe leaves the file behind.
		os.Remove(s.file.Name())
		s.buffer = bufio.NewWriter(s.file)
	}
	return s.buffer.Write(data)
}

func (s *spool) copyTo(out io.Writer) error {
	err := s.buffer.Flush()
	if err == nil {
		_, err = s.file.Seek(0, io.SeekStart)
	}
	if err == nil {
		_, err = io.Copy(out, s.file)
	}
	return err
}
