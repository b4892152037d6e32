package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/internal/source"
)

// OwnFiles returns the absolute paths of all that the view decides by, which the
// preset self guards.
func (v *view) OwnFiles() []string {
	files := slices.Concat(v.ownFiles(), v.policies.ownFiles())
	if v.options.OwnFiles != nil {
		files = append(files, v.options.OwnFiles()...)
	}
	return files
}

func (p *Policy) ownFiles() []string { return p.own() }

func (bindings Bindings) ownFiles() (files []string) {
	for _, b := range bindings {
		for _, p := range slices.Concat(b.Policies, b.Shadow) {
			files = append(files, p.own()...)
		}
	}
	return files
}

func isFolder(state string) bool {
	return state != "" && state != StateMemory && !strings.Contains(state, "://")
}

// programAndState returns a function that finds the running program and its state.
func programAndState(state string) func() []string {
	return sync.OnceValue(func() []string {
		var files []string
		if program, err := os.Executable(); err == nil {
			files = append(files, program)
		}
		if isFolder(state) {
			files = append(files, filepath.Join(state, "regent.db"))
		}
		return source.AllNames(files...)
	})
}
