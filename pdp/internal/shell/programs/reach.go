package programs

import "github.com/regent/regent/pdp/internal/shell/word"

// Picked returns the names by which find chooses files, or nil if it may choose others.
func (r *Reading) Picked() (names []string) {
	for _, option := range r.Options {
		negated := option.Index > 0 && listed("! -not", r.args[option.Index-1].String())
		switch {
		case option.Name == "-prune" && r.Has("-o"):
			names = nil
		case listed("-name -iname", option.Name) && !negated:
			names = append(names, option.Value.String())
		case option.Name == "-o" && option.End < len(r.args) && !listed("-name -iname", r.args[option.End].String()) && !r.Has("-prune"):
			return nil
		}
	}
	return names
}

// StartingPoints returns the folders that find looks in.
func (r *Reading) StartingPoints() []word.Word { return r.pick("starts") }

// Presumes reports whether [Reading.Uses] only guesses that the words are files.
func (r *Reading) Presumes() bool { return r.own.Uses == nil }

// Folders returns the changes of directory that the options before a subcommand ask for.
func (r *Reading) Folders() []word.Word {
	before := Parsed{Options: r.Options[:r.globals]}
	return before.given(r.global.Chdir)
}
