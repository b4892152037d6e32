//go:build unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
)

var (
	// settingInExample finds NAME=VALUE in a unit or a Dockerfile, and name and value in a manifest.
	settingInExample = regexp.MustCompile(`(?m)^(?:Environment=|ENV | +- \{name: )([A-Z_]+)(?:=|, value: )"?([^"}\n]+)`)
	// argumentsInExample finds what Regent is given in each of the three.
	argumentsInExample = regexp.MustCompile(`(?m)^(?:ExecStart=\S+ |CMD \[| +args: \[)("?serve[^\]\n]*)`)
	variableInExample  = regexp.MustCompile(`REGENT_[A-Z_]+`)
	probeInExample     = regexp.MustCompile(`httpGet: \{path: ([^,]+), port: monitor\}`)
)

// TestDeploymentExamples starts the service with each example's arguments and
// variables. Its folders are moved under a new root, and its ports to free ones.
func TestDeploymentExamples(t *testing.T) {
	help := string(must(exec.Command(binary, "serve", "--help").Output()))
	for _, path := range []string{"Dockerfile", "examples/systemd/regent.service", "examples/kubernetes/workload.yaml"} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, root := string(must(os.ReadFile("../"+path))), t.TempDir()
			for _, variable := range variableInExample.FindAllString(text, -1) {
				if !strings.Contains(help, "[$"+variable+"]") {
					t.Errorf("serve has no %s", variable)
				}
			}
			s := launch(t, exampleCommand(t, text, root))
			if got := overExtAuthz(t, s.grpc)("ci", "run", `{"command": "ls"}`); got != pdp.Allow {
				t.Errorf("a call got %s", got)
			}
			if _, err := os.Stat(root + "/var/lib/regent/regent.db"); err != nil {
				t.Errorf("the state is not where it may be written: %v", err)
			}
			for _, probe := range probeInExample.FindAllStringSubmatch(text, -1) {
				if got := sendHTTP(t, http.MethodGet, "http://"+s.monitor+probe[1], nil); got.status != http.StatusOK {
					t.Errorf("%s gave %d", probe[1], got.status)
				}
			}
		})
	}
}

func exampleCommand(t *testing.T, text, root string) *exec.Cmd {
	args := strings.Fields(strings.NewReplacer(`"`, "", ",", "").Replace(argumentsInExample.FindStringSubmatch(text)[1]))
	// The test reads the service's messages as text.
	cmd := exec.Command(binary, append(args, "--grpc", "127.0.0.1:0", "--http", "off", "--stderr-format", "text", "--deadline", maxWait.String())...)
	cmd.Dir = root + "/etc/regent"
	check(t, os.CopyFS(cmd.Dir, os.DirFS("../examples/kubernetes")))
	cmd.Env = []string{}
	for _, setting := range settingInExample.FindAllStringSubmatch(text, -1) {
		switch name, value := setting[1], setting[2]; value[0] {
		case '/':
			cmd.Env = append(cmd.Env, name+"="+root+value)
		case ':':
			cmd.Env = append(cmd.Env, name+"=127.0.0.1:0")
		default:
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}
