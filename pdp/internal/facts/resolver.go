package facts

import (
	"slices"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Many words in many long working directories make far more paths than there is
// text, and the deadline cannot interrupt that. So the facts are paid for from a
// budget, in which a unit is about what one byte of a path costs.
const (
	maxWork  = 8 << 20
	wordCost = 16
	pathCost = 192
	// globCost is for each byte of a path with a glob, whose description is long.
	globCost = 32
)

const reasonWork = "Working out the paths that the commands name passes the limit on work. Name fewer files at a time."

// resolver finds the places that words name, until its budget is spent.
type resolver struct {
	work int
	// dirs are the last that were asked for, which the next command most likely
	// shares, and folders their places.
	dirs    []bash.Dir
	folders []place.Place
}

// spend pays for work, and reports whether it is within the budget.
func (r *resolver) spend(units int) bool {
	r.work = min(r.work+units, maxWork+1)
	return r.work <= maxWork
}

func size(w word.Word) (bytes int) {
	for _, part := range w.Parts {
		bytes += 1 + len(part.Text)
	}
	return bytes
}

var inProject = []place.Place{place.Project}

func (r *resolver) foldersOf(dirs []bash.Dir) []place.Place {
	switch {
	case len(dirs) == 0 || len(dirs) == 1 && len(dirs[0]) == 0:
		return inProject
	case len(dirs) == len(r.dirs) && &dirs[0] == &r.dirs[0]:
		return r.folders
	}
	r.dirs, r.folders = dirs, make([]place.Place, len(dirs))
	for i, dir := range dirs {
		r.folders[i] = place.Project
		for _, step := range dir {
			if r.spend(r.folders[i].Len() + size(step)) {
				r.folders[i] = r.folders[i].Resolve(step)
			}
		}
	}
	return r.folders
}

// afford pays for resolving w in a folder.
func (r *resolver) afford(folder place.Place, w word.Word) bool {
	if !r.spend(pathCost) {
		return false
	}
	bytes := folder.Len() + size(w)
	if !folder.Exact() || w.Has(word.Glob) {
		bytes *= globCost
	}
	return r.spend(bytes)
}

// candidates returns every place that a deny rule should take w for.
func (r *resolver) candidates(dirs []bash.Dir, w word.Word) (places []place.Place) {
	for _, folder := range r.foldersOf(dirs) {
		if !r.afford(folder, w) {
			break
		}
		for _, candidate := range folder.Candidates(w) {
			if !slices.Contains(places, candidate) {
				places = append(places, candidate)
			}
		}
	}
	return places
}
