package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/pdp"
)

// addQueryFlags selects records of the log.
func addQueryFlags(cmd *cobra.Command, f *audit.Selection) {
	flags := cmd.Flags()
	flags.Func("since", "only calls from this `time` on: 2026-01-05, 2026-01-05 10:00, RFC 3339, or an age such as 90m or 7d", setTime(&f.Since))
	flags.Func("until", "only calls before this `time`", setTime(&f.Until))
	flags.StringVar(&f.Grant, "grant", "", "only calls by the grant with this `name`")
	flags.StringVar(&f.Server, "server", "", "only calls to the server with this `name`")
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool with this `name`")
	flags.Func("verdict", "only calls with one of these `verdicts`, between commas", addVerdicts(&f.Verdicts))
	flags.StringVar(&f.ID, "id", "", "only calls with this decision's or approval's `id`")
	flags.BoolVar(&f.ShadowRefuses, "shadow", false, "only calls that a shadow policy would have refused")
	flags.UintVarP(&f.Last, "last", "n", 0, "only the last `number` of the calls that match")
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

// setTime takes a time, which is local unless it says, or an age.
func setTime(to *time.Time) func(string) error {
	return func(text string) error {
		for _, layout := range timeLayouts {
			if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
				*to = at
				return nil
			}
		}
		age, err := parseDuration(text)
		if err != nil || age < 0 {
			return errors.New("want a time such as 2026-01-05 or 2026-01-05T10:00:00Z, or an age such as 90m or 7d")
		}
		*to = time.Now().Add(-age)
		return nil
	}
}

func addVerdicts(to *[]pdp.Verdict) func(string) error {
	return func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			var verdict pdp.Verdict
			if verdict.UnmarshalText([]byte(strings.TrimSpace(name))) != nil {
				return errors.New("the verdicts are allow, deny, rate_limited and approval_required")
			}
			*to = append(*to, verdict)
		}
		return nil
	}
}
