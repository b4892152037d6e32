package service

import (
	"context"
	"errors"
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
func serveAll(ctx context.Context, ports ...port) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan error)
	for _, p := range ports {
		go func() { results <- p.Serve(ctx) }()
	}
	for range ports {
		err = errors.Join(err, <-results)
		cancel()
	}
	return err
}

// release frees the address of a port that will not be served.
func release(p port) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return p.Serve(ctx)
}
