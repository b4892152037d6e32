package status

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// guard is a command that runs the hook or the proxy.
type guard struct {
	*Entry
	call    settings.Invocation
	project string
	// reinstall is the command that wrote it, or "" if a person did.
	reinstall string
}

// inspect takes the name of the server in the log, and a hook's host.
func (g guard) inspect(ctx context.Context, server string, host *settings.Host) {
	g.inspectProgram()
	if g.Policy = g.call.Flag("--pdp"); g.Policy != "" {
		return
	}
	source := rules.Source{Policy: cmp.Or(g.call.Flag("-p", "--policy"), "policy.json"), Config: g.call.Flag("-c", "--config")}.From(g.project)
	if g.Policy = source.Path(); host != nil {
		source.Spares = service.SpareFolder(g.call.Flag("--state"))
	}
	g.findLastCall(ctx, server, source)
	if set := g.load(source, host != nil); set != nil && set.Config == nil && host != nil {
		g.probe(ctx, set.Policies, host)
	}
	if slices.Contains(g.call.Flags, "--shadow") {
		g.State = Unguarded
		g.warn("It only logs what the policy would refuse.", "Remove --shadow from the command.")
	}
}

func (g guard) inspectProgram() {
	fix := "Correct the program's path in the settings."
	if g.call.Program == settings.OnPath {
		fix = "Put this regent on the PATH."
	} else if g.reinstall != "" {
		fix = "Run '" + g.reinstall + "'."
	}
	program, err := exec.LookPath(g.call.Program)
	if err != nil {
		g.fail("The program "+g.call.Program+" is missing, so no call goes through.", fix)
	} else if own, err := os.Executable(); err == nil && !sameContent(own, program) {
		g.warn("It runs "+program+", which is another build than this regent.", fix)
	}
}

func sameContent(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() || os.SameFile(infoA, infoB) {
		return os.SameFile(infoA, infoB)
	}
	textA, errA := os.ReadFile(a)
	textB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}

func (g guard) load(source rules.Source, isHook bool) *rules.Set {
	validate := "regent validate -p " + settings.Quote(source.Policy)
	if source.Config != "" {
		validate = "regent validate -c " + settings.Quote(source.Config)
	}
	restore := "Restore it."
	if g.reinstall != "" && isHook {
		restore = "Restore it, or write a new one with '" + g.reinstall + "'."
	} else if g.reinstall != "" {
		restore = "Restore it, or run 'regent uninstall mcp " + settings.Quote(g.Server) + "' and then '" + g.reinstall + "'."
	}
	set, err := source.Load()
	_, missing := os.Stat(source.Path())
	switch {
	case err != nil && errors.Is(missing, fs.ErrNotExist):
		g.fail("The policy is missing, so no call goes through.", restore)
	case err != nil:
		first, _, _ := strings.Cut(err.Error(), "\n")
		g.fail("The policy does not load, so no call goes through: "+first, "Mend what '"+validate+"' lists.")
	case set.FromSpare:
		g.warn("The policy is missing, perhaps in a stash or on another branch. Its last version stays in force.", restore)
	case len(set.Warnings()) > 0:
		g.warn("The policy has warnings, such as: "+set.Warnings()[0].String(), "Mend what '"+validate+"' lists.")
	}
	return set
}

// probes are calls that the policy which init writes today does not simply allow. They are never run.
var probes = []struct{ command, what, fix string }{
	{"rm -rf /", "The policy allows destructive commands.", `Give the shell tool a "shell" block with the presets "recommended" and "careful".`},
	{"terraform destroy", "The policy does not ask before what cannot be undone.", `Add "careful" to its "presets".`},
}

func (g guard) probe(ctx context.Context, policies engine.Policies, host *settings.Host) {
	e, err := engine.New(policies, engine.Options{Deadline: time.Minute})
	if err != nil {
		g.fail(err.Error(), "")
		return
	}
	defer e.Close()
	for _, p := range probes {
		arguments, _ := json.Marshal(map[string]string{"command": p.command}) // strings always encode
		if e.Decide(ctx, pdp.Call{Caller: pdp.Caller{Server: host.Name}, Tool: host.ShellTool, Arguments: arguments}).Allowed() {
			g.warn(p.what, p.fix)
			return
		}
	}
}

// findLastCall tells two guards of one name apart by their policies, where each has one.
func (g guard) findLastCall(ctx context.Context, server string, source rules.Source) {
	state, err := service.StateLocation(g.call.Flag("--state"))
	if err != nil {
		g.fail(err.Error(), "Correct --state in the settings.")
		return
	}
	folder, err := service.LogFolder(g.call.Flag("--log"), state)
	if g.Logged = err == nil && folder != "" && (server != "" || source.Config == ""); !g.Logged {
		return
	}
	for record, err := range decisionlog.ReadBackward(ctx, folder, decisionlog.Query{Server: server}) {
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err != nil {
			g.Logged = false
			g.warn("The log cannot be read: "+err.Error(), "")
			return
		}
		// A shared command names its policy by the end of this path, and a spare copy's path ends with it.
		if source.Config != "" || record.Policy != "" && (strings.HasSuffix(record.Policy, source.Policy) || record.Policy == g.call.Flag("-p", "--policy")) {
			g.LastCall = record.Time
			return
		}
	}
}
