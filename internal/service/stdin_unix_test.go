//go:build unix

package service

import (
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPollableInputIsReadWholeAndLeftBlocking(t *testing.T) {
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	r, w := os.NewFile(uintptr(ends[0]), "r"), os.NewFile(uintptr(ends[1]), "w")
	defer r.Close()
	blocks := func() bool {
		flags, _ := unix.FcntlInt(uintptr(ends[0]), unix.F_GETFL, 0)
		return flags&unix.O_NONBLOCK == 0
	}

	in, restore := pollable(r)
	go func() {
		defer w.Close()
		_, _ = w.Write(make([]byte, 1<<20))
	}()
	if data, err := io.ReadAll(in); err != nil || len(data) != 1<<20 || blocks() {
		t.Errorf("read %d bytes, with the error %v; blocking is %t", len(data), err, blocks())
	}
	if restore(); !blocks() {
		t.Error("the pipe was not made blocking again")
	}
}
