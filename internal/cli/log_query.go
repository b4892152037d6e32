package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/pdp"
)

// queryFlags select records of the log.
type queryFlags struct{ audit.Selection }

func (f *queryFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var((*moment)(&f.Since), "since", "only calls from this `time` on: 2026-01-05, 2026-01-05 10:00, RFC 3339, or an age such as 90m or 7d")
	flags.Var((*moment)(&f.Until), "until", "only calls before this `time`")
	flags.StringVar(&f.Grant, "grant", "", "only calls by the grant with this `name`")
	flags.StringVar(&f.Server, "server", "", "only calls to the server with this `name`")
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool with this `name`")
	flags.Var((*verdictList)(&f.Verdicts), "verdict", "only calls with one of these `verdicts`, between commas")
	flags.StringVar(&f.ID, "id", "", "only calls with this decision's or approval's `id`")
	flags.BoolVar(&f.ShadowRefuses, "shadow", false, "only calls that a shadow policy would have refused")
	flags.UintVarP(&f.Last, "last", "n", 0, "only the last `number` of the calls that match")
}

// moment is a flag that takes a time, which is local unless it says, or an age.
type moment time.Time

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

func (m *moment) String() string { return "" }
func (m *moment) Type() string   { return "time" }

func (m *moment) Set(text string) error {
	for _, layout := range timeLayouts {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			*m = moment(at)
			return nil
		}
	}
	age, err := parseDuration(text)
	if err != nil || age < 0 {
		return errors.New("want a time such as 2026-01-05 or 2026-01-05T10:00:00Z, or an age such as 90m or 7d")
	}
	*m = moment(time.Now().Add(-age))
	return nil
}

type verdictList []pdp.Verdict

func (l *verdictList) String() string { return "" }
func (l *verdictList) Type() string   { return "verdicts" }

func (l *verdictList) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		var verdict pdp.Verdict
		if verdict.UnmarshalText([]byte(strings.TrimSpace(name))) != nil {
			return errors.New("the verdicts are allow, deny, rate_limited and approval_required")
		}
		*l = append(*l, verdict)
	}
	return nil
}
