package policy

import (
	"slices"
	"strings"
)

// Match reports whether name matches glob, in which * is any run of characters,
// line breaks included, and every other character is itself. It never
// backtracks.
func Match(glob, name string) bool {
	prefix, glob, wild := strings.Cut(glob, "*")
	if !wild {
		return name == prefix
	}
	name, ok := strings.CutPrefix(name, prefix)
	for ok {
		var part string
		if part, glob, wild = strings.Cut(glob, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}

// Matching returns the entries whose rules apply to a tool: those of "tools"
// whose key matches it, in file order, and then AllTools if there is one. The
// caller must not change the result.
func (d *Document) Matching(tool string) []*Entry {
	if entries, ok := d.index.byKey[tool]; ok {
		return entries
	}
	return d.search(tool)
}

type toolIndex struct {
	keys globSet
	// byKey holds the answer of Matching for each key of "tools". For a key with
	// a *, that is the entries that apply to every tool the key matches.
	byKey map[string][]*Entry
}

func (d *Document) buildIndex() {
	d.index = toolIndex{byKey: make(map[string][]*Entry, len(d.Tools))}
	for _, entry := range d.Tools {
		d.index.keys.add(entry.Name)
	}
	for _, entry := range d.Tools {
		d.index.byKey[entry.Name] = d.search(entry.Name)
	}
}

func (d *Document) search(tool string) []*Entry {
	var entries []*Entry
	for _, i := range d.index.keys.matches(tool) {
		entries = append(entries, d.Tools[i])
	}
	if d.AllTools != nil {
		entries = append(entries, d.AllTools)
	}
	return slices.Clip(entries)
}

// globSet finds the globs that match a name without trying each: a glob is filed
// under a literal part that any match must have.
type globSet struct {
	globs []string
	// known has each glob's first number. A repeat is never reported as a match.
	known     map[string]int
	byLiteral map[string][]int
	// lengths has those of the literals, in order.
	lengths []int
}

func (s *globSet) add(glob string) {
	id := len(s.globs)
	s.globs = append(s.globs, glob)
	if _, repeated := s.known[glob]; repeated {
		return
	}
	if s.known == nil {
		s.known, s.byLiteral = map[string]int{}, map[string][]int{}
	}
	if s.known[glob] = id; !IsGlob(glob) {
		return
	}
	// The part that the fewest globs share rules out the most.
	literal := ""
	for part := range strings.SplitSeq(glob, "*") {
		if part != "" && (literal == "" || len(s.byLiteral[part]) < len(s.byLiteral[literal])) {
			literal = part
		}
	}
	s.byLiteral[literal] = append(s.byLiteral[literal], id)
	if i, found := slices.BinarySearch(s.lengths, len(literal)); !found {
		s.lengths = slices.Insert(s.lengths, i, len(literal))
	}
}

// matches returns the numbers of the globs that match name, in the order added.
func (s *globSet) matches(name string) (found []int) {
	if id, ok := s.known[name]; ok {
		found = append(found, id)
	}
	fitting, _ := slices.BinarySearch(s.lengths, len(name)+1)
	if len(name)*fitting > len(s.byLiteral) {
		// Trying every glob is less work than trying every part of the name.
		for _, ids := range s.byLiteral {
			found = append(found, ids...)
		}
	} else {
		for _, n := range s.lengths[:fitting] {
			for start := range len(name) - n + 1 {
				found = append(found, s.byLiteral[name[start:start+n]]...)
			}
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(id int) bool { return !Match(s.globs[id], name) })
}

// IsGlob reports whether a name has a *.
func IsGlob(name string) bool { return strings.Contains(name, "*") }

// globEnds is what stands before a glob's first * and after its last.
type globEnds struct{ start, end string }

func endsOf(glob string) globEnds {
	start, _, _ := strings.Cut(glob, "*")
	return globEnds{start, glob[strings.LastIndex(glob, "*")+1:]}
}

// overlaps reports whether some name matches both globs. Only their ends can
// disagree: the stars absorb all that lies between.
func (a globEnds) overlaps(b globEnds) bool {
	start, end := min(len(a.start), len(b.start)), min(len(a.end), len(b.end))
	return a.start[:start] == b.start[:start] && a.end[len(a.end)-end:] == b.end[len(b.end)-end:]
}
