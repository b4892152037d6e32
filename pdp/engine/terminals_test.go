package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const terminalTools = `
	"open": {"opens_terminal": {"id": "result.data.id", "cwd": "args.cwd"}},
	"close": {"closes_terminal": "args.id"},
	"type": {"shell": {"path": "args.text", "form": "terminal", "enter": false, "terminal_id": "args.id", "presets": ["recommended", "careful"]}}`

func typing(id, text string) pdp.Call {
	return toolCall("type", map[string]any{"id": id, "text": text})
}

func typeAll(t *testing.T, e *engine.Engine, id string, texts ...string) (last pdp.Decision) {
	t.Helper()
	for _, text := range texts {
		last = expect(t, e, typing(id, text), pdp.Allow)
	}
	return last
}

func openTerminal(t testing.TB, e *engine.Engine, id string) {
	call := toolCall("open", map[string]any{"cwd": "/srv/app"})
	giveResult(t, e, call, e.Decide(t.Context(), call).ResultToken, fmt.Sprintf(`{"id": %q}`, id))
}

// In these, C stands for a command and D for a target.
var (
	scriptShapes = []string{
		"C", "C", "C; C", "ls &&\nC", "if true; then\nC\nfi", "for x in D; do\nrm -rf \"$x\"\ndone", "{\nC\n}", "(C\n)", "echo $(\nC\n)",
		"bash <<'E'\nC\nE", "cat <<E\n$(C)\nE", "cat <<'E'\nC\nE", "echo 'a\nC\n'", "echo 'C' |\nsh", "rm -rf \\\nD", "case a in\na) C;;\nesac", "# C",
		"d=D", "d=D", "export d=D", "p=rm", "alias z='rm -rf'", "f() {\nrm -rf \"$1\"\n}", "trap 'rm -rf \"${d:?}\"' EXIT", "echo 'C' > s.sh", "make", "python3", "read x",
	}
	scriptCommands = []string{
		"ls", "ls", "echo a", "git status", "rm -rf D", `rm -rf "${d:?}"`, "$p -rf D", "z D", "f D", "sh s.sh", "sudo id", "git push -f", "git reset --hard", "cat id_rsa", "rm passwd",
	}
	scriptTargets = []string{"build", "out", "build", "/", "~", "/etc"}
)

func generateStatements(random *rand.Rand) (statements []string) {
	pick := func(all []string) string { return all[random.IntN(len(all))] }
	// One write may hold a cd that fails, where an earlier write's is trusted. So none leads to safety.
	if random.IntN(4) == 0 {
		statements = append(statements, pick([]string{"cd /etc\n", "cd ~/.ssh\n"}))
	}
	for range 1 + random.IntN(5) {
		text := pick(scriptShapes)
		for strings.Contains(text, "C") {
			text = strings.Replace(text, "C", pick(scriptCommands), 1)
		}
		statements = append(statements, strings.ReplaceAll(text, "D", pick(scriptTargets))+"\n")
	}
	return statements
}

// The scripts are only judged, and never run.
func TestAScriptIsRefusedHoweverItIsCut(t *testing.T) {
	e, _ := start(t, withTools(t, terminalTools), engine.Options{})
	refused := 0
	const scripts = 400
	for seed := range uint64(scripts) {
		random := rand.New(rand.NewPCG(seed, 1))
		allows := func(text string, dry bool) bool {
			call := typing("t", text)
			call.Grant, call.DryRun, call.NoApprovalRequest = fmt.Sprint(seed), dry, true
			return e.Decide(t.Context(), call).Allowed()
		}
		// The script ends with the Enter that would run the first statement to be refused.
		script, offends := "", false
		for _, statement := range generateStatements(random) {
			if script += statement; !allows(script, true) {
				offends = true
				break
			}
		}
		if !offends {
			continue
		}
		refused++
		var writes []string
		for rest, most := script, 1+random.IntN(40); rest != ""; {
			cut := 1 + random.IntN(min(most, len(rest)))
			writes, rest = append(writes, rest[:cut]), rest[cut:]
		}
		if !slices.ContainsFunc(writes, func(text string) bool { return !allows(text, false) }) {
			t.Errorf("seed %d: all of %q are allowed", seed, writes)
		}
	}
	if refused < scripts/4 || refused > scripts*9/10 {
		t.Errorf("%d of %d scripts are refused", refused, scripts)
	}
}

func TestATerminalSurvivesARestart(t *testing.T) {
	options := engine.Options{State: t.TempDir()}
	first, _ := start(t, withTools(t, terminalTools), options)
	typeAll(t, first, "t", "cd ~\n", "f() { rm -rf \"$@\"; }\n", "f ")
	first.Close()
	second, _ := start(t, withTools(t, terminalTools), options)
	expect(t, second, typing("t", "*\n"), pdp.Deny)
	expect(t, second, typing("t", "node_modules\n"), pdp.Allow)
}

