// Package scripts keeps the verdicts of the shell scripts that an agent has written, in
// a store's notes. It keeps neither their texts nor their paths.
//
// A note holds the versions of all files of one name, since a command often gives
// only the name, from a folder that is not known.
package scripts

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/store"
)

const (
	// maxVersions bounds one note.
	maxVersions = 256
	// maxFollowed bounds the files that one script is followed into.
	maxFollowed = 64
)

// ErrFull refuses a write that would take one name past its limit.
var ErrFull = errors.New("256 scripts of this name are remembered, which is the limit")

var errDamaged = errors.New("the record of a script is damaged")

// File names a file without giving its path away.
type File struct {
	Key  string `json:"key"`
	Path string `json:"path"`
	// Start is the path's first character: / or ~ if it is absolute, and . if it is
	// relative. It is empty if the folder is not known.
	Start string `json:"start,omitempty"`
}

// FileAt returns the file at a path in the form of package place. Files outlast a session.
func FileAt(owner history.Owner, at string) File {
	f := File{Key: "script:" + digest(owner, path.Base(at)), Path: digest(owner, at)}
	if !strings.ContainsAny(at, "?*{") {
		f.Start = strings.Replace(at[:1], "~", "/", 1)
	}
	return f
}

func digest(owner history.Owner, name string) string {
	text := strconv.AppendBool(make([]byte, 0, 256), owner.Shadow)
	for _, part := range [...]string{owner.Policy, owner.Grant, name} {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// is reports whether two files of one name are the same, or else whether they may be.
func (f File) is(other File) (surely, maybe bool) {
	surely = f.Start != "" && f.Path == other.Path
	return surely, surely || f.Start == "" || f.Start != other.Start
}

// Finding is what a rule says of a script, if a certain tool runs it.
type Finding struct {
	Tool    string      `json:"tool"`
	Verdict pdp.Verdict `json:"verdict"`
	Rule    string      `json:"rule"`
	// Revision is the policy's at the time. In another, Rule may point to a different rule.
	Revision string `json:"revision,omitempty"`
}

// Content is what is known of a script's text.
type Content struct {
	Findings []Finding `json:"findings,omitempty"`
	// Runs has the other files that it runs.
	Runs []File `json:"runs,omitempty"`
	// Doubt says that the file may not hold it.
	Doubt bool `json:"doubt,omitempty"`
}

// IsEmpty reports whether running it could never be refused.
func (c Content) IsEmpty() bool { return len(c.Findings)+len(c.Runs) == 0 }

// version is a content that a file may have.
type version struct {
	Content
	File    File          `json:"file"`
	Expires store.Instant `json:"expires"`
	// ReplacedBy is the decision whose call, if it ran, has removed it.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

func load(book *store.Notebook, key string) ([]version, error) {
	stored := book.Get(key)
	if stored == nil {
		return nil, nil
	}
	var versions []version
	if json.Unmarshal(stored, &versions) != nil {
		return nil, errDamaged
	}
	return slices.DeleteFunc(versions, func(v version) bool { return v.Expires <= book.Now() }), nil
}

// edit replaces the versions in a note.
func edit(book *store.Notebook, key, holder string, change func([]version) []version) error {
	versions, err := load(book, key)
	if err != nil {
		return err
	}
	if versions = change(versions); len(versions) > maxVersions {
		return ErrFull
	}
	note := store.Note{Key: key, Holder: holder}
	for _, v := range versions {
		note.Expires = max(note.Expires, v.Expires)
	}
	note.Value, err = json.Marshal(versions)
	book.Put(note)
	return err
}

// Contents returns what a file may hold.
func Contents(book *store.Notebook, file File) (contents []Content, err error) {
	versions, err := load(book, file.Key)
	for _, v := range versions {
		if surely, maybe := file.is(v.File); maybe {
			v.Doubt = v.Doubt || !surely
			contents = append(contents, v.Content)
		}
	}
	return contents, err
}

// Run returns what is found in a file and in those that it runs. Where the finding may
// be of a text that is not there, a denial becomes a question.
func Run(book *store.Notebook, file File) (findings []Finding, err error) {
	type step struct {
		File
		doubt bool
	}
	steps := []step{{File: file}}
	for i := 0; i < len(steps) && i < maxFollowed; i++ {
		contents, err := Contents(book, steps[i].File)
		if err != nil {
			return nil, err
		}
		for _, c := range contents {
			doubt := c.Doubt || steps[i].doubt
			for _, finding := range c.Findings {
				if doubt {
					finding.Verdict = pdp.ApprovalRequired
				}
				if !slices.Contains(findings, finding) {
					findings = append(findings, finding)
				}
			}
			for _, other := range c.Runs {
				if next := (step{other, doubt}); !slices.Contains(steps, next) {
					steps = append(steps, next)
				}
			}
		}
	}
	return findings, nil
}
