package cli

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"regent": func() {
		if len(os.Args) > 1 {
			os.Args = slices.Insert(os.Args, 2, patience[os.Args[1]]...)
		}
		os.Exit(Run(""))
	}})
}

// patience keeps a busy machine from turning a verdict into a denial. A script's own flags
// come later, and so overrule these.
var patience = map[string][]string{
	"check": {"--deadline=1m"},
	"proxy": {"--deadline=1m"},
	"hook":  {"--deadline=1m", "--timeout=1m"},
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptsIn("testdata/script")) }

// scriptsIn describes a folder of scripts, which read like terminal sessions.
func scriptsIn(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[serverKey{}] = &runningServer{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  statusCommand,
			"until":   untilCommand,
			"capture": captureOutput,
			"serve":   serveInBackground,
			"await":   awaitLog,
			"sighup":  signalServer(syscall.SIGHUP),
			"sigterm": signalServer(syscall.SIGTERM),
		},
	}
}

// statusCommand is "status N PROGRAM ARGS...": exec, and demand exit status N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want %s", got, args[0])
	}
}

// untilCommand is "until REGEXP PROGRAM ARGS...": exec until the output has a match.
func untilCommand(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if ts.Check(ts.Exec(args[1], args[2:]...)); regexp.MustCompile(args[0]).MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("the output never had %s", args[0])
}

// captureOutput is "capture NAME REGEXP": set a variable to the first group in the last output.
func captureOutput(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

type runningServer struct {
	cmd *exec.Cmd
	log string
	// read is how much of the log "await" has passed.
	read int
}

type serverKey struct{}

// serveInBackground is "serve ARGS...": start regent serve on free ports, and
// set $ADDR and $HTTP to their addresses.
func serveInBackground(ts *testscript.TestScript, _ bool, args []string) {
	s := serverOf(ts)
	*s = runningServer{log: ts.MkAbs("serve.log")}
	log, err := os.Create(s.log)
	ts.Check(err)
	defer log.Close()
	s.cmd = exec.Command("regent", append([]string{"serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--deadline", "30s"}, args...)...)
	s.cmd.Dir, s.cmd.Stderr = ts.MkAbs("."), log
	s.cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+ts.Getenv("XDG_STATE_HOME"), "GORACE=atexit_sleep_ms=0")
	ts.Check(s.cmd.Start())
	cmd := s.cmd
	ts.Defer(func() {
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
	})
	addrs := s.await(ts, `grpc=(\S+) http=(\S+)`)
	ts.Setenv("ADDR", string(addrs[1]))
	ts.Setenv("HTTP", string(addrs[2]))
}

// awaitLog is "await REGEXP": wait for the server to log a match.
func awaitLog(ts *testscript.TestScript, _ bool, args []string) { serverOf(ts).await(ts, args[0]) }

func (s *runningServer) await(ts *testscript.TestScript, pattern string) [][]byte {
	line := regexp.MustCompile(pattern + `.*\n`)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		log, err := os.ReadFile(s.log)
		ts.Check(err)
		if match := line.FindSubmatch(log[s.read:]); match != nil {
			s.read += bytes.Index(log[s.read:], match[0]) + len(match[0])
			return match
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the server did not log %q:\n%s", pattern, log)
		}
	}
}

// signalServer sends a signal. After SIGTERM the server must exit with 0.
func signalServer(signal syscall.Signal) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		cmd := serverOf(ts).cmd
		ts.Check(cmd.Process.Signal(signal))
		if signal == syscall.SIGTERM {
			ts.Check(cmd.Wait())
		}
	}
}

func serverOf(ts *testscript.TestScript) *runningServer {
	return ts.Value(serverKey{}).(*runningServer)
}
