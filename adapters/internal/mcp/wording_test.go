package mcp

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
)

// The Python and TypeScript packages are held to the same file.
func TestDenialsAreWordedAsThePackagesWordThem(t *testing.T) {
	var rows []struct {
		Verdict                pdp.Verdict
		Reason, Approval, Text string
		Seconds                float64
	}
	data, err := os.ReadFile("../../testdata/denials.json")
	if err == nil {
		err = json.Unmarshal(data, &rows)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		wait := time.Duration(row.Seconds * float64(time.Second))
		if got := DenialText(pdp.Decision{Verdict: row.Verdict, Reason: row.Reason, ApprovalID: row.Approval, RetryAfter: wait}); got != row.Text {
			t.Errorf("got %q, want %q", got, row.Text)
		}
	}
}
