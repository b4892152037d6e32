//go:build e2e && unix

package e2e

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	installVersion = "v1.2.3-test"
	goreleaser     = "../bin/goreleaser"
)

func TestInstall(t *testing.T) {
	url := publishCheckout(t)
	clone := func(t *testing.T) string {
		dir := t.TempDir()
		runIn(t, dir, "git", "clone", "--quiet", url, ".")
		return dir
	}

	t.Run("from an archive", func(t *testing.T) {
		name := fmt.Sprintf("regent_%s_%s_%s", installVersion, runtime.GOOS, runtime.GOARCH)
		archive := makeDist(t, clone(t), name+".tar.gz")
		if again := makeDist(t, clone(t), name+".tar.gz"); !bytes.Equal(archive, again) {
			t.Error("two clones give different archives")
		}
		home := t.TempDir()
		check(t, os.WriteFile(filepath.Join(home, "download.tar.gz"), archive, 0o600))
		runIn(t, home, "tar", "-xzf", "download.tar.gz")
		for file, want := range map[string]string{
			"LICENSE": "License", "README.md": "# Regent", "NOTICES": "open-policy-agent/opa/LICENSE",
			"completions/regent.bash": "bash completion", "completions/_regent": "#compdef regent",
			"completions/regent.fish": "complete -c regent", "completions/regent.ps1": "Register-ArgumentCompleter",
		} {
			if !strings.Contains(string(must(os.ReadFile(filepath.Join(home, name, file)))), want) {
				t.Errorf("%s lacks %q", file, want)
			}
		}
		wantInstalled(t, filepath.Join(home, name, "regent"))
	})

	t.Run("from a clone", func(t *testing.T) {
		source, program := clone(t), filepath.Join(t.TempDir(), "regent")
		runIn(t, source, "make", "build")
		runIn(t, source, "install", "bin/regent", program)
		check(t, os.RemoveAll(source))
		wantInstalled(t, program)
	})

	t.Run("as a library", func(t *testing.T) {
		const module = "github.com/regent/regent"
		source, app := clone(t), t.TempDir()
		check(t, os.CopyFS(app, os.DirFS("../examples/go/embedded")))
		// With the checksums at hand, a warm module cache needs no network.
		runIn(t, app, "cp", filepath.Join(source, "go.sum"), ".")
		runIn(t, app, "go", "mod", "init", "example.com/app")
		runIn(t, app, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+source)
		got := runIn(t, app, "env", "CGO_ENABLED=0", "go", "run", "-mod=mod", "-trimpath", ".")
		if !strings.Contains(got, `{"amount": 20}: allowed`) || !strings.Contains(got, `{"amount": 900}: Refunds above 500`) {
			t.Errorf("the program printed:\n%s", got)
		}
	})
}

// runIn returns a command's output. Settings that an outer make, or the user's
// git, would pass on are left out.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "GIT_") || strings.HasPrefix(setting, "MAKEFLAGS=") || strings.HasPrefix(setting, "VERSION=")
	}), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// publishCheckout commits the working tree, as it is, to a repository of the
// test's own, and tags it as a release.
func publishCheckout(t *testing.T) (url string) {
	repository := t.TempDir()
	runIn(t, repository, "git", "init", "--quiet", "--bare")
	git := []string{"--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message", "Release"}, {"tag", installVersion}} {
		runIn(t, "..", "git", slices.Concat(git, args)...)
	}
	return "file://" + repository
}

// makeDist returns this platform's archive, having checked its checksum.
func makeDist(t *testing.T, source, name string) []byte {
	runIn(t, source, "make", "dist", "GORELEASER="+must(filepath.Abs(goreleaser)), "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	archive := must(os.ReadFile(filepath.Join(source, "dist", name)))
	sums := string(must(os.ReadFile(filepath.Join(source, "dist", "SHA256SUMS"))))
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); sums != want {
		t.Errorf("SHA256SUMS is %q, want %q", sums, want)
	}
	check(t, os.RemoveAll(source))
	return archive
}

// wantInstalled gets decisions from a program that has only an empty home, and
// a policy that needs the embedded Rego library.
func wantInstalled(t *testing.T, program string) {
	home := t.TempDir()
	const policy = `{"version": "1", "default": "deny", "tools": {"run": {"shell": {"path": "args.command", "deny": ["rm -r -f"]}}}}`
	check(t, os.WriteFile(filepath.Join(home, "policy.json"), []byte(policy), 0o600))
	regent := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home}
		return cmd
	}
	s := launch(t, regent(serviceCommand().Args[1:]...))
	for want, args := range map[string][]string{
		"regent " + installVersion + " ":  {"version"},
		"allow":                           {"check", "--pdp", s.grpc, "run", `{"command": "ls"}`},
		"deny by /tools/run/shell/deny/0": {"check", "--pdp", s.grpc, "run", `{"command": "sudo rm -fr x"}`},
	} {
		if out, err := regent(args...).CombinedOutput(); !bytes.HasPrefix(out, []byte(want)) {
			t.Errorf("%v printed %q, want %q: %v", args, out, want, err)
		}
	}
	if runtime.GOOS == "linux" {
		file := must(elf.Open(program))
		defer file.Close()
		if file.Section(".interp") != nil {
			t.Error("the program is not static")
		}
	}
}