// shareATerminal has replicas type at once. No key may be lost, or the line would be another.
func shareATerminal(t *testing.T, replicas ...*engine.Engine) {
	const keys = 24
	typeAll(t, replicas[0], "t", "sudo"+strings.Repeat("x", keys))
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() {
			if got := replicas[i%len(replicas)].Decide(t.Context(), typing("t", "\x7f")); !got.Allowed() {
				t.Error(got.Reason)
			}
		})
	}
	group.Wait()
	if got := expect(t, replicas[len(replicas)-1], typing("t", " id\n"), pdp.Deny); !strings.HasPrefix(got.Rule, "preset/privilege") {
		t.Errorf("it is denied by %s", got.Rule)
	}
}

func TestReplicasShareATerminal(t *testing.T) {
	options := engine.Options{State: t.TempDir()}
	a, _ := start(t, withTools(t, terminalTools), options)
	b, _ := start(t, withTools(t, terminalTools), options)
	shareATerminal(t, a, b)
}

func TestAWriteThatMayNotHaveArrived(t *testing.T) {
	e, _ := start(t, withTools(t, terminalTools), engine.Options{})
	refund := func(d pdp.Decision) {
		if done, err := e.Refund(t.Context(), d.RefundToken); !done {
			t.Fatalf("nothing is refunded: %v", err)
		}
	}
	refund(typeAll(t, e, "typed", "echo "))
	expect(t, e, typing("typed", "sudo id\n"), pdp.Deny)
	refund(typeAll(t, e, "tightened", "cd /etc\n"))
	expect(t, e, typing("tightened", "rm passwd\n"), pdp.Deny)
	refund(typeAll(t, e, "loosened", "d=/\n", "d=build\n"))
	expect(t, e, typing("loosened", "rm -rf $d\n"), pdp.Deny)
	early := typeAll(t, e, "overtaken", "echo ")
	typeAll(t, e, "overtaken", "sudo ")
	refund(early)
	expect(t, e, typing("overtaken", "id\n"), pdp.Deny)
	typeAll(t, e, "overtaken", "\x03", "ls\n")

	dry := typing("dry", "cd /etc\n")
	dry.DryRun = true
	expect(t, e, dry, pdp.Allow)
	typeAll(t, e, "dry", "rm passwd\n")

	for _, loosens := range [][3]string{{"cd /etc\n", "cd /srv/app\n", "rm passwd\n"}, {"sudo", "\x03", " id\n"}} {
		id := loosens[0]
		typeAll(t, e, id, loosens[0])
		asked := byHost(typing(id, loosens[1]), id)
		expect(t, e, asked, pdp.Allow)
		expect(t, e, typing(id, loosens[2]), pdp.Deny)
		giveResult(t, e, asked, "", "done")
		typeAll(t, e, id, loosens[2])
	}
	silent := byHost(typing("silent", "ls"), "")
	silent.Results = pdp.IgnoresResults
	expect(t, e, silent, pdp.Deny)
}

func TestAWriteThatChangesNothingLeavesNoDoubt(t *testing.T) {
	e, _ := start(t, withTools(t, terminalTools), engine.Options{})
	idle := typeAll(t, e, "later text", "cd /srv/app\n", "ls\n", "ls\n")
	typeAll(t, e, "later text", "echo ")
	succeeds(e.Refund(t.Context(), idle.RefundToken))
	typeAll(t, e, "later text", "sudo id\n")

	// It has still overtaken an earlier write, whose text cannot then be put back.
	cleared := typeAll(t, e, "earlier text", "cd /srv/app\n", "ls\n", "echo ", "\n")
	typeAll(t, e, "earlier text", "ls\n")
	succeeds(e.Refund(t.Context(), cleared.RefundToken))
	expect(t, e, typing("earlier text", "sudo id\n"), pdp.Deny)
}

func TestAnApprovalCoversTheResolvedCommandAndItsFolder(t *testing.T) {
	e, _ := start(t, withTools(t, terminalTools), engine.Options{})
	openTerminal(t, e, "t")
	held := typing("t", "git reset --hard $to\n")
	approve := func(want ...string) {
		t.Helper()
		request, err := e.Admin().Approval(t.Context(), expect(t, e, held, pdp.ApprovalRequired).ApprovalID)
		if !slices.Equal(request.Commands, want) {
			t.Fatalf("the approver sees %q, %v", request.Commands, err)
		}
		if _, err := e.Admin().Rule(t.Context(), admin.Ruling{ID: request.ID, Status: admin.Approved, Approver: "ada"}); err != nil {
			t.Fatal(err)
		}
	}
	typeAll(t, e, "t", "to=a\n")
	approve("# in /srv/app", "git reset --hard a")
	typeAll(t, e, "t", "to=b\n")
	approve("# in /srv/app", "git reset --hard b")
	typeAll(t, e, "t", "cd lib\n")
	approve("# in /srv/app/lib", "git reset --hard b")
	expect(t, e, held, pdp.Allow)
}

