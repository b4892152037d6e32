package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/regent/regent/internal/config"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for form, save := range savedAs {
		t.Chdir(t.TempDir())
		write(t, "regent.yaml", save("# é\nversion: 1\ngrants: {é: {pear: x}}\nbindings: []\n"))
		const want = `regent.yaml:3:14: unknown field "pear" in a grant; did you mean "peer"?` +
			"\nregent.yaml:4:11: warning: there are no bindings, so every call is denied"
		if _, err := config.Load("regent.yaml"); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

func TestEachPolicyIsCompiledOnce(t *testing.T) {
	path := temporary(t, `
version: 1
bindings:
  - policies: &both [teams/a.json, teams/b.json]
  - {policies: *both, shadow: [./teams/b.json]}
  - {policies: teams/../teams/a.json}
`)
	teams := filepath.Join(filepath.Dir(path), "teams")
	if err := os.Mkdir(teams, 0o700); err != nil {
		t.Fatal(err)
	}
	const policy = `{"version": "1", "default": "allow"}`
	files := []string{path, write(t, filepath.Join(teams, "a.json"), policy), write(t, filepath.Join(teams, "b.json"), policy)}
	c := must(config.Load(path))
	a, b := c.Bindings[0].Policies[:1], c.Bindings[0].Policies[1:]
	if !slices.Equal(c.Bindings[1].Policies, a) || !slices.Equal(c.Bindings[1].Shadow, b) || !slices.Equal(c.Bindings[2].Policies, a) {
		t.Errorf("the bindings are %v", c.Bindings)
	}
	if !slices.Equal(c.Files, files) || !slices.Equal(config.Files(path), files) {
		t.Errorf("read %q, and foresaw %q", c.Files, config.Files(path))
	}
	write(t, files[2], policy+"\n")
	if must(config.Load(path)).Revision == c.Revision {
		t.Error("the revision does not follow the policies")
	}
}

func TestExampleLoadsCleanly(t *testing.T) {
	if warnings := must(config.Load("../../examples/config/regent.yaml")).Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}
