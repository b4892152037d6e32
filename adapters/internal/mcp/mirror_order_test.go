package mcp

import "testing"

// The last argument to name a header gives it its value.
func TestMirrorsAreInOrder(t *testing.T) {
	for range 100 {
		found := findMirrors([]byte(`{"properties": {"b": {"x-mcp-header": "H"}, "a": {"x-mcp-header": "H"}}}`), nil)
		if len(found) != 2 || found[0].path[0] != "a" {
			t.Fatalf("got %v", found)
		}
	}
}
