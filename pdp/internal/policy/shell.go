package policy

import (
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// Shell is one "shell" block: where a tool's commands are, which may run, or
// both.
type Shell struct {
	Origin

	// Paths is empty in a block that only holds rules. Like EnterFrom and Cwd,
	// each starts at args.
	Paths []Path
	Form  toolspec.Form
	// Enter says whether the server presses Enter after a terminal's text,
	// unless EnterFrom names the arguments that do.
	Enter     bool
	EnterFrom []Path
	// TerminalID may also be the path "server".
	TerminalID *Path
	Cwd        *Path
	Optional   bool

	Deny            []Pattern
	RequireApproval []Pattern
	Allow           []Pattern
	// HasAllow tells an empty allow list, which allows nothing, from none.
	HasAllow bool
	Presets  []Located[string]
	Default  Located[Action]
	// Unresolved has an entry for each cause that the block sets: "syntax",
	// "dynamic", "partial" or "editing".
	Unresolved  map[string]Located[Action]
	AllowWrites []Located[string]
	Replies     []string
	Except      []Exception
	Wrappers    []programs.Wrapper
}

// Wrappers returns those of all the entries' blocks.
func Wrappers(entries []*Entry) (all []programs.Wrapper) {
	for _, entry := range entries {
		for _, block := range entry.Shell {
			all = append(all, block.Wrappers...)
		}
	}
	return all
}

// Pattern is shell words that match commands.
type Pattern struct {
	Origin
	Text   string
	OnDeny string
}
