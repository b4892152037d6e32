package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// RuleFileEndings are those of the files that are read from a folder of custom Rego.
var RuleFileEndings = []string{".rego", ".json", ".yaml", ".yml"}

// IsRuleFile reports whether a name has one of [RuleFileEndings], in any letter case.
func IsRuleFile(name string) bool {
	return slices.Contains(RuleFileEndings, strings.ToLower(filepath.Ext(name)))
}
