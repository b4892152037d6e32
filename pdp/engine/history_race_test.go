package engine_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// allowedOf makes a call many times at once, spread over engines.
func allowedOf(t *testing.T, times int, call pdp.Call, engines ...*engine.Engine) int {
	var allowed atomic.Int64
	var all sync.WaitGroup
	for i := range times {
		all.Go(func() {
			if got := engines[i%len(engines)].Decide(t.Context(), call); got.Allowed() {
				allowed.Add(1)
			} else if got.Rule == "" {
				t.Errorf("no rule denied the call: %s", got.Reason)
			}
		})
	}
	all.Wait()
	return int(allowed.Load())
}

// deployOnce has one engine take a test's call and another its result.
func deployOnce(t *testing.T, engines ...*engine.Engine) {
	for range 5 {
		test := about("test", "a")
		giveResult(t, engines[len(engines)-1], test, expect(t, engines[0], test, pdp.Allow).ResultToken, "passed")
		if got := allowedOf(t, 50, about("deploy", "a"), engines...); got != 1 {
			t.Fatalf("%d of 50 deploys passed", got)
		}
	}
}

func TestOneOfFiftyDeploysPasses(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	deployOnce(t, e)
}

const historyChildVariable = "REGENT_TEST_HISTORY_STATE"

// TestHistoryChild is the process that other tests start. It calls each tool that it is
// sent ten times at once, and prints how many passed.
func TestHistoryChild(t *testing.T) {
	state := os.Getenv(historyChildVariable)
	if state == "" {
		t.Skip("It runs only as another test's child.")
	}
	e, _ := start(t, withTools(t, historyTools), engine.Options{State: state})
	for tools := bufio.NewScanner(os.Stdin); tools.Scan(); {
		fmt.Println(allowedOf(t, 10, about(tools.Text(), "a"), e))
	}
}

type historyChild struct {
	*exec.Cmd
	tools   io.Writer
	answers io.Reader
}

func startHistoryChild(t *testing.T, state string) historyChild {
	self, _ := os.Executable()
	c := historyChild{Cmd: exec.CommandContext(t.Context(), self, "-test.run=^TestHistoryChild$")}
	c.Env, c.Stderr = append(os.Environ(), historyChildVariable+"="+state), os.Stderr
	c.tools, _ = c.StdinPipe()
	c.answers, _ = c.StdoutPipe()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() })
	return c
}

// passes has each child call a tool, all at once.
func passes(t *testing.T, tool string, children ...historyChild) (total int) {
	for _, c := range children {
		_, _ = io.Copy(c.tools, strings.NewReader(tool+"\n"))
	}
	for _, c := range children {
		var n int
		if _, err := fmt.Fscanln(c.answers, &n); err != nil {
			t.Fatal(err)
		}
		total += n
	}
	return total
}

func TestHistoryAcrossProcesses(t *testing.T) {
	state := t.TempDir()
	var children []historyChild
	for range 5 {
		children = append(children, startHistoryChild(t, state))
	}
	for range 5 {
		passes(t, "sign", children...)
		if got := passes(t, "deploy", children...); got != 1 {
			t.Fatalf("%d of 50 deploys passed", got)
		}
	}
	if passes(t, "post", children[0])+passes(t, "read", children[0]) != 20 {
		t.Fatal("an untainted call was refused")
	}
	for _, c := range children {
		_ = c.Process.Kill()
		_ = c.Wait()
	}
	if got := passes(t, "post", startHistoryChild(t, state)); got != 0 {
		t.Errorf("%d tainted calls passed after a kill", got)
	}
}
