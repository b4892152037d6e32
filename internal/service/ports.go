package service

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A port answers at its address until ctx ends, and then releases it.
type port interface {
	Addr() string
	Serve(ctx context.Context) error
}

type noPort struct{}

func (noPort) Addr() string { return Off }

func (noPort) Serve(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// serveAll serves until ctx ends or one port fails, and waits for all to stop.
func serveAll(ctx context.Context, ports ...port) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range ports {
		group.Go(func() error { return p.Serve(ctx) })
	}
	return group.Wait()
}

// release frees the address of a port that will not be served.
func release(p port) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return p.Serve(ctx)
}
