// Package table builds the fixed tables in which the shell reader looks up names.
package table

import (
	"fmt"
	"strings"
)

// Add panics if the name is there already. Tables are filled from maps as the
// program starts, so chance would choose between two entries.
func Add[T any](table map[string]T, name string, value T) {
	if _, taken := table[name]; taken {
		panic(fmt.Sprintf("%q is in a table twice", name))
	}
	table[name] = value
}

// ByName spreads a table whose keys are lists of names.
func ByName[T any](lists map[string]T) map[string]T {
	table := map[string]T{}
	for names, value := range lists {
		for name := range strings.FieldsSeq(names) {
			Add(table, name, value)
		}
	}
	return table
}
