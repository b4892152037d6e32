package source

import "testing"

func TestCheckValues(t *testing.T) {
	for text, count := range map[string]int{
		`{"a": [1, {}, []], "b": null}`: 8,
		`["a,b:[{", "\",\\", 1]`:        4,
		`[[[0]], "cut, short`:           5,
	} {
		if CheckValues([]byte(text), count) != nil || CheckValues([]byte(text), count-1) == nil {
			t.Errorf("%s does not count as %d", text, count)
		}
	}
}
