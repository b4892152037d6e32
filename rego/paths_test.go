package rego

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	opa "github.com/open-policy-agent/opa/v1/rego"
)

// The fact of a file that "paths" leaves out is not built, so no rule may match one.
// The paths are made of the words in the preset's own source.
func TestPresetsMatchOnlyThePathsThatTheyDeclare(t *testing.T) {
	random, word := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`\.?[\w-]+(\.\w+)?|[*?]|\$\{\.\.\.\}`)
	for name, p := range packages() {
		if p.Paths == nil {
			continue
		}
		options, words := []func(*opa.Rego){opa.Query("data." + name + ".matches[_].shown")}, []string{}
		for _, module := range Modules(name) {
			options = append(options, opa.Module(module.Path, module.Source))
			words = append(words, word.FindAllString(strings.ReplaceAll(module.Source, `\.`, "."), -1)...)
		}
		slices.Sort(words)
		words = append(slices.Compact(words), "")
		var files []any
		for _, last := range words {
			for _, start := range []string{"/", "~/", "./", "../", "./" + words[random.IntN(len(words))] + "/"} {
				for _, mark := range []string{"tree", "container"} {
					files = append(files, map[string]any{"id": 0, "block": "", mark: true, "path": start + last, "shown": start + last})
				}
			}
		}
		query, err := opa.New(options...).PrepareForEval(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for key, texts := range PathTexts(name) {
			if slices.Contains(texts, "") {
				continue
			}
			input := map[string]any{"shell": map[string]any{"internal": map[string]any{"files": map[string]any{key: files}}}}
			matches, err := query.Eval(t.Context(), opa.EvalInput(input))
			if err != nil || len(matches) == 0 {
				t.Errorf("%s matches no file under %s: %v", name, key, err)
			}
			for _, match := range matches {
				path := match.Expressions[0].Value.(string)
				if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains("^"+strings.ToLower(path)+"$", text) }) {
					t.Errorf("%s matches %s under %s, which its paths leave out", name, path, key)
				}
			}
		}
	}
}
