package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
)

// lingerTime is how long the output of a child that has exited may stay silent
// before it counts as ended. A process that it started may be holding it open.
const lingerTime = 500 * time.Millisecond

// exitGrace is how long a child whose output has ended gets to exit, before it is
// asked to and again before it is killed.
const exitGrace = 2 * time.Second

var (
	errChildNotReading = errors.New("the server has stopped reading its input")
	errChildClosed     = errors.New("the server has closed its output, so no reply can come")
)

// RunChild starts a server and relays to it until it exits. The child gets each
// of the signals, and its input ends when the client's does. What it prints that
// is not MCP goes to cmd.Stderr, which must be safe for concurrent use.
func (p Stdio) RunChild(ctx context.Context, cmd *exec.Cmd, signals <-chan os.Signal) (*os.ProcessState, error) {
	// Linux ties a child to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	stdin, stdout, err := start(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	defer stdout.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	nonMCP := io.Discard
	if cmd.Stderr != nil {
		nonMCP = cmd.Stderr
	}
	relayed, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(relayed)
		p.runPipes(ctx, stdin, stdout, nonMCP)
		end(cmd.Process, exited)
	}()
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()
	forwardSignals(cmd.Process, signals, exited)

	stdout.linger()
	select {
	case <-relayed:
	case <-signals:
	}
	if cmd.ProcessState == nil {
		return nil, fmt.Errorf("waiting for the server: %w", err)
	}
	return cmd.ProcessState, nil
}

func start(cmd *exec.Cmd) (io.WriteCloser, *childOutput, error) {
	// Wait would close a pipe of its own making before all of it was read.
	output, childEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childEnd.Close()
	cmd.Stdout = childEnd
	endWithParent(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		output.Close()
		return nil, nil, err
	}
	return stdin, &childOutput{File: output}, nil
}

func forwardSignals(process *os.Process, signals <-chan os.Signal, exited <-chan struct{}) {
	for {
		select {
		case signal := <-signals:
			if process.Signal(signal) != nil {
				_ = process.Kill() // Windows can send nothing else; elsewhere it has exited
			}
		case <-exited:
			return
		}
	}
}

// end stops a child that can no longer answer, so that its client may start another.
func end(process *os.Process, exited <-chan struct{}) {
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		select {
		case <-exited:
			return
		case <-time.After(exitGrace):
			_ = process.Signal(signal) // It may have just exited, and Windows can only kill.
		}
	}
}

// childOutput is a pipe that ends soon after the child does.
type childOutput struct {
	*os.File
	exited atomic.Bool
}

func (o *childOutput) linger() {
	o.exited.Store(true)
	_ = o.SetReadDeadline(time.Now().Add(lingerTime)) // where pipes have no deadlines, reading goes on to the end
}

func (o *childOutput) Read(p []byte) (int, error) {
	if o.exited.Load() {
		o.linger()
	}
	return o.File.Read(p)
}

// child is the side of a stdio proxy that faces a server on two pipes.
type child struct {
	*client
	mu    sync.Mutex
	stdin io.Writer
}

// runPipes relays until the server's output ends. A client that is still there is
// then told that its requests will get no reply.
func (p Stdio) runPipes(ctx context.Context, stdin io.WriteCloser, stdout io.Reader, nonMCP io.Writer) {
	c := &child{client: p.client(), stdin: stdin}
	var inputEnded atomic.Bool
	go func() {
		defer stdin.Close()
		c.forward(ctx, c)
		inputEnded.Store(true)
	}()

	in, nonMCPLines := bufio.NewReaderSize(stdout, bufferBytes), &lineWriter{w: nonMCP}
	if r, _, err := in.ReadRune(); err == nil && r != '\uFEFF' {
		_ = in.UnreadRune() // only a byte-order mark is skipped
	}
	reader := orderedReader{read: func(t *turn) {
		replies := c.Lines(ctx, c.out.messages())
		replies.NonMCP = nonMCPLines.messages()
		replies.RunSlow = func(work func()) {
			held, _ := replies.Held()
			t.holds = int64(len(held))
			t.runSlow(work)
		}
		defer replies.Discard()
		for !t.over {
			if replies.RelayLine(in) != nil {
				return
			}
		}
	}}
	reader.run()

	unanswered := c.Close(ctx, errChildClosed)
	if inputEnded.Load() {
		return
	}
	defer stdin.Close()
	for _, f := range unanswered {
		c.out.send(mcp.Failure(f.ID, errChildClosed))
	}
}

func (c *child) deliver(s *relay.Message, line []byte, follows []*relay.Request, _ func(func())) {
	defer s.Stop()
	defer s.MarkDelivered()
	relay.Await(s.Context, follows)
	c.mu.Lock()
	n, err := c.stdin.Write(terminated(line))
	c.mu.Unlock()
	if err != nil {
		c.fail(s, n > 0, errChildNotReading)
	}
}
