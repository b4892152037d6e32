//go:build unix

package terminal

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var conversations = flag.Int("conversations", 300, "how many conversations TestConversationsAgree has")

// The recorders of a conversation. ask takes one line from the terminal, as a program that
// the catalogue lacks might, and head stands for one that it knows.
var talkers = map[string]string{"ra": "", "rb": "", "rf": "exit 1", "ask": "read -r line", "head": "read -r line"}

// talkSetup keeps the shell open at Ctrl-D, and records the programs that it cannot find.
const talkSetup = `command_not_found_handle() { printf '%s\0' "$PWD" $# "$@" >>"$LOG"; return 127; }; IGNOREEOF=99
bind 'set convert-meta off'; bind 'set input-meta on'`

// ranProgram is one run of a recorder.
type ranProgram struct {
	dir  string
	argv []string
}

// stage is where conversations run. Its PATH has only the recorders.
type stage struct{ bash, root string }

// depth is more folders than one conversation can descend, so that each cd works.
const depth = 40

func newStage(t *testing.T) stage {
	path, err := exec.LookPath("bash")
	if err != nil || exec.Command(path, "-c", "((BASH_VERSINFO >= 5))").Run() != nil {
		t.Skip("needs bash 5")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	s, files := stage{path, root}, map[string]string{"rc": talkSetup}
	for name, then := range talkers {
		files["bin/"+name] = fmt.Sprintf("#!/bin/sh\nprintf '%%s\\0' \"$PWD\" $(($#+1)) %s \"$@\" >>\"$LOG\"\n%s\n", name, then)
	}
	for _, dir := range []string{"bin", "home" + strings.Repeat("/d", depth), "work" + strings.Repeat("/d", depth)} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(root, dir), 0o700)
		}
	}
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte(text), 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// talk is an interactive bash on a stage.
type talk struct {
	t   *testing.T
	tty *os.File
	pid int
	log string
	// seen is how much of the log has been read.
	seen int
	// patience is how many looks in a row must find it at rest.
	patience int
	ended    bool
}

func (s stage) start(t *testing.T, patience int) (c *talk, stop func()) {
	log := filepath.Join(s.root, "log")
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(s.bash, "--rcfile", s.root+"/rc", "-i")
	cmd.Dir = s.root + "/work"
	cmd.Env = []string{"PATH=" + s.root + "/bin", "HOME=" + s.root + "/home", "LOG=" + log, "TERM=xterm", "LC_ALL=C.UTF-8", "INPUTRC=/dev/null", "HISTFILE="}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		t.Skipf("needs a pseudo-terminal: %v", err)
	}
	var drained sync.WaitGroup
	drained.Go(func() {
		for buffer := make([]byte, 4096); ; {
			if _, err := tty.Read(buffer); err != nil {
				return
			}
		}
	})
	c = &talk{t: t, tty: tty, pid: cmd.Process.Pid, log: log, patience: patience}
	c.await()
	return c, func() {
		_ = cmd.Process.Kill() // The hang-up ends a program that is still reading.
		_ = cmd.Wait()
		drained.Wait()
		tty.Close()
	}
}

// await returns once the terminal is empty and all of its processes sleep. No key can ask
// for that, since a program may swallow it.
func (c *talk) await() {
	last, same := "", 0
	for deadline := time.Now().Add(15 * time.Second); same < c.patience; time.Sleep(200 * time.Microsecond) {
		if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.pid)); bytes.Contains(stat, []byte(") Z ")) {
			c.ended = true
			return
		}
		if now, asleep := activity(c.pid); asleep && now == last {
			same++
		} else {
			last, same = now, 0
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("the terminal does not come to rest: %s", last)
		}
	}
}

// activity returns how much a process and those under it have read, and whether they all sleep.
func activity(pid int) (text string, asleep bool) {
	read := func(name string) string {
		content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // It may have ended.
		return string(content)
	}
	_, state, _ := strings.Cut(read("stat"), ") ")
	text, _, _ = strings.Cut(read("io"), "\n")
	asleep = strings.HasPrefix(state, "S")
	for child := range strings.FieldsSeq(read(fmt.Sprintf("task/%d/children", pid))) {
		var id int
		_, _ = fmt.Sscan(child, &id) // The kernel writes only numbers.
		more, sleeps := activity(id)
		text, asleep = text+child+more, asleep && sleeps
	}
	return text, asleep
}

