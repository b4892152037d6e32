package programs

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// GNU sed's --sandbox refuses the commands e, r and w while it parses, and so
// runs none of them. It is the oracle for scripts that hold no r.
func TestSedAgreesWithSandbox(t *testing.T) {
	if exec.Command("sed", "--sandbox", "-n", "p").Run() != nil {
		t.Skip("this sed has no --sandbox")
	}
	pieces := []string{
		"p", "d", "e", "w x", "W x", "s/a/b/", "s/a/b/g", "s/a/b/e", "s/a/b/w x", "s|[|]|w|", "s/[/]/e/", `s/\//w/`, "y/we/ew/",
		"/w/", `\,e,`, "/[/]/I", "1", "$", "1,3", "!", ";", ";", "\n", " ", "{p}", "{", "}", ":a", "ba", "b", "a w", "i\\\nw", "#w", "q5",
	}
	random := rand.New(rand.NewPCG(1, 2))
	refused, accepted := 0, 0
	for range 400 {
		var script strings.Builder
		for range 1 + random.IntN(4) {
			script.WriteString(pieces[random.IntN(len(pieces))])
		}
		sed := exec.Command("sed", "--sandbox", "-n", "-e", script.String())
		sed.Env = []string{"LC_ALL=C"}
		output, err := sed.CombinedOutput()
		switch got := readSed(script.String()).runsOrWrites; {
		case strings.Contains(string(output), "sandbox"):
			if refused++; !got {
				t.Errorf("%q runs or writes, but passed", script.String())
			}
		case err == nil:
			if accepted++; got && !strings.Contains(script.String(), "i\\\n") {
				t.Errorf("%q is harmless, but did not pass", script.String())
			}
		}
	}
	if refused < 20 || accepted < 20 {
		t.Errorf("sed refused only %d scripts and accepted only %d", refused, accepted)
	}
}
