package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// passesLines has the filters that may well pass on most lines as they are.
var passesLines = table.Set("cat tac sort uniq shuf tee tr")

// likelyPaths returns the paths that a command probably prints, for xargs to be
// judged on besides whatever else it may read.
func likelyPaths(name string, c call) *programs.Listing {
	switch args := c.words[1:]; {
	case name == "ls":
		return listedBy(args)
	case c.stdin.paths == nil:
	case passesLines[name], (name == "grep" || name == "egrep") && programs.Read(name, args)[0].Has("-v"):
		return &programs.Listing{Paths: c.stdin.paths.Paths, Null: c.stdin.paths.Null, Likely: true}
	}
	return nil
}

// listedBy returns what ls prints: an operand itself, or the names in that folder.
func listedBy(args []word.Word) *programs.Listing {
	reading := &programs.Read("ls", args)[0]
	listing := &programs.Listing{Likely: true}
	for _, i := range reading.Operands {
		if reading.Has("-d") || args[i].Has(word.Glob) && !strings.HasSuffix(args[i].String(), "/") {
			listing.Paths = append(listing.Paths, args[i])
		}
	}
	if len(reading.Operands) == 0 || len(listing.Paths) < len(reading.Operands) {
		listing.Paths = append(listing.Paths, word.Word{Parts: []word.Part{{Kind: word.Glob, Text: "*"}}})
	}
	if reading.Has("-l") || slices.ContainsFunc(args, func(arg word.Word) bool { return arg.Splits }) {
		return nil
	}
	return listing
}
