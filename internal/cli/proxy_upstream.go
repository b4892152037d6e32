package cli

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/regent/regent/adapters/proxy"
)

// upstreamFlags say how to reach a remote MCP server. No error repeats a flag's
// value or a variable's name, as a slip can put the secret itself there.
type upstreamFlags struct {
	url     string
	headers []string
	bearer  string
}

func (f *upstreamFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "upstream", "", "the `URL` of a Streamable HTTP server")
	flags.StringArrayVar(&f.headers, "header-env", nil, "send the upstream a header from the environment, as `HEADER=VARIABLE`; may be repeated")
	flags.StringVar(&f.bearer, "bearer-env", "", "send the upstream the bearer token in this environment `variable`")
}

func (f *upstreamFlags) resolve() (proxy.Upstream, error) {
	upstream := proxy.Upstream{Header: http.Header{}}
	if f.url == "" {
		return upstream, nil
	}
	u, err := url.Parse(f.url)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return upstream, errors.New("--upstream must be an http or https URL, such as https://mcp.example.com/mcp")
	}
	upstream.URL = u
	for _, pair := range f.headers {
		name, variable, found := strings.Cut(pair, "=")
		if !found || !httpguts.ValidHeaderFieldName(name) {
			return upstream, errors.New("--header-env takes HEADER=VARIABLE, such as X-Api-Key=API_KEY")
		}
		value, err := headerFromEnv(variable)
		if err != nil {
			return upstream, fmt.Errorf("--header-env %s: %w", name, err)
		}
		upstream.Header.Add(name, value)
	}
	if f.bearer != "" {
		token, err := headerFromEnv(f.bearer)
		if err != nil {
			return upstream, fmt.Errorf("--bearer-env: %w", err)
		}
		upstream.Header.Set("Authorization", "Bearer "+token)
	}
	return upstream, nil
}

func headerFromEnv(variable string) (string, error) {
	value := strings.TrimSpace(os.Getenv(variable))
	switch {
	case value == "":
		return "", errors.New("the variable is empty or not set; give its name, with no $")
	case !httpguts.ValidHeaderFieldValue(value):
		return "", errors.New("the variable holds a control character")
	}
	return value, nil
}

// launchers run the program that their first argument names.
var launchers = []string{"npx", "bunx", "pnpx", "uvx", "node", "bun", "python", "python3", "ruby"}

// launcherSwitches take no value, so what follows one is still the program.
var launcherSwitches = []string{"-y", "--yes", "-q", "--quiet", "-m", "-u"}

var notInName = regexp.MustCompile(`[^a-z0-9.]+`)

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
	readable = strings.Trim(notInName.ReplaceAllString(strings.ToLower(readable), "-"), "-.")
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
