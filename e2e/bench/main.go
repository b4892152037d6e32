//go:build linux

// Bench measures the regent program on loopback, beside the least that its job
// could cost and beside stock OPA. It prints the tables of docs/performance.md.
//
// The subjects take turns in short rounds, so that a machine's drift touches them
// all alike, and each figure is the median of its rounds.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"
)

// bench is one run.
type bench struct {
	regent, opa, envoy string
	// before, unless empty, is another build of regent.
	before  string
	clients []int
	rounds  int
	length  time.Duration
	only    *regexp.Regexp
	// dir holds the policies and all state.
	dir string
}

func main() {
	// The floors are this program, started again.
	if len(os.Args) > 1 && floors[os.Args[1]] != nil {
		exit(floors[os.Args[1]](os.Args[2:]))
	}
	var b bench
	flag.StringVar(&b.regent, "regent", "bin/regent", "the regent `program`")
	flag.StringVar(&b.opa, "opa", "bin/opa", "the opa `program`")
	flag.StringVar(&b.envoy, "envoy", "envoy", "the envoy `program`; without one, its rows are left out")
	flag.StringVar(&b.before, "before", "", "another regent `program` to compare with, such as the last release")
	alone := flag.Bool("alone", true, "measure the servers with one client too")
	flag.IntVar(&b.rounds, "rounds", 21, "how many turns each subject gets")
	flag.DurationVar(&b.length, "length", 300*time.Millisecond, "how long a turn lasts")
	only := flag.String("only", "", "measure only the subjects that match this `regexp`")
	chart := flag.String("chart", "", "draw the CPU per decision in this SVG `file`")
	flag.Parse()
	if b.clients = []int{busy}; *alone {
		b.clients = []int{1, busy}
	}
	var err error
	if b.rounds < 1 {
		err = errors.New("-rounds must be at least 1")
	} else if b.only, err = regexp.Compile(*only); err == nil {
		err = b.run(*chart)
	}
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (b *bench) run(chart string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	if b.dir, err = os.MkdirTemp("", "regent-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := writePolicies(b.dir); err != nil {
		return err
	}

	servers, err := b.measureServers(ctx)
	if err != nil {
		return err
	}
	relays, err := b.measureRelays(ctx)
	if err != nil {
		return err
	}
	commands, err := b.measureCommands(ctx)
	if err != nil {
		return err
	}
	b.printReport(os.Stdout, servers, relays, commands)
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, drawChart(servers), 0o644)
}

// quantile sorts the values.
func quantile[T cmp.Ordered](values []T, q float64) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)-1)+0.5)]
}
