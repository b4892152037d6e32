package cli

import (
	"slices"
	"testing"

	"github.com/regent/regent/internal/starter/policies"
)

func TestEveryExampleIsAStarter(t *testing.T) {
	var names []string
	for _, s := range starters {
		names = append(names, s.name)
		for _, given := range append([]string{s.name}, s.aliases...) {
			if got := starterName(given); got != s.name {
				t.Errorf("%s names %s, want %s", given, got, s.name)
			}
		}
	}
	if slices.Sort(names); !slices.Equal(names, policies.Names()) {
		t.Errorf("init lists %v, and the examples are %v", names, policies.Names())
	}
}
