package source_test

import (
	"testing"
	"time"

	"github.com/regent/regent/internal/source"
)

func TestParseTime(t *testing.T) {
	want := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-01-05T10:00:00Z", "2026-01-05 10:00:00Z", "2026-01-05 15:30:00.000+05:30",
		"2026-01-05T11:00:00+0100", "2026-01-05 05:00:00-05",
	} {
		if at, ok := source.ParseTime(text); !ok || !at.Equal(want) {
			t.Errorf("%s was read as %v", text, at)
		}
	}
	for _, text := range []string{"", "2026-01-05", "2026-01-05 10:00:00", "01/05/2026 10:00:00Z"} {
		if at, ok := source.ParseTime(text); ok {
			t.Errorf("%q could be several times, and was read as %v", text, at)
		}
	}
}
