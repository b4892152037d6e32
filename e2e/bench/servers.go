//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// server is a subject that listens, and what was measured of it.
type server struct {
	name    string
	command func(addr string) []string
	env     []string
	connect func(addr string) (asker, error)
	work    workload
	// setup is sent once, before the work.
	setup []call
	// envoy, unless empty, names the example that configures an Envoy in front of it.
	envoy string

	processes []*process
	ask       asker
	sent      atomic.Int64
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

func (b *bench) measureServers(ctx context.Context) ([]*server, error) {
	servers := b.servers()
	for _, s := range servers {
		defer s.stop()
		if err := b.start(ctx, s); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	// The first round only warms up.
	for round := range b.rounds + 1 {
		fmt.Fprintf(os.Stderr, "servers: round %d of %d\n", round, b.rounds)
		for _, clients := range b.clients {
			for _, s := range servers {
				t, err := s.turn(ctx, clients, b.length)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.name, err)
				}
				if s.peakRSS = s.processes[0].peakRSS(); round > 0 {
					s.turns[clients] = append(s.turns[clients], t)
				}
			}
		}
	}
	return servers, nil
}

func (b *bench) start(ctx context.Context, s *server) error {
	s.turns = map[int][]turn{}
	addr, err := freeAddr()
	if err == nil {
		err = s.listen(ctx, addr, s.command(addr))
	}
	if err == nil && s.envoy != "" {
		addr, err = b.startEnvoy(ctx, s, addr)
	}
	if err == nil {
		s.ask, err = s.connect(addr)
	}
	for i := 0; err == nil && i < len(s.setup); i++ {
		err = s.ask(ctx, int64(-i), s.setup[i])
	}
	return err
}

// listen starts a program that listens at addr.
func (s *server) listen(ctx context.Context, addr string, argv []string) error {
	p, err := start(ctx, argv, s.env)
	if err != nil {
		return err
	}
	s.processes = append(s.processes, p)
	return awaitListener(ctx, addr)
}

func (s *server) stop() {
	for _, p := range s.processes {
		p.stop()
	}
}

func (s *server) cpuSoFar() (total time.Duration) {
	for _, p := range s.processes {
		total += p.cpu()
	}
	return total
}

// turn has each client send calls, one after another, for a time.
func (s *server) turn(ctx context.Context, clients int, length time.Duration) (turn, error) {
	var wg sync.WaitGroup
	latencies, errs := make([][]time.Duration, clients), make([]error, clients)
	cpuBefore, began := s.cpuSoFar(), time.Now()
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
		interval: time.Since(began) / calls, cpu: (s.cpuSoFar() - cpuBefore) / calls,
		p50: quantile(all, 0.5), p99: quantile(all, 0.99),
	}, errors.Join(errs...)
}
