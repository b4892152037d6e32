package starter

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/settings"
)

const exclusionHeading = "# Regent's hook, with this machine's paths\n"

// tellGit keeps a hook that names this machine's paths out of commits. That also
// keeps "git stash -u" from taking it away, after which nothing would be guarded.
func (a *Agent) tellGit(ctx context.Context, file string) (notes []string) {
	if a.User {
		return nil
	}
	hooks, _ := a.Host.Hooks(file) // init has just read the file
	if slices.ContainsFunc(hooks, settings.Hook.IsShared) {
		exclude(ctx, file, false)
		if a.Shared {
			notes = append(notes, "Commit the settings and the policy. Everyone then needs regent on their PATH; without it, every call is blocked.")
			for _, path := range []string{file, a.Path} {
				if _, err := git(ctx, "check-ignore", "--quiet", "--", path); err == nil {
					notes = append(notes, "Warning: Git ignores "+path+", so a clone will lack it. Add it with 'git add --force'.")
				}
			}
		}
		if _, err := exec.LookPath(settings.OnPath); err != nil {
			notes = append(notes, "Warning: regent is not on your PATH.")
		}
		return notes
	}
	share := "'regent init " + a.Host.Name + " --shared' writes a hook that can be committed."
	if isTracked(ctx, file) {
		return []string{"Git tracks these settings, which now hold this machine's paths. " + share}
	}
	if exclude(ctx, file, true) {
		return []string{"Git now ignores these settings here, as they hold this machine's paths. " + share}
	}
	return nil
}

func isTracked(ctx context.Context, file string) bool {
	_, err := git(ctx, "ls-files", "--error-unmatch", "--", ":(literal)"+file)
	return err == nil
}

func git(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	return string(out), err
}

// exclude adds a file of the project in this folder to the repository's own list of
// ignored files, or takes it out. It reports whether the list changed.
func exclude(ctx context.Context, file string, excluded bool) bool {
	out, err := git(ctx, "rev-parse", "--git-path", "info/exclude", "--show-prefix")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 3 {
		return false
	}
	list, path := lines[0], "/"+lines[1]+filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file)
	entry := exclusionHeading + regexp.MustCompile(`[*?\[\\]`).ReplaceAllString(path, `\$0`) + "\n"
	before, err := os.ReadFile(list)
	if err != nil && !os.IsNotExist(err) || strings.Contains(string(before), entry) == excluded {
		return false
	}
	// The entry goes first, where it needs no line break before it.
	after := entry + string(before)
	if !excluded {
		after = strings.Replace(string(before), entry, "", 1)
	}
	return os.MkdirAll(filepath.Dir(list), 0o755) == nil && source.Replace(source.FollowLinks(list), []byte(after), 0o644) == nil
}
