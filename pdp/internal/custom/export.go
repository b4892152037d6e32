package custom

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/rego"
)

// toolsFolder has the settings of stock tools. OPA loads them as data along with the
// library, and here they land under data.regent, which no author's data may use.
const toolsFolder = "regent/tools/"

// regalConfig takes the path of the capabilities.
const regalConfig = `# Regal's settings for Regent's custom Rego. Regal and its language server find them as .regal.yaml.
capabilities:
  from:
    file: %s
rules:
  idiomatic:
    # Rules go in package regent.rules, whatever their folder is called.
    directory-package-mismatch:
      level: ignore
    # The entry point is the module that a policy compiles to.
    no-defined-entrypoint:
      level: ignore
    # The library's conditions must say when they are false.
    boolean-assignment:
      ignore:
        files: ["**/regent/check/operators.rego"]
  imports:
    # The library need not be among the files that are linted.
    unresolved-import:
      except-imports: [data.regent.lib, data.regent.lib.*]
    unresolved-reference:
      except-paths: [data.regent.lib.*]
`

// Export returns, by their paths within dir, the files with which stock tools
// work on custom Rego.
func Export(dir string) (map[string][]byte, error) {
	allowed, err := json.MarshalIndent(capabilitiesFile{capabilities(), []string{}}, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("encode the capabilities: %w", err)
	}
	quoted, _ := json.Marshal(path.Join(dir, toolsFolder, "capabilities.json")) // A JSON string is a YAML one.
	files := map[string][]byte{
		toolsFolder + "capabilities.json": append(allowed, '\n'),
		toolsFolder + "input.schema.json": facts.Schema,
		toolsFolder + "regal.yaml":        fmt.Appendf(nil, regalConfig, quoted),
	}
	for _, module := range rego.Modules("regent.lib") {
		files[module.Path] = []byte(module.Source)
	}
	return files, nil
}

// capabilitiesFile keeps the empty list of hosts, which OPA's own type leaves out.
type capabilitiesFile struct {
	*ast.Capabilities
	AllowNet []string `json:"allow_net"`
}
