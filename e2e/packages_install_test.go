//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An installer works in a folder outside the checkout.
type installer struct {
	*testing.T
	dir string
	env []string
}

func (in installer) run(program string, args ...string) string {
	in.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(in.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = in.dir, append(os.Environ(), in.env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		in.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// packageRepository returns a git repository that holds the source of one package, where the project has it.
func packageRepository(t *testing.T, folder string) string {
	repo := installer{T: t, dir: t.TempDir()}
	check(t, fs.WalkDir(os.DirFS(".."), folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{"node_modules", "dist", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(repo.dir, path), 0o700)
		}
		return os.WriteFile(filepath.Join(repo.dir, path), must(os.ReadFile(filepath.Join("..", path))), 0o600)
	}))
	check(t, os.WriteFile(filepath.Join(repo.dir, ".gitignore"), must(os.ReadFile("../.gitignore")), 0o600))
	check(t, os.WriteFile(filepath.Join(repo.dir, "package.json"), must(os.ReadFile("../package.json")), 0o600))
	repo.run("git", "init", "--quiet", "--initial-branch", "main")
	repo.run("git", "add", ".")
	repo.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--no-gpg-sign", "-m", "Add the package")
	return repo.dir
}

// followReadme saves a package's example, and requires the output that its README shows.
func (in installer) followReadme(folder, program string) {
	var address, session string
	for _, match := range block.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join("..", folder, "README.md")))), -1) {
		kind, title, text := match[1], match[2], match[3]
		path := filepath.Join(in.dir, title)
		if title != "" {
			// A busy machine could miss the default timeout.
			patient := strings.NewReplacer(`"127.0.0.1:9191", {`, `"`+address+`", { timeoutMs: 60000,`, `"127.0.0.1:9191"`, `"`+address+`", timeout=60`)
			check(in.T, os.WriteFile(path, []byte(patient.Replace(text)), 0o600))
		}
		if title == "policy.json" {
			address, _ = serve(in.T, path, in.TempDir())
		} else if kind == "console" {
			session = text
		}
	}
	command, want, _ := strings.Cut(strings.TrimPrefix(session, "$ regent serve -p policy.json &\n$ "), "\n")
	if got := in.run(program, strings.Fields(command)[1:]...); got != want || want == "" {
		in.Errorf("%s printed %q, and the README shows %q", command, got, want)
	}
}

func TestPackagesInstallPython(t *testing.T) {
	const folder = "adapters/python"
	repo := packageRepository(t, folder)
	build := installer{T: t, dir: t.TempDir()}
	build.run(packagePython, "-m", "build", "--no-isolation", "--outdir", ".", filepath.Join(repo, folder))
	wheel := must(filepath.Glob(filepath.Join(build.dir, "*.whl")))[0]

	for name, url := range map[string]string{"wheel": "file://" + wheel, "git": "git+file://localhost" + repo + "#subdirectory=" + folder} {
		t.Run(name, func(t *testing.T) {
			in := installer{T: t, dir: t.TempDir()}
			// With no index, the pinned packages must satisfy what this one declares.
			in.run(packagePython, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--prefix", "installed",
				"regent-sdk[mcp,openai-agents,langchain] @ "+url)
			site := must(filepath.Glob(filepath.Join(in.dir, "installed/lib/*/site-packages")))[0]
			must(os.Stat(filepath.Join(site, "regent/py.typed")))
			in.env = []string{"PYTHONPATH=" + site}
			in.followReadme(folder, packagePython)
			in.run(packagePython, "-c", `import regent, sys; assert not {"mcp", "agents", "langchain", "pydantic"} & sys.modules.keys()`)
		})
	}
}

func TestPackagesInstallTypeScript(t *testing.T) {
	const folder = "adapters/typescript"
	source := must(filepath.Abs("../" + folder))
	build := installer{T: t, dir: t.TempDir()}
	build.run("npm", "pack", source)
	archive := must(filepath.Glob(filepath.Join(build.dir, "*.tgz")))[0]

	for name, url := range map[string]string{"archive": archive, "git": "git+file://" + packageRepository(t, folder)} {
		t.Run(name, func(t *testing.T) {
			in := installer{T: t, dir: t.TempDir(), env: []string{
				"npm_config_prefer_offline=true", "npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false",
			}}
			check(t, os.WriteFile(filepath.Join(in.dir, "package.json"), []byte("{}"), 0o600))
			in.run("npm", "install", url)
			in.followReadme(folder, "node")
			in.run(filepath.Join(source, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "example.mts")
		})
	}
}
