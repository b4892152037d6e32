package starter

import (
	"slices"
	"testing"

	"github.com/regent/regent/internal/starter/policies"
)

func TestEveryExampleIsAStarter(t *testing.T) {
	var names []string
	for _, s := range Servers {
		names = append(names, s.Name)
		for _, given := range append([]string{s.Name}, s.aliases...) {
			if got := PolicyName(given); got != s.Name {
				t.Errorf("%s names %s, want %s", given, got, s.Name)
			}
		}
	}
	if slices.Sort(names); !slices.Equal(names, policies.Names()) {
		t.Errorf("init lists %v, and the examples are %v", names, policies.Names())
	}
}
