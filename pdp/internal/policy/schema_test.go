package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/rego"
)

const schemaFile = "../../../docs/policy.schema.json"

// definition is the part of a JSON Schema that the loader's tables also state.
type definition struct {
	Description string
	Properties  map[string]definition
	Definitions map[string]definition
	Required    []string
	Enum        []any
	Examples    []string
	Maximum     int64
}

func readSchema(t *testing.T) map[string]definition {
	t.Helper()
	var root definition
	if err := json.Unmarshal(samples(t, schemaFile)[0].data, &root); err != nil {
		t.Fatal(err)
	}
	root.Definitions["policy"] = root
	return root.Definitions
}

func words[T any](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = fmt.Sprint(value)
	}
	return all
}

func sameWords(t *testing.T, what string, loader, schema []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(loader)), slices.Sorted(slices.Values(schema)), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-loader +schema):\n%s", what, diff)
	}
}

func TestSchemaHasTheLoadersFields(t *testing.T) {
	schema := readSchema(t)
	for name, shape := range map[string]jsonc.Shape{
		"policy": documentShape, "tool": toolShape, "all_tools": allToolsShape, "rule": predicateShape,
		"condition": conditionShape, "limit": limitShape, "rate_limit": rateLimitShape, "shell": toolShellShape,
		"shared_shell": sharedShellShape, "pattern_object": patternShape, "unresolved": unresolvedShape, "test": *testShape(true),
		"step": stepShape, "history": historyShape, "remember": rememberShape,
		"results": resultsShape, "redaction_object": redactionShape, "calls": callsShape, "bundle": bundleShape, "approvers": approversShape,
	} {
		sameWords(t, "the fields of "+name, shape.Fields, slices.Collect(maps.Keys(schema[name].Properties)))
		sameWords(t, "the required fields of "+name, slices.Collect(maps.Keys(shape.Required)), schema[name].Required)
		for field, property := range schema[name].Properties {
			if property.Description == "" {
				t.Errorf("%s.%s has no description", name, field)
			}
		}
	}
}

func TestSchemaHasTheLoadersKeywordsAndBounds(t *testing.T) {
	schema := readSchema(t)
	for name, keywords := range map[string][]string{
		"action": words(actions.Words), "operator": words(operators.Words), "scope": words(scopes.Words),
		"form": words(forms.Words), "verdict": verdicts.Words,
	} {
		sameWords(t, name, keywords, words(schema[name].Enum))
	}
	// A new preset needs no change to the schema, which only suggests some.
	for _, name := range schema["preset"].Examples {
		if !slices.Contains(rego.PresetNames(), name) {
			t.Errorf("the schema suggests the preset %q, which does not exist", name)
		}
	}
	got := []int64{schema["amount"].Maximum, schema["window"].Maximum, schema["test"].Properties["repeat"].Maximum}
	if want := []int64{int64(amount.Max / amount.One), int64(maxWindow / time.Second), maxRepeat}; !slices.Equal(got, want) {
		t.Errorf("the schema's bounds are %v, want %v", got, want)
	}
}

func TestSchemaAgreesOnPolicies(t *testing.T) {
	var source jsonschema.Schema
	if err := json.Unmarshal(samples(t, schemaFile)[0].data, &source); err != nil {
		t.Fatal(err)
	}
	schema, err := source.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range samples(t, "testdata/*/*.json", casePolicies) {
		// No schema can say that one part of a policy must feed another.
		if strings.Contains(s.path, "unfed") {
			continue
		}
		root, _ := jsonc.Parse(s.path, s.data)
		var value any
		if err := json.Unmarshal(root.JSON(), &value); value == nil { // A number out of range is read as null.
			t.Fatal(err)
		}
		doc, _ := Parse(s.path, s.data)
		if err := schema.Validate(value); (err == nil) != (doc != nil) {
			t.Errorf("%s loads: %v, but the schema says: %v", s.path, doc != nil, err)
		}
	}
}
