// Package inline looks into Python, Node, Perl, Ruby and awk code that is given
// on a command line. It finds only the literals that reach a known process,
// file or database call, directly or in a variable; all else in the code is data.
package inline

import "github.com/regent/regent/pdp/internal/shell/word"

// Language is the language of an interpreter, as the catalogue of programs names it.
type Language string

// The languages whose code is read.
const (
	Python Language = "python"
	Node   Language = "node"
	Perl   Language = "perl"
	Ruby   Language = "ruby"
	Awk    Language = "awk"
)

// Reads reports whether code in the language is read.
func (l Language) Reads() bool { return syntaxes[l] != nil }

// Call is a command that code runs: a Script for a shell, or an Argv. A delete
// call is the rm that does the same.
type Call struct {
	// Script may hold parts that are not literal, where the code interpolates.
	// It is set only if Argv is empty.
	Script word.Word
	Argv   []word.Word
	// Dir is the working directory that the call names, as with cwd=, or nil.
	Dir *word.Word
}
