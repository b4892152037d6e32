//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	directName  = "stdio, direct"
	relayName   = "stdio, through a byte relay"
	proxyName   = "stdio, through regent proxy with a quota"
	versionName = "regent version"
	hookName    = "regent hook, as init installs it"
	loadName    = "regent validate, 10,000 tools"
)

// timing is a subject of which only the time is measured.
type timing struct {
	name string
	// once takes one measurement, with the nth arguments.
	once    func(n int64) error
	samples []time.Duration
	// peakRSS is in bytes. It is known only of whole processes.
	peakRSS int64
}

// interleave gives each subject a turn of some measurements in every round.
func (b *bench) interleave(all []*timing, perTurn int) (timings []*timing, err error) {
	for _, t := range all {
		if b.only.MatchString(t.name) {
			timings = append(timings, t)
		}
	}
	var n int64
	for range b.rounds {
		for _, t := range timings {
			for range perTurn {
				n++
				began := time.Now()
				if err := t.once(n); err != nil {
					return nil, fmt.Errorf("%s: %w", t.name, err)
				}
				t.samples = append(t.samples, time.Since(began))
			}
		}
	}
	return timings, nil
}

// measureRelays times a call's round trip to an MCP server that does nothing.
func (b *bench) measureRelays(ctx context.Context) ([]*timing, error) {
	echo := []string{os.Args[0], "echo"}
	var timings []*timing
	for _, subject := range []struct {
		name   string
		prefix []string
	}{
		{directName, nil},
		{relayName, []string{os.Args[0], "relay"}},
		{proxyName, []string{b.regent, "proxy", "-p", filepath.Join(b.dir, "quota.json"), "--state", filepath.Join(b.dir, "proxy"), "--"}},
	} {
		argv := slices.Concat(subject.prefix, echo)
		child := exec.CommandContext(ctx, argv[0], argv[1:]...)
		in, inErr := child.StdinPipe()
		out, outErr := child.StdoutPipe()
		if err := errors.Join(inErr, outErr, child.Start()); err != nil {
			return nil, err
		}
		defer func() { _ = errors.Join(in.Close(), child.Wait()) }() // Its replies have been checked.
		replies := bufio.NewReader(out)
		timings = append(timings, &timing{name: subject.name, once: func(n int64) error {
			if _, err := in.Write(append(payments(fewTools)(n*deniedEvery+1).message(n), '\n')); err != nil {
				return err
			}
			reply, err := replies.ReadString('\n')
			if err == nil && reply != fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"content":[]}}`+"\n", n) {
				err = fmt.Errorf("the reply is %s", reply)
			}
			return err
		}})
	}
	return b.interleave(timings, 2000)
}
