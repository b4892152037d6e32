// Package place works out which paths a word may name, from its text and the
// working directory alone.
package place

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// While a path is cleaned, marks stand for what is not literal text in it.
const (
	markUnknown = "\x02"
	// markGlob stands on both sides of pattern syntax.
	markGlob = "\x03"
	// markUser is the name of the home folder that ~ stands for.
	markUser = "\x04"
	// markBelow is some of the paths in a tree, as find picks them.
	markBelow = "\x05"
	marks     = markUnknown + markGlob + markUser + markBelow

	ownHome = "/home/" + markUser
	// somewhere begins a path whose start is unknown.
	somewhere = "?"
)

var show = strings.NewReplacer(markUnknown, "${?}", markGlob, "", markUser, "${USER}", markBelow, "${...}")

// sanitise keeps the marks, and the ends of a [Place.Glob], out of a word's text.
func sanitise(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= rune(markBelow[0]) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// Place is a cleaned path. It begins with / if it is absolute, with . or .. if
// it starts at the project, and with ? if its start is unknown.
type Place struct {
	marked string
	// inexact is set if something unknown went into it, even if cleaning has
	// removed that.
	inexact bool
}

// Project is the folder that a call starts in when it names none.
var Project = Place{marked: "."}

// Written returns the place that a text names from the project, where a leading
// ~ is a home.
func Written(text string) Place { return Project.Resolve(word.Path(text)) }

// Resolve returns the place that w names when p is the working directory.
func (p Place) Resolve(w word.Word) Place {
	return p.join(mark(w))
}

// Of returns the place that a path names, in which no character is special.
func Of(path string) Place { return Project.join(sanitise(path), false) }

// join is [Place.Resolve] for a marked text.
func (p Place) join(text string, inexact bool) Place {
	if len(text) > 2 && text[1] == ':' {
		text = withoutDriveLetter(text)
	}
	switch {
	case strings.HasPrefix(text, "/"):
		return Place{path.Clean(text), inexact}
	case strings.HasPrefix(text, markUnknown):
		_, rest, _ := strings.Cut(text, "/")
		return Place{somewhere + strings.TrimSuffix(path.Clean("/"+rest), "/"), true}
	case strings.HasPrefix(p.marked, somewhere):
		return Place{somewhere + strings.TrimSuffix(path.Clean(p.marked[1:]+"/"+text), "/"), true}
	}
	joined := path.Clean(p.marked + "/" + text)
	if joined[0] != '/' && joined != "." && joined != ".." && !strings.HasPrefix(joined, "../") {
		joined = "./" + joined
	}
	return Place{joined, inexact || p.inexact}
}

// mark writes w as one text, and reports whether any of it is unknown.
func mark(w word.Word) (text string, inexact bool) {
	if text, known := w.Value(); known {
		return sanitise(text), false
	}
	var b strings.Builder
	for i, part := range w.Parts {
		switch {
		case part.Kind == word.Literal:
			b.WriteString(sanitise(part.Text))
		case part.Kind == word.Home:
			b.WriteString(home(part.Text))
		case part.Kind == word.Here && i == 0:
			b.WriteString("./")
			inexact = inexact || len(w.Parts) > 1 && !strings.HasPrefix(w.Parts[1].Text, "/")
		case part.Kind == word.Glob:
			b.WriteString(markGlob + strings.ReplaceAll(sanitise(part.Text), "/", "") + markGlob)
			inexact = true
		case part.Kind == word.Below && part.Text == "*" && i == len(w.Parts)-1:
			inexact = true
		case part.Kind == word.Below:
			b.WriteString("/" + markBelow)
			inexact = true
		default:
			b.WriteString(markUnknown)
			inexact = true
		}
	}
	return b.String(), inexact
}

func home(user string) string {
	switch user {
	case "":
		return ownHome
	case "root":
		return "/root"
	}
	return "/home/" + sanitise(user)
}

// Candidates returns every place that a deny rule should take w for. An unknown
// expansion before a slash may be empty, and a glob may lead into a home.
func (p Place) Candidates(w word.Word) []Place {
	places := []Place{p.Resolve(w)}
	if emptied, changed := withoutUnknownFolders(w); changed {
		places = append(places, p.Resolve(emptied))
	}
	for _, place := range places {
		places = append(places, place.homesMatched()...)
	}
	return slices.DeleteFunc(places, func(p Place) bool { return p.marked == somewhere })
}

func withoutUnknownFolders(w word.Word) (emptied word.Word, changed bool) {
	if len(w.Parts) < 2 {
		return w, false
	}
	beforeSlash, named := false, false
	for _, part := range slices.Backward(w.Parts) {
		// A failure is rare, so it counts only where it would leave all of the root.
		if part.Kind == word.Unknown && beforeSlash && (part.Empty == word.Anytime || part.Empty == word.OnFailure && !named) {
			changed = true
			continue
		}
		named = named || part.Kind == word.Literal && strings.Trim(part.Text, "/.") != ""
		beforeSlash = part.Kind == word.Literal && strings.HasPrefix(part.Text, "/")
		emptied.Parts = append(emptied.Parts, part)
	}
	slices.Reverse(emptied.Parts)
	return emptied, changed
}

// homesMatched returns the places in a home that a glob in the first component
// could match, as /h*/me does.
func (p Place) homesMatched() (places []Place) {
	if !strings.HasPrefix(p.marked, "/") {
		return nil
	}
	first, rest, _ := strings.Cut(p.marked[1:], "/")
	if !strings.Contains(first, markGlob) {
		return nil
	}
	for _, folder := range [...]string{"home", "Users", "root"} {
		if couldMatch(first, folder) {
			places = append(places, Place{path.Join("/", folder, rest), true})
		}
	}
	return places
}

// Len returns about how long the path is.
func (p Place) Len() int { return len(p.marked) }

// Exact reports whether the place is one known path.
func (p Place) Exact() bool { return !p.inexact }

// Full returns the path with a home spelt out, if it was written so.
func (p Place) Full() string { return shown(p.marked) }

// String returns the path with ~ for any home. A glob stands as it was written,
// anything unknown as ${?}, and some of what is in a tree as ${...}.
func (p Place) String() string { return shown(p.folded()) }

func shown(marked string) string {
	if strings.ContainsAny(marked, marks) {
		return show.Replace(marked)
	}
	return marked
}

func (p Place) folded() string {
	home, rest := splitHome(p.marked)
	if home == "" {
		return p.marked
	}
	return "~" + rest
}

// Parent returns the folder that holds p, and p's name in it.
func (p Place) Parent() (folder Place, name string) {
	return p.Resolve(word.Of("..")), p.Name()
}

// From returns the way from start to p. It begins with a dot, and one more for
// each folder that it climbs: ./a, ../a, .../a.
func (p Place) From(start Place) (way string, found bool) {
	if p.marked[0] != start.marked[0] || strings.HasPrefix(p.marked, somewhere) {
		return "", false
	}
	to, from := components(p.marked), components(start.marked)
	for len(to) > 0 && len(from) > 0 && to[0] == from[0] {
		to, from = to[1:], from[1:]
	}
	if slices.Contains(from, "..") {
		return "", false
	}
	dots := 1 + len(from)
	for ; len(to) > 0 && to[0] == ".."; to = to[1:] {
		dots++
	}
	return shown(strings.Join(append([]string{strings.Repeat(".", dots)}, to...), "/")), true
}

func components(marked string) []string {
	return slices.DeleteFunc(strings.Split(marked, "/"), func(name string) bool { return name == "" || name == "." })
}
