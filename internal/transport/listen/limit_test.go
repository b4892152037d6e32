package listen

import (
	"errors"
	"net"
	"testing"
	"testing/synctest"
)

// crowd is a listener at which a client is always waiting.
type crowd struct{ net.Listener }

func (crowd) Accept() (net.Conn, error) {
	conn, _ := net.Pipe()
	return conn, nil
}

func (crowd) Close() error { return nil }

func TestConnectionsPastTheLimitWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limit(crowd{}, 2)
		accepted, ended := make(chan net.Conn, 10), make(chan error)
		go func() {
			for {
				conn, err := l.Accept()
				if err != nil {
					ended <- err
					return
				}
				accepted <- conn
			}
		}()
		if synctest.Wait(); len(accepted) != 2 {
			t.Fatalf("accepted %d connections, want 2", len(accepted))
		}
		first := <-accepted
		first.Close()
		first.Close()
		if synctest.Wait(); len(accepted) != 2 {
			t.Errorf("%d are open after one was closed twice, want 2", len(accepted))
		}
		l.Close()
		if err := <-ended; !errors.Is(err, net.ErrClosed) {
			t.Errorf("after Close: got %v", err)
		}
	})
}
