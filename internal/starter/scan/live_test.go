package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/toolspec"
)

// TestMain lets the test binary play a server: "scan.test play ROLE [ADDRESS]".
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "play" {
		m.Run()
		return
	}
	switch os.Args[2] {
	case "paged":
		_ = pagedServer().Run(context.Background(), &mcp.StdioTransport{})
	case "broken":
		fmt.Fprintln(os.Stderr, "API_KEY is not set\x1b[2J")
	case "launcher":
		_ = exec.Command(os.Args[0], "play", "silent", os.Args[3]).Run()
	case "silent":
		if conn, err := net.Dial("tcp", os.Args[3]); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	}
}

func pagedServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "paged"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		tool := &mcp.Tool{Name: "get_" + strconv.Itoa(i), InputSchema: map[string]any{"type": "object"}}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { panic("a tool was called") })
	}
	return server
}

func TestCommandIsReadToItsLastPage(t *testing.T) {
	if list, err := FromCommand(t.Context(), "test", []string{os.Args[0], "play", "paged"}, nil, ""); err != nil || len(list.Tools) != 5 {
		t.Errorf("got %d tools, %v", len(list.Tools), err)
	}
}

func TestStandardErrorExplainsAFailure(t *testing.T) {
	_, err := FromCommand(t.Context(), "test", []string{os.Args[0], "play", "broken"}, nil, "")
	if err == nil || !strings.HasSuffix(err.Error(), `API_KEY is not set\x1b[2J`) {
		t.Errorf("got %v", err)
	}
}

func TestSilentServerIsEndedBehindItsLauncher(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("only the launcher is ended on Windows")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error, 1)
	go func() {
		conn, err := listener.Accept()
		cancel(errors.New("out of patience"))
		if err == nil {
			defer conn.Close()
			_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
			_, err = io.Copy(io.Discard, conn)
		}
		ended <- err
	}()
	if _, err := FromCommand(ctx, "test", []string{os.Args[0], "play", "launcher", listener.Addr().String()}, nil, ""); err == nil || !strings.Contains(err.Error(), "out of patience") {
		t.Errorf("got %v", err)
	}
	if err := <-ended; err != nil {
		t.Errorf("the server lives on: %v", err)
	}
}

func fromHandler(t *testing.T, handler http.Handler) (toolspec.List, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	endpoint, _ := url.Parse(server.URL + "?key=secret")
	return FromURL(t.Context(), "test", endpoint, http.Header{"Authorization": {"Bearer secret"}})
}

func overHTTP(server *mcp.Server, stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless})
}

func TestURLIsReadToItsLastPage(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		if list, err := fromHandler(t, overHTTP(pagedServer(), stateless)); err != nil || len(list.Tools) != 5 {
			t.Errorf("got %d tools, %v", len(list.Tools), err)
		}
	}
}

func TestRedirectDoesNotCarryCredentialsAway(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	_, err := fromHandler(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	if err == nil || !strings.Contains(err.Error(), "another origin") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestEndlessListsAreRefused(t *testing.T) {
	for want, cursor := range map[string]func(page int) string{
		"repeats a cursor":      func(page int) string { return strconv.Itoa(page % 3) },
		"limit of 1000 pages":   strconv.Itoa,
		"limit of 200000 bytes": func(page int) string { return strconv.Itoa(page) + strings.Repeat("x", 6000) },
	} {
		server, pages := pagedServer(), 0
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				if method != "tools/list" {
					return next(ctx, method, request)
				}
				pages++
				return &mcp.ListToolsResult{NextCursor: cursor(pages)}, nil
			}
		})
		near, far := mcp.NewInMemoryTransports()
		if _, err := server.Connect(t.Context(), far, nil); err != nil {
			t.Fatal(err)
		}
		record := &recorder{Transport: near}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), record, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { session.Close() })
		if err := readPages(t.Context(), session, record, 200_000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
