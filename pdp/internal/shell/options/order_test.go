package options_test

import (
	"testing"

	"github.com/regent/regent/pdp/internal/shell/options"
)

func TestAbbreviationOfReplacedOptionIsSteady(t *testing.T) {
	table := options.New(0, "--color|--colour --color=")
	for range 100 {
		if !table.TakesValue("--col") {
			t.Fatal("--col does not take a value, as --color does")
		}
	}
}
