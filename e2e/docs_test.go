package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var updateDocs = flag.Bool("update", false, "rewrite the output of the commands in the docs")

// block is a fenced block: its language, its title if any, and its content.
var block = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?\\n(.*?)^```$")

func TestDocs(t *testing.T) {
	for _, page := range []string{"../README.md", "../docs/guide.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) { newReader(t).followPage(page) })
	}
}

// followPage saves each block that has a title as that file, and runs each
// command of a console block in a shell, whose output must be what the page shows.
func (r *reader) followPage(page string) {
	actual := block.ReplaceAllStringFunc(string(must(os.ReadFile(page))), func(whole string) string {
		switch match := block.FindStringSubmatch(whole); {
		case match[2] != "":
			r.save(match[2], match[3])
		case match[1] == "console" && (r.startEnvoy != nil || !envoyCommand.MatchString(whole)) && (r.hasStockTools || !stockCommand.MatchString(whole)):
			return r.follow(whole, match[3])
		}
		return whole
	})
	if r.commands == 0 {
		r.Error("the page has no commands")
	}
	if *updateDocs {
		check(r.T, os.WriteFile(page, []byte(actual), 0o644))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reader has a folder of their own, with regent on the PATH and as bin/regent.
type reader struct {
	*testing.T
	dir      string
	addr     string
	commands int
	// startEnvoy returns the MCP endpoint of an example. Without it, blocks that
	// start Envoy are passed over.
	startEnvoy func(config string) (url string)
	endpoint   string
	// Without hasStockTools, blocks that run opa or Regal are passed over.
	hasStockTools bool
}

const (
	defaultAddr     = "127.0.0.1:9191"
	defaultEndpoint = "http://127.0.0.1:8080/mcp"
)

// offlineRegal keeps Regal from asking for its latest release.
const offlineRegal = "REGAL_DISABLE_VERSION_CHECK=true"

func newReader(t *testing.T) *reader {
	r := &reader{T: t, dir: t.TempDir(), addr: defaultAddr, endpoint: defaultEndpoint}
	check(t, os.Mkdir(filepath.Join(r.dir, "bin"), 0o700))
	check(t, os.Symlink(binary, filepath.Join(r.dir, "bin", "regent")))
	return r
}

// save also holds a file that the project ships to what the page shows of it.
func (r *reader) save(name, content string) {
	if shipped, err := os.ReadFile(filepath.Join("..", name)); err == nil && string(shipped) != content {
		r.Errorf("the page shows another %s than the project has", name)
	}
	check(r.T, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
	check(r.T, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

// follow runs a console block, and returns it with the output that it really has.
func (r *reader) follow(whole, session string) string {
	actual := "```console\n"
	for line := range strings.Lines(session) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			r.commands++
			actual += line + r.run(command)
		}
	}
	if actual += "```"; actual != whole && !*updateDocs {
		r.Errorf("the page shows\n%s\nbut that gives\n%s", whole, actual)
	}
	return actual
}

var (
	serveCommand = regexp.MustCompile(`regent serve -p (\S+)\n`)
	stockCommand = regexp.MustCompile(`(?m)^\$ (opa|regal) `)
	envoyCommand = regexp.MustCompile(`envoy -c examples/(\S+)`)
)

func (r *reader) run(command string) string {
	// The service gets a free port, and the page leaves out its log.
	if match := serveCommand.FindStringSubmatch(command); match != nil {
		r.addr, _ = serve(r.T, filepath.Join(r.dir, match[1]), r.TempDir())
		return ""
	}
	if match := envoyCommand.FindStringSubmatch(command); match != nil {
		r.endpoint = r.startEnvoy(match[1])
		return ""
	}
	shell := exec.CommandContext(r.Context(), "sh", "-c", strings.NewReplacer(defaultAddr, r.addr, defaultEndpoint, r.endpoint).Replace(command))
	shell.Dir = r.dir
	shell.Env = append(os.Environ(), offlineRegal, "PATH="+filepath.Join(r.dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, _ := shell.CombinedOutput() // A refusal exits with 1, and shows in the output.
	return string(output)
}