// send types keys, and returns the programs that ran.
func (c *talk) send(keys string) (ran []ranProgram) {
	// A line goes at a time, as from a person. The kernel would edit what is typed ahead.
	for piece := range strings.SplitAfterSeq(keys, "\r") {
		if _, err := c.tty.WriteString(piece); err != nil && !c.ended {
			c.t.Fatal(err)
		}
		c.await()
	}
	log, err := os.ReadFile(c.log)
	if err != nil {
		c.t.Fatal(err)
	}
	log = log[:bytes.LastIndexByte(log, 0)+1]
	for fields := strings.Split(string(log[c.seen:]), "\x00"); len(fields) > 2; {
		var n int
		if _, err := fmt.Sscan(fields[1], &n); err != nil || 2+n >= len(fields) {
			c.t.Logf("two programs wrote to the log at once, so the conversation ends here: %q", log)
			c.ended = true
			return nil
		}
		ran, fields = append(ran, ranProgram{fields[0], fields[2 : 2+n]}), fields[2+n:]
	}
	c.seen = len(log)
	return ran
}

// conversation returns some writes. Its only paths are the stage's folders, and it has no
// redirection of output, so it is harmless however it is cut and edited.
func (g generator) conversation(root string) (writes []string) {
	for range 3 + g.IntN(6) {
		var text string
		switch g.IntN(10) {
		case 0:
			text = g.pick("cd d", "cd d; ra", "cd", "cd ~/d", "cd "+root+"/work", "(cd d)", "pushd d", "cd d && cd ..", "ra && cd d")
		case 1:
			text = g.pick("v=rb", "v='ra -x'", "v=a", "unset v", "v+=b", "alias q='rb -q'", "alias q=ra", "unalias q", "f() { rb \"$@\"; }", "p=$PWD")
		case 2:
			text = g.pick("$v", `ra "$v"`, "q a", "f b", "rb $v", `ra "$p"`)
		case 3:
			text = g.pick("ask", "head", "read u", "read -n1 u", "ask; ask", "ra; head")
		case 4:
			text = g.pick("it's", `ra "`, "f()", "x[0]", "ra(b)", "if ra", "ra <<E", "E", "ra \\", "for v in a", "done", "ra `", ")", "ra $(", "'")
		case 5:
			writes = append(writes, g.pick("\x03", "\x03", "\x04", "\x15", "\x17", "\x7f", "\x1b[A", "\x01"))
			continue
		default:
			// A key that ends or flushes the input races with the text around it.
			text = strings.NewReplacer("\x03", "", "\x04", "").Replace(g.text())
		}
		text = strings.ReplaceAll(text+"\n", "\n", "\r")
		for runes := []rune(text); len(runes) > 0; {
			cut := len(runes)
			if g.oneIn(3) && !strings.Contains(text, "cd") {
				cut = 1 + g.IntN(len(runes))
			}
			writes, runes = append(writes, string(runes[:cut])), runes[cut:]
			if len(runes) > 0 && g.oneIn(8) {
				writes = append(writes, g.pick("z\x7f", "\x7f", " zz\x17", "\x17", "\x15"))
			}
		}
	}
	return writes
}

// stored returns a state as the next call would find it.
func stored(t testing.TB, s State) (again State) {
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, &again)
	}
	if err != nil || again.Damaged() {
		t.Fatalf("the state %s is damaged: %v", text, err)
	}
	return again
}

