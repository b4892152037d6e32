package facts

import (
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// surroundings are the folders that a call's files are placed among.
type surroundings struct {
	// here is where a relative path starts.
	here place.Place
	// projects are where the work started, as far as that is known. They are
	// vouched if the agent had no say in them.
	projects []place.Place
	vouched  bool
	// own has Regent's files, once a change has called for them.
	own []place.Place
}

// maxProjects bounds the working directories of one call that count as projects.
const maxProjects = 16

func (f *Facts) surroundings(dirs []string) surroundings {
	s := surroundings{here: place.Project}
	if w := f.Workspace; w != nil {
		s.here, s.vouched = place.Written(w.Dir), len(w.Projects) > 0
		if dirs = append([]string{w.Dir}, dirs...); s.vouched {
			dirs = w.Projects
		}
	}
	for _, dir := range dirs {
		if project := place.Written(dir); project.Absolute() && len(s.projects) < maxProjects && !slices.Contains(s.projects, project) {
			s.projects = append(s.projects, project)
		}
	}
	return s
}

// isProject rules out a root or a home. Work may start there, but not all that they
// hold is part of it.
func isProject(folder place.Place) bool { return folder.String() != "/" && folder.String() != "~" }

// inProject returns the project that a file is in, and the way from there to it.
func (b *builder) inProject(f *file) (way, project place.Place, found bool) {
	if f.site != nil {
		return way, project, false
	}
	for _, project := range b.projects {
		if way, found := f.place.Under(project); found && isProject(project) {
			return way, project, true
		}
	}
	way, found = f.place.Under(place.Project)
	return way, place.Project, found
}

// withPlacement adds to a file's fact how it lies to the project.
func (b *builder) withPlacement(fact fields, f *file) fields {
	way, project, inside := b.inProject(f)
	if inside {
		var projectPath string
		if project.Absolute() && way != place.Project {
			projectPath = project.Full()
		}
		return append(fact, fields{
			{"in_project", text(way.String())},
			{"project", optional(projectPath)},
			{"vouched", when(b.vouched, yes)},
		}...)
	}
	if way, inStart := f.place.Under(b.start); inStart && way != place.Project && b.start.Absolute() && f.site == nil {
		fact = append(fact, field{"project", text(b.start.Full())})
	}
	known, holds := f.site != nil || f.place.Relative(), false
	for _, project := range b.projects {
		deeper, found := f.place.Reach(project)
		known, holds = known || isProject(project), holds || found && deeper <= 0 && f.site == nil
	}
	return append(fact, fields{
		{"outside", when(known && (f.place.Absolute() || f.place.Relative()), yes)},
		{"holds_project", when(holds, yes)},
	}...)
}

// isOwn reports whether a change to a file could change one of Regent's own.
func (b *builder) isOwn(f *file) bool {
	if b.own == nil {
		b.own = b.call.ownPlaces()
	}
	if !b.spend(len(b.own)) {
		return false
	}
	// In a temporary folder, or an unknown one, a glob must single the file out.
	mustSingleOut := !f.place.Exact() && (!f.place.Absolute() || path.Dir(f.place.String()) == "/tmp")
	return slices.ContainsFunc(b.own, func(own place.Place) bool {
		return reaches(f, own) && (!mustSingleOut || !reaches(f, own.Renamed("a"+path.Ext(own.Name()))))
	})
}

func reaches(f *file, own place.Place) bool {
	if f.picked != nil {
		folder, _ := f.place.Parent()
		_, holds := own.Under(folder)
		return holds && slices.ContainsFunc(f.picked, func(name string) bool {
			matched, _ := path.Match(strings.ToLower(name), strings.ToLower(own.Name())) // find would refuse a bad pattern too.
			return matched
		})
	}
	if !f.place.Absolute() {
		return f.place.MayBe(own)
	}
	deeper, found := f.place.Reach(own)
	return found && (deeper >= 0 || f.Access == programs.Delete && f.Tree && f.place.Exact() && f.place.String() != "/tmp")
}

// ownPlaces never returns nil.
func (f *Facts) ownPlaces() []place.Place {
	var files []string
	if f.owner != nil {
		files = f.owner.OwnFiles()
	}
	if f.Workspace != nil {
		files = slices.Concat(files, f.Workspace.OwnFiles)
	}
	places := make([]place.Place, 0, len(files))
	for _, file := range files {
		if own := place.Of(file); own.Absolute() {
			places = append(places, own)
		}
	}
	return places
}
