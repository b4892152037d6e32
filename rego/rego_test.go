package rego_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/regent/regent/rego"
)

// TestRego runs the _test.rego files, as `opa test rego` does.
func TestRego(t *testing.T) {
	modules, store, err := tester.Load([]string{"."}, func(path string, _ fs.FileInfo, _ int) bool { return strings.HasSuffix(path, ".json") })
	if err != nil {
		t.Fatal(err)
	}
	results, err := tester.NewRunner().SetStore(store).SetModules(modules).SetTimeout(time.Minute).RaiseBuiltinErrors(true).RunTests(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for result := range results {
		ran++
		if !result.Pass() {
			t.Errorf("%s: %s %v", result.Location, result, result.Error)
		}
	}
	if ran == 0 {
		t.Error("no Rego test ran")
	}
}

func TestModulesLeavesOutTestsAndUnusedPackages(t *testing.T) {
	modules := rego.Modules("regent.check", "regent.check")
	var paths []string
	for _, module := range modules {
		paths = append(paths, module.Path)
	}
	want := []string{"regent/check/findings.rego", "regent/check/hosts.rego", "regent/check/operators.rego", "regent/check/values.rego"}
	if !slices.Equal(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}
}

func TestGroupsKeepTheirOrder(t *testing.T) {
	var names []string
	for _, preset := range rego.Presets("recommended") {
		names = append(names, preset.Preset)
	}
	// The first that matches names the rule, so a change here changes decisions.
	want := []string{"destructive", "force-push", "database", "download-exec", "credentials", "privilege", "self"}
	if got := slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(want, name) }); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