// TestConversationsAgree types the writes of generated conversations into a real bash,
// but for those that are refused. Every program that runs must have been reported.
func TestConversationsAgree(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("needs Linux's /proc")
	}
	// Under nohup or in the background, the programs would inherit that these are ignored, and never end.
	for _, ending := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(ending) {
			signal.Notify(make(chan os.Signal, 1), ending)
		}
	}
	for first := range stages {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			s, n := newStage(t), talkTally{}
			for i := first; i < *conversations && n.faults < 10; i += stages {
				writes := generator{rand.New(rand.NewPCG(*seed, uint64(i)))}.conversation(s.root)
				// On a busy machine a terminal can seem at rest too early, so a fault must last with more patience.
				fault := s.converse(t, writes, 2, &n)
				for _, patience := range []int{20, 100} {
					if fault != "" {
						fault = s.converse(t, writes, patience, &talkTally{})
					}
				}
				if fault != "" {
					n.faults++
					t.Errorf("conversation %d: %s", i, fault)
				}
			}
			t.Logf("%+v", n)
			if *conversations >= 200 && (n.refused == 0 || n.refused > n.typed/3 || n.placed < n.programs/2 || n.programs < n.typed/4) {
				t.Error("the conversations do not cover enough")
			}
		})
	}
}

// stages is how many conversations may run at once. They mostly wait.
const stages = 4

// talkTally shows that the test is not vacuous. Placed counts the programs whose folder was checked.
type talkTally struct{ typed, refused, programs, placed, faults int }

// converse says how what bash did differs from what was reported, if it does.
func (s stage) converse(t *testing.T, writes []string, patience int, n *talkTally) (fault string) {
	c, stop := s.start(t, patience)
	defer stop()
	state, said, reported := Open(Opening{Folders: []string{s.root + "/work"}, OnlyBash: true}), []string{}, []bash.Command{}
	// After a program that the catalogue lacks, a cd, a definition and a construct that one
	// write holds whole are trusted to reach the shell. So lines are then sent singly.
	trusts := false
	for len(writes) > 0 && !c.ended {
		keys := writes[0]
		if first, rest, _ := strings.Cut(keys, "\r"); rest != "" && (trusts || strings.Contains(strings.Join(said, "")+keys, "ask")) {
			keys, writes = first+"\r", append([]string{"", rest}, writes[1:]...)
		}
		writes = writes[1:]
		a := bash.NewAnalyser(maxBytes)
		next := Type(a, state, Write{Values: []string{keys}}).State
		if len(a.Result().Unresolved) > 0 {
			n.refused++
			continue
		}
		// What follows a program on its line runs only once that has had its input.
		if !strings.Contains(strings.Join(said, ""), "ask") && len(state.Programs) == 0 {
			reported = nil
		}
		state, said, reported = stored(t, next), append(said, keys), append(reported, a.Result().Commands...)
		n.typed++
		for _, ran := range c.send(keys) {
			n.programs++
			found := slices.DeleteFunc(slices.Clone(reported), func(c bash.Command) bool { return !could(c, ran.argv) })
			switch trusts = trusts || ran.argv[0] == "ask"; {
			case len(found) == 0 && (!trusts || !strings.Contains(strings.Join(said, ""), "=")):
				return fmt.Sprintf("%q ran unreported after %q", ran.argv, said)
			case trusts:
			case !slices.ContainsFunc(found, func(c bash.Command) bool { return s.mayBeIn(c, ran.dir) }):
				return fmt.Sprintf("%q ran in %s after %q", ran.argv, ran.dir, said)
			default:
				n.placed++
			}
		}
	}
	return ""
}

// could reports whether a command could be the one that ran. A name that spans lines
// is reported by its first.
func could(c bash.Command, argv []string) bool {
	if first, _, spans := strings.Cut(argv[0], "\n"); spans {
		return strings.HasPrefix(c.Program.String(), first+"\n")
	}
	return matches(append([]word.Word{c.Program}, c.Args...), argv)
}

func (s stage) mayBeIn(c bash.Command, dir string) bool {
	return slices.ContainsFunc((&bash.Shell{Dirs: c.Dirs}).Folders(), func(folder string) bool {
		return strings.Contains(folder, "$") || filepath.Clean(strings.Replace(folder, "~", s.root+"/home", 1)) == dir
	})
}
