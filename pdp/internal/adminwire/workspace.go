package adminwire

import (
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// FromWorkspace returns nil for nil.
func FromWorkspace(w *pdp.Workspace) *regentv1.Workspace {
	if w == nil {
		return nil
	}
	message := &regentv1.Workspace{Dir: text(w.Dir)}
	for _, project := range w.Projects {
		message.Projects = append(message.Projects, text(project))
	}
	for _, file := range w.OwnFiles {
		message.OwnFiles = append(message.OwnFiles, text(file))
	}
	for _, use := range w.Files {
		message.Files = append(message.Files, &regentv1.FileUse{Access: string(use.Access), Path: text(use.Path), Tree: use.Tree, Glob: use.Glob})
	}
	return message
}

// ToWorkspace undoes [FromWorkspace].
func ToWorkspace(message *regentv1.Workspace) *pdp.Workspace {
	if message == nil {
		return nil
	}
	w := &pdp.Workspace{Projects: message.GetProjects(), Dir: message.GetDir(), OwnFiles: message.GetOwnFiles()}
	for _, use := range message.GetFiles() {
		w.Files = append(w.Files, pdp.FileUse{Access: pdp.Access(use.GetAccess()), Path: use.GetPath(), Tree: use.GetTree(), Glob: use.GetGlob()})
	}
	return w
}
