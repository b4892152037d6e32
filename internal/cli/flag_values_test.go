package cli

import (
	"testing"

	"github.com/spf13/pflag"
)

func TestFlagValues(t *testing.T) {
	// An empty value is an error.
	for value, cases := range map[pflag.Value]map[string]string{
		new(byteSize): {
			"60": "60", "8388608": "8MiB", "8MiB": "8MiB", "1536 kib": "1536KiB", "2GiB": "2GiB",
			"": "", "0": "", "-1KiB": "", "1.5MiB": "", "8MB": "", "99999999999GiB": "",
		},
		new(positiveDuration): {"90s": "1m30s", "720h": "30d", "30d": "30d", "1d12h": "36h0m0s", "0d": "", "d": "", "-1d": "", "1dx": ""},
	} {
		for text, want := range cases {
			if err := value.Set(text); (err != nil) != (want == "") || err == nil && value.String() != want {
				t.Errorf("the %s %q is %s, with the error %v; want %q", value.Type(), text, value, err, want)
			}
		}
	}
}
