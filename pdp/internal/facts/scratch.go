package facts

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var (
	inMemory = lazy.Regexp(`^(file:)?:memory:|^file:.*[?&]mode=memory|^$`)
	// temporaryStart matches an expansion that gives a temporary file or folder.
	temporaryStart  = lazy.Regexp("^(\\$\\{?(TMPDIR|TMP|TEMP|RUNNER_TEMP)\\b|(\\$\\(|`)mktemp\\b)")
	temporaryFolder = lazy.Regexp(`^(/private)?(/tmp|/var/tmp|/var/folders|/dev/shm)/`)
	// reachesOut matches what lets a session work on another database.
	reachesOut = lazy.Regexp(`(?i)\battach\b|\.(op|rea|conn)\w*\s`)
)

// onScratchDatabase reports whether a client works only on a database that is in
// memory or in a temporary folder, and not in the project.
func (b *builder) onScratchDatabase(c *command) bool {
	if c.Input != nil && reachesOut().MatchString(c.Input.String()) || slices.ContainsFunc(c.Args, func(arg word.Word) bool {
		return arg.Splits && !isTemporary(arg) || strings.HasSuffix(arg.Head(), "-init") || reachesOut().MatchString(arg.String())
	}) {
		return false
	}
	for _, reading := range c.read() {
		file, isFile := reading.Database()
		if !isFile {
			return false
		}
		if name, known := file.Value(); known && inMemory().MatchString(name) || isTemporary(file) {
			continue
		}
		if slices.ContainsFunc(b.foldersOf(c.Dirs), func(folder place.Place) bool { return !b.isScratch(folder.Resolve(file)) }) {
			return false
		}
	}
	return true
}

func isTemporary(path word.Word) bool {
	return len(path.Parts) > 0 && path.Parts[0].Kind != word.Literal && temporaryStart().MatchString(path.Parts[0].Text) &&
		!strings.Contains(path.String(), "..")
}

func (b *builder) isScratch(p place.Place) bool {
	_, inProject := p.Under(b.start)
	return temporaryFolder().MatchString(p.Full()) && (!inProject || !temporaryFolder().MatchString(b.start.Full()))
}
