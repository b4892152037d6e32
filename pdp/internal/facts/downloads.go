package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/scripts"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Downloads returns the shell scripts that a call downloads and leaves unread, and those
// that it reads. Only a name such as install.sh counts: nobody can read a downloaded
// binary, and reading other files need not touch the store.
func (f *Facts) Downloads(needs compiler.Needs) (changes []ScriptChange) {
	if !needs.Kind("runs") {
		return nil
	}
	blocks, tool := f.blocks(needs.Entries), f.toolUses(needs.Entries)
	if blocks = slices.DeleteFunc(slices.Clone(blocks), lacksScripts); len(blocks)+len(tool) == 0 {
		return nil
	}
	b := f.newBuilder(needs, blocks, tool)
	b.downloads = map[string]string{}
	for _, block := range blocks {
		b.addBlock(block)
	}
	for _, t := range tool {
		for _, use := range t.uses {
			b.noteDownloads([]touch{{use.Access, place.Written(t.dir).Resolve(use.Word)}}, nil)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(b.downloads)) {
		c := ScriptChange{Path: at, Effect: scripts.Appends, Downloader: b.downloads[at]}
		if c.Downloader == "" {
			c.Effect = scripts.Reads
		}
		changes = append(changes, c)
	}
	return changes
}

func lacksScripts(b block) bool {
	isScript := func(w word.Word) bool { return len(w.Parts) > 0 && bash.HasScriptEnding(w.Parts[len(w.Parts)-1].Text) }
	return b.problem != nil ||
		!slices.ContainsFunc(b.Commands, func(c bash.Command) bool { return slices.ContainsFunc(c.Args, isScript) }) &&
			!slices.ContainsFunc(b.Redirects, func(r bash.Redirect) bool { return isScript(r.Target) })
}

// noteDownloads takes the files of one command, whose output may come from some
// downloaders. A command that writes another file copies what it reads, and shows nothing.
func (b *builder) noteDownloads(touched []touch, downloaders []string) {
	for _, t := range touched {
		copies := func(to touch) bool {
			return to.access == programs.Write && to.place != t.place && !strings.HasPrefix(to.place.String(), "/dev/")
		}
		switch at := t.place.String(); {
		case !bash.HasScriptEnding(at) || !isNamed(at):
		case t.access == programs.Write && len(downloaders) > 0:
			b.downloads[b.call.located(at)] = downloaders[0]
		case t.access == programs.ReadFile && !slices.ContainsFunc(touched, copies):
			b.downloads[b.call.located(at)] = ""
		}
	}
}
