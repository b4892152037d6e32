// Package table builds the fixed tables in which the shell reader looks up names.
package table

import (
	"fmt"
	"strings"
)

// Set returns the set of the names in a list.
func Set(names string) map[string]bool { return ByName(map[string]bool{names: true}) }

// ByName spreads a table whose keys are lists of names. It panics if a name is
// there twice, since chance would choose between the two.
func ByName[T any](lists map[string]T) map[string]T {
	table := map[string]T{}
	for names, value := range lists {
		for name := range strings.FieldsSeq(names) {
			if _, taken := table[name]; taken {
				panic(fmt.Sprintf("%q is in a table twice", name))
			}
			table[name] = value
		}
	}
	return table
}
