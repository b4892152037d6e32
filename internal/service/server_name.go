package service

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// launchers run the program that their first argument names.
var launchers = []string{"npx", "bunx", "pnpx", "uvx", "node", "bun", "python", "python3", "ruby"}

// launcherSwitches take no value, so what follows one is still the program.
var launcherSwitches = []string{"-y", "--yes", "-q", "--quiet", "-m", "-u"}

var notInName = lazy.Regexp(`[^a-z0-9.]+`)

// serverName makes a name that is the same for the same command or URL, and
// differs for any other. Its readable part is from the program or the host;
// arguments, paths and queries may hold secrets, and go only into a short hash.
func serverName(command []string, u *url.URL) string {
	var readable, whole string
	if u != nil {
		anonymous := *u
		anonymous.User = nil
		readable, whole = u.Hostname(), anonymous.String()
	} else {
		readable, whole = programName(command), strings.Join(anchored(command), "\x00")
	}
	readable = strings.Trim(notInName().ReplaceAllString(strings.ToLower(readable), "-"), "-.")
	hash := sha256.Sum256([]byte(whole))
	return fmt.Sprintf("%.48s-%x", cmp.Or(readable, "server"), hash[:4])
}

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh", ".jar"}

// anchored makes the paths of a program and its scripts absolute, so that
// "node index.js" in two folders is two servers. It goes by spelling alone: were
// it to look for files, an agent could make one and get fresh counts.
func anchored(command []string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		isPath := i == 0 && filepath.Base(word) != word || slices.Contains(scriptExtensions, filepath.Ext(word))
		if path, err := filepath.Abs(word); err == nil && isPath {
			command[i] = path
		}
	}
	return command
}

func programName(command []string) string {
	name := bareName(command[0])
	if !slices.Contains(launchers, name) {
		return name
	}
	i := slices.IndexFunc(command[1:], func(arg string) bool { return !slices.Contains(launcherSwitches, arg) })
	if i < 0 || strings.HasPrefix(command[1+i], "-") || strings.Contains(command[1+i], "://") {
		return name
	}
	return bareName(command[1+i])
}

// bareName drops a program's folder or scope, its version and its extension.
func bareName(program string) string {
	name, _, _ := strings.Cut(filepath.Base(program), "@")
	return strings.TrimSuffix(name, filepath.Ext(name))
}
