//go:build unix

package proxy

import (
	"io"
	"os"
	"os/exec"
	"testing"
)

// The child leaves behind a process that holds its output open until the test ends.
func TestTheProxyEndsWithItsChild(t *testing.T) {
	held, release, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	defer release.Close()
	cmd := exec.Command("sh", "-c", `cat <&3 & echo "$1"; exit 3`, "sh", progressNote)
	cmd.ExtraFiles = []*os.File{held}

	client, in, out := newPeer(t)
	go func() {
		defer out.Close()
		state, err := Stdio{Decider: newFakeDecider(), In: in, Out: out, Options: quiet}.RunChild(t.Context(), cmd, nil)
		if err != nil || state.ExitCode() != 3 {
			t.Errorf("the child ended with %v and %v", state, err)
		}
	}()
	client.want(progressNote)
	if rest, err := io.ReadAll(client.in); err != nil || len(rest) > 0 {
		t.Errorf("the output ended with %q and %v", rest, err)
	}
}

func TestAChildThatClosesItsOutputIsEnded(t *testing.T) {
	cmd := exec.Command("sh", "-c", `read request; exec sleep 120 >&-`)
	client, in, out := newPeer(t)
	go func() {
		defer out.Close()
		if _, err := (Stdio{Decider: newFakeDecider(), In: in, Out: out, Options: quiet}).RunChild(t.Context(), cmd, nil); err != nil {
			t.Error(err)
		}
	}()
	client.send(call(1, "pay"))
	client.wantPart(`"id":1,"error":{"code":-31001,"message":"The server has closed its output`)
	if rest, err := io.ReadAll(client.in); err != nil || len(rest) > 0 {
		t.Errorf("the output ended with %q and %v", rest, err)
	}
}
