package pdp

// Workspace is what an enforcement point on the agent's own machine, such as a
// coding agent's hook, knows about a call. It vouches for all of it.
//
// With a Workspace, the terminal and database tools that Regent knows are judged
// even if the policy does not say where their commands or SQL are.
type Workspace struct {
	// Projects are the absolute paths of the folders in which the work started.
	Projects []string `json:"projects,omitempty"`
	// Dir is the absolute path of the folder that relative paths start from.
	Dir string `json:"dir,omitempty"`
	// Files are what the tool itself reads, writes and deletes, apart from any
	// commands that it runs.
	Files []FileUse `json:"files,omitempty"`
	// OwnFiles are the absolute paths of the enforcement point's own files, which
	// the preset self guards.
	OwnFiles []string `json:"own_files,omitempty"`
}

// FileUse is one thing that a call does with a file.
type FileUse struct {
	Access Access `json:"access"`
	Path   string `json:"path,omitempty"`
	// Tree says that all that is under a folder is affected too.
	Tree bool `json:"tree,omitempty"`
	// Glob says that a * or ? in Path is a wildcard.
	Glob bool `json:"glob,omitempty"`
}

// Access is what is done with a file. A call with any other is denied.
type Access string

// The kinds of access.
const (
	// Read takes in a file's content, as opposed to its name or size.
	Read   Access = "read"
	Write  Access = "write"
	Delete Access = "delete"
)
