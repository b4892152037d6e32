package table

import "testing"

func TestNameInTwoListsIsRefused(t *testing.T) {
	defer func() {
		if got := recover(); got != `"b" is in a table twice` {
			t.Errorf("got %v", got)
		}
	}()
	ByName(map[string]int{"a b": 1, "b c": 2})
}
