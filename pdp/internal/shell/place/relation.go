package place

import (
	"path"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Absolute reports whether the place starts at the root.
func (p Place) Absolute() bool { return strings.HasPrefix(p.marked, "/") }

// Relative reports whether the place starts at the project.
func (p Place) Relative() bool { return strings.HasPrefix(p.marked, ".") }

// In returns a relative place as it is when it starts at folder.
func (p Place) In(folder Place) Place {
	if !p.Relative() || folder == Project {
		return p
	}
	return folder.join(p.marked, p.inexact)
}

// Under returns the way from folder down to p, which is [Project] if they are the same.
func (p Place) Under(folder Place) (way Place, found bool) {
	inner, outer := aligned(p.marked, folder.marked)
	rest, found := strings.CutPrefix(inner, strings.TrimSuffix(outer, "/"))
	if !found || rest != "" && rest[0] != '/' || outer == "/" && !p.Absolute() {
		return Place{}, false
	}
	return Place{"." + strings.TrimSuffix(rest, "/"), p.inexact}, true
}

// aligned leaves out the home of two paths if that may be the same one.
func aligned(a, b string) (string, string) {
	homeA, restA := splitHome(a)
	homeB, restB := splitHome(b)
	if homeA != "" && homeB != "" && (homeA == ownHome || homeB == ownHome) {
		return "~" + restA, "~" + restB
	}
	return a, b
}

// Reach follows p, which may hold globs, along an exact absolute path in any letter
// case. If they do not part, it returns how many folders deeper p goes: 0 if it could
// be that path, and less if it could be a folder above it.
func (p Place) Reach(exact Place) (deeper int, found bool) {
	pattern, name := aligned(p.marked, exact.marked)
	if !p.Absolute() {
		return 0, false
	}
	pattern, name = strings.TrimSuffix(pattern, "/"), strings.TrimSuffix(name, "/")
	for {
		first, patternRest, patternGoesOn := strings.Cut(pattern, "/")
		other, nameRest, nameGoesOn := strings.Cut(name, "/")
		if !mayName(first, other) {
			return 0, false
		}
		if !patternGoesOn || !nameGoesOn {
			return strings.Count(pattern, "/") - strings.Count(name, "/"), true
		}
		pattern, name = patternRest, nameRest
	}
}

// MayBe reports whether p, whose start is not known, could be an exact path.
func (p Place) MayBe(exact Place) bool {
	pattern, name := p.marked, exact.marked
	for matched := false; ; matched = true {
		i, j := strings.LastIndexByte(pattern, '/'), strings.LastIndexByte(name, '/')
		if i < 0 || pattern[i+1:] == ".." {
			return matched
		}
		if j < 0 || !mayName(pattern[i+1:], name[j+1:]) {
			return false
		}
		pattern, name = pattern[:i], name[:j]
	}
}

// mayName reports whether a marked component could be name.
func mayName(marked, name string) bool {
	if !strings.Contains(marked, markGlob) {
		return strings.EqualFold(marked, name)
	}
	// A wildcard does not match the dot that begins a hidden file's name.
	return strings.HasPrefix(marked, ".") == strings.HasPrefix(name, ".") && couldMatch(marked, name)
}

// Renamed returns the place with the last component of its path replaced.
func (p Place) Renamed(name string) Place {
	return Place{path.Dir(p.marked), p.inexact}.Resolve(word.Of(name))
}

// Name returns the last component of the path.
func (p Place) Name() string { return shown(path.Base(p.marked)) }
