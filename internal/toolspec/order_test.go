package toolspec

import "testing"

func TestPatternPropertiesAreInOrder(t *testing.T) {
	for range 100 {
		s := Schema{}.at(map[string]any{"patternProperties": map[string]any{
			"^b": map[string]any{"description": "second"},
			"^a": map[string]any{"description": "first"},
		}})
		if got := s.otherMembers().Description(); got != "first second" {
			t.Fatalf("got %q", got)
		}
	}
}
