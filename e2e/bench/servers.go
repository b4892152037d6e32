//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The subjects that the report compares.
const (
	floorName      = "No-op ext_authz server"
	conditionsName = "Regent, two conditions"
	quotaName      = "Regent, two conditions and a quota"
	shellName      = "Regent, three commands under recommended"
	manyName       = "Regent, two conditions, 10,000 tools"
	opaName        = "OPA, defaults"
	tunedName      = "OPA, tuned"
)

var clientCounts = []int{1, 32}

// server is a subject that listens, and what was measured of it.
type server struct {
	name    string
	command func(addr string) []string
	env     []string
	connect func(addr string) (asker, error)
	work    workload

	process *process
	ask     asker
	sent    atomic.Int64
	// turns are by the number of clients.
	turns   map[int][]turn
	peakRSS int64
}

// turn is what one round measured.
type turn struct{ cpu, p50, p99, interval time.Duration }

// median returns the median of one figure over a server's turns.
func (s *server) median(clients int, figure func(turn) time.Duration) time.Duration {
	var values []time.Duration
	for _, t := range s.turns[clients] {
		values = append(values, figure(t))
	}
	return quantile(values, 0.5)
}

func (s *server) cpu(clients int) time.Duration {
	return s.median(clients, func(t turn) time.Duration { return t.cpu })
}

func (b *bench) servers() []*server {
	// Regent runs with its defaults: the log is on, and counts are in SQLite.
	regent := func(name, policy string, work workload) *server {
		return &server{name: name, connect: overExtAuthz, work: work, command: func(addr string) []string {
			return []string{b.regent, "serve", "-p", filepath.Join(b.dir, policy), "--grpc", addr, "--http", "127.0.0.1:0", "--state", filepath.Join(b.dir, name)}
		}}
	}
	opa := func(name string, env []string, flags ...string) *server {
		return &server{name: name, connect: overREST, work: payments(fewTools), env: env, command: func(addr string) []string {
			return append([]string{b.opa, "run", "--server", "--skip-version-check", "--addr", addr, filepath.Join(b.dir, "peer.rego")}, flags...)
		}}
	}
	anything := func(n int64) call { return call{"pay_1", payments(fewTools)(n).arguments, true} }
	return slices.DeleteFunc([]*server{
		{name: floorName, connect: overExtAuthz, work: anything, command: func(addr string) []string { return []string{os.Args[0], "no-op", addr} }},
		regent(conditionsName, "conditions.json", payments(fewTools)),
		regent("Regent, two conditions, arguments that repeat", "conditions.json", repeated(payments(fewTools))),
		regent(manyName, "many.json", payments(manyTools)),
		regent(quotaName, "quota.json", payments(fewTools)),
		regent(shellName, "shell.json", shellLines),
		opa(tunedName, []string{"GOGC=400"}, "--log-level", "error"),
		opa(opaName, nil),
	}, func(s *server) bool { return !b.only.MatchString(s.name) })
}

func (b *bench) measureServers(ctx context.Context) ([]*server, error) {
	servers := b.servers()
	for _, s := range servers {
		if err := s.start(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		defer s.process.stop()
	}
	// The first round only warms up.
	for round := range b.rounds + 1 {
		fmt.Fprintf(os.Stderr, "servers: round %d of %d\n", round, b.rounds)
		for _, clients := range clientCounts {
			for _, s := range servers {
				t, err := s.turn(ctx, clients, b.length)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.name, err)
				}
				if s.peakRSS = s.process.peakRSS(); round > 0 {
					s.turns[clients] = append(s.turns[clients], t)
				}
			}
		}
	}
	return servers, nil
}

func (s *server) start(ctx context.Context) error {
	addr, err := freeAddr()
	if err != nil {
		return err
	}
	if s.process, err = start(ctx, s.command(addr), s.env); err != nil {
		return err
	}
	if err = awaitListener(ctx, addr); err == nil {
		s.ask, err = s.connect(addr)
	}
	if s.turns = map[int][]turn{}; err != nil {
		s.process.stop()
	}
	return err
}

// turn has each client send calls, one after another, for a time.
func (s *server) turn(ctx context.Context, clients int, length time.Duration) (turn, error) {
	var wg sync.WaitGroup
	latencies, errs := make([][]time.Duration, clients), make([]error, clients)
	cpuBefore, began := s.process.cpu(), time.Now()
	for i := range clients {
		wg.Go(func() {
			for errs[i] == nil && time.Since(began) < length {
				n := s.sent.Add(1)
				c, sent := s.work(n), time.Now()
				errs[i] = s.ask(ctx, n, c)
				latencies[i] = append(latencies[i], time.Since(sent))
			}
		})
	}
	wg.Wait()
	all := slices.Concat(latencies...)
	calls := time.Duration(len(all))
	return turn{
		interval: time.Since(began) / calls, cpu: (s.process.cpu() - cpuBefore) / calls,
		p50: quantile(all, 0.5), p99: quantile(all, 0.99),
	}, errors.Join(errs...)
}
