package terminal

import (
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

// These are where conversations with a real bash have found faults.
func TestTheLastWriteIsSeenFor(t *testing.T) {
	for _, c := range []struct {
		writes []string
		want   string
	}{
		{[]string{"read -n1 u\r", "{ time ra\r}\\\r#''\r"}, "}#"},
		{[]string{"read u\r", "ra <<E\r-x\\\rE\rrb\rE\r"}, "-xE"},
		{[]string{"read -n1 u\r", "\\\rxrb\r"}, "; rb"},
		{[]string{"ra <<E\r$(rb <<F a)\rE\r"}, "[partial]"},
		{[]string{"ra <<E\r", "\\\rE\r"}, "[partial]"},
		{[]string{"ra <<E\r`rb t`\\\rE\rrb 'rb\r", "\rE\r", "rb !r\r"}, "[editing]"},
		{[]string{"ra \\\r# 'rb\rrb'\r", "ra <<E\r", "^a^b 'rb\r"}, "[editing]"},
		{[]string{"ra <<E\rE`\r", "\rE\r"}, "[partial]"},
		{[]string{"rb `rb t<<E`\r"}, "[partial]"},
		{[]string{"ra <<E; rb <<F\r", "E\r", "F\r"}, "ra; rb"},
		{[]string{"if ra\r", "f()\r", "E\r", "rb a\r"}, "rb a"},
		{[]string{"if ra\r", "f()\r", "{ ra; }\r", "then rb; fi\r"}, "rb"},
		{[]string{"ra $(\r", "f()\r", "ra \\\r"}, "[partial]"},
		{[]string{"rb $\\\r(rb)#a\r"}, "[partial]"},
		{[]string{"ra <<E\r$(rb 'a\\\rb')\rE\r"}, "[syntax]"},
	} {
		state, got := Open(Opening{OnlyBash: true}), ""
		for _, text := range c.writes {
			a := bash.NewAnalyser(maxBytes)
			state = Type(a, state, Write{Values: []string{text}}).State
			got = summary(a)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.writes, got, c.want)
		}
	}
}