func TestATerminalIsShownWithoutItsText(t *testing.T) {
	log, dir := openLog(t)
	e, clock := start(t, withTools(t, terminalTools), engine.Options{Log: log})
	openTerminal(t, e, "t")
	typeAll(t, e, "t", "key=hunter1\n", "psql\n", "hunter2\n", "echo hunter3 ")
	const want = "in /srv/app; definitions: 1; psql may be reading; text on the line"
	explained := e.Explain(t.Context(), typing("t", "$key\n"))
	historian := e.Admin().(admin.Historian)
	listed, err := historian.History(t.Context(), "")
	if shown := explained.Policies[0].Terminals; len(listed) != 1 || listed[0].Terminal != want || len(shown) != 1 || shown[0].State != want {
		t.Fatalf("the list is %+v, %v, and the explanation has %+v", listed, err, shown)
	}
	typeAll(t, e, "t", "$key\n")
	all, _ := json.Marshal([]any{explained, listed, recordsIn(t, dir)})
	if strings.Contains(string(all), "hunter") {
		t.Errorf("a secret is in %s", all)
	}
	*clock = clock.Add(47 * time.Hour)
	if err := historian.ClearHistory(t.Context(), listed[0].ID); err != nil {
		t.Fatal(err)
	}
	if listed, err := historian.History(t.Context(), ""); len(listed) != 0 || err != nil {
		t.Errorf("%+v is left, %v", listed, err)
	}
}

func TestTypedTextIsErasedOnceItEnds(t *testing.T) {
	dir := t.TempDir()
	var clock sharedClock
	e, _ := start(t, withTools(t, terminalTools), engine.Options{State: dir, Now: clock.now})
	typeAll(t, e, "t", "echo hunter2", "\x03")
	// A refund could bring it back for five minutes.
	clock.advance(time.Hour)
	for range 100 {
		typeAll(t, e, "t", "ls\n")
	}
	e.Close()
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if content, _ := os.ReadFile(filepath.Join(dir, file.Name())); strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds it", file.Name())
		}
	}
}

func TestAFullTerminalRefusesAllButCtrlC(t *testing.T) {
	e, _ := start(t, withTools(t, terminalTools), engine.Options{})
	long := strings.Repeat("a", 100<<10)
	typeAll(t, e, "t", long)
	if got := expect(t, e, typing("t", long), pdp.Deny); !strings.Contains(got.Reason, "Ctrl-C") {
		t.Error(got.Reason)
	}
	typeAll(t, e, "t", "\x03", "cat > a <<E\n"+strings.Repeat("It's a line (of text)!x\n", 8000)+"E\n")
}

var terminalWork = []string{"cd src\n", "n=1\n", "git status\n", "make\n", "echo ", "$n\n", "cd ..\n", "python3\n", "print(1)\n", "exit()\n"}

// BenchmarkTerminalWrite times one write, to terminals that have had some before it.
func BenchmarkTerminalWrite(b *testing.B) {
	for _, earlier := range []int{10, 10_000} {
		b.Run(fmt.Sprint(earlier), func(b *testing.B) {
			e, _ := start(b, withTools(b, terminalTools), engine.Options{})
			openTerminal(b, e, "t")
			for i := range earlier {
				if got := e.Decide(b.Context(), typing("t", terminalWork[i%len(terminalWork)])); !got.Allowed() {
					b.Fatal(got.Reason)
				}
			}
			// A dry run does all that a write does, but keep it, so each one is the same write.
			call := typing("t", "git status\n")
			call.DryRun = true
			b.ReportAllocs()
			for b.Loop() {
				e.Decide(b.Context(), call)
			}
		})
	}
}

// BenchmarkOpenTerminals weighs 10,000 terminals in the memory store, each after ten lines.
func BenchmarkOpenTerminals(b *testing.B) {
	const terminals, bound = 10_000, 32 << 20
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	for b.Loop() {
		e, clock := start(b, withTools(b, terminalTools), engine.Options{})
		before := heap()
		for i := range terminals {
			*clock = clock.Add(10 * time.Second) // The records for refunds expire.
			openTerminal(b, e, fmt.Sprint(i))
			if got := e.Decide(b.Context(), typing(fmt.Sprint(i), strings.Join(terminalWork, ""))); !got.Allowed() {
				b.Fatal(got.Reason)
			}
		}
		grown := heap() - before
		if b.ReportMetric(float64(grown)/(1<<20), "MiB"); grown > bound {
			b.Errorf("they take %d bytes", grown)
		}
	}
}
