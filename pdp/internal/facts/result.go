package facts

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
)

// resultFacts is input.result. It has no data if the result is neither JSON nor YAML.
func resultFacts(f *Facts, needs compiler.Needs) *ast.Term {
	if f.Result == nil {
		return nil
	}
	var text, data *ast.Term
	for _, path := range needs.Paths() {
		if path.Root != policy.ResultRoot {
			continue
		}
		if len(path.Steps) == 0 || path.Steps[0].Key == "text" {
			if f.resultText == nil {
				f.resultText = ast.StringTerm(f.Result.Text())
			}
			text = f.resultText
		}
		if len(path.Steps) == 0 || path.Steps[0].Key == "data" {
			data = f.data()
		}
	}
	return fields{{"text", text}, {"data", data}}.term()
}

func (f *Facts) data() *ast.Term {
	if !f.hasResultData {
		f.resultData, f.hasResultData = f.Result.Data(), true
	}
	return f.resultData
}
