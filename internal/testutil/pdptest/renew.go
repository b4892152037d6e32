package pdptest

import (
	"os"
	"testing"
)

// Overwrite writes what the sources hold into path, in place.
func Overwrite(t testing.TB, path string, sources ...string) {
	t.Helper()
	var all []byte
	for _, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, content...)
	}
	if err := os.WriteFile(path, all, 0o600); err != nil {
		t.Fatal(err)
	}
}
