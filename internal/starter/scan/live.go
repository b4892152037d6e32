package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/toolspec"
)

const (
	maxPages = 1000
	// maxStderr is how much of the end of a server's standard error is kept.
	maxStderr = 2048
	// grace is how long a server gets to end by itself.
	grace = time.Second
)

// FromCommand starts a server, lists its tools and ends it. It calls none.
// An empty dir is this process's folder.
func FromCommand(ctx context.Context, version string, argv, env []string, dir string) (toolspec.List, error) {
	var stderr tail
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = env, dir, &stderr, grace
	endGroup := inOwnGroup(cmd)
	list, err := listTools(ctx, version, &recorder{Transport: &mcp.CommandTransport{Command: cmd, TerminateDuration: grace}})
	endGroup()
	if err != nil {
		return list, fmt.Errorf("%s%s", printable.Line(err.Error()), stderr.report())
	}
	return list, nil
}

// ErrCredentials ends the error of a server that wants to know who is calling.
var ErrCredentials = errors.New("give credentials with --header or --header-env")

// FromURL lists the tools of a Streamable HTTP server. It calls none.
func FromURL(ctx context.Context, version string, endpoint *url.URL, header http.Header) (toolspec.List, error) {
	record := new(recorder)
	record.Transport = &mcp.StreamableClientTransport{
		Endpoint:             endpoint.String(),
		HTTPClient:           &http.Client{Transport: pinnedTransport{endpoint, header, record}},
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
	}
	list, err := listTools(ctx, version, record)
	if err == nil {
		return list, nil
	}
	message := err.Error()
	if endpoint.RawQuery != "" {
		// Some servers take their key in the query.
		message = strings.ReplaceAll(message, "?"+endpoint.RawQuery, "?…")
	}
	if strings.Contains(message, http.StatusText(http.StatusUnauthorized)) || strings.Contains(message, http.StatusText(http.StatusForbidden)) {
		return list, fmt.Errorf("%s; %w", printable.Line(message), ErrCredentials)
	}
	return list, errors.New(printable.Line(message))
}

func listTools(ctx context.Context, version string, transport *recorder) (toolspec.List, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "regent", Version: version}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return toolspec.List{}, fmt.Errorf("connect to the server: %w", causeOf(ctx, err))
	}
	defer session.Close()
	if err := readPages(ctx, session, transport, toolspec.MaxBytes); err != nil {
		return toolspec.List{}, fmt.Errorf("list the server's tools: %w", causeOf(ctx, err))
	}
	pages, _ := transport.seen()
	list, err := toolspec.Parse(pages)
	for i, tool := range list.Tools {
		// MCP's default for the hint is false, which some servers therefore leave out.
		if hints, hasHints := tool.Definition["annotations"].(map[string]any); hasHints && hints["readOnlyHint"] != true {
			list.Tools[i].Writes = true
		}
	}
	list.Instructions = session.InitializeResult().Instructions
	return list, err
}

// causeOf prefers the reason for which a context ended to the fault that followed.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// readPages asks for every page of tools, which the session's recorder keeps.
func readPages(ctx context.Context, session *mcp.ClientSession, record *recorder, maxBytes int) error {
	seen := map[string]bool{}
	for cursor := ""; len(seen) < maxPages; {
		seen[cursor] = true
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return err
		}
		cursor = page.NextCursor
		switch pages, _ := record.seen(); {
		case len(pages) > maxBytes:
			return fmt.Errorf("the list is larger than the limit of %d bytes", maxBytes)
		case cursor == "":
			return nil
		case seen[cursor]:
			return errors.New("the server repeats a cursor, so its list would never end")
		}
	}
	return fmt.Errorf("the list is longer than the limit of %d pages", maxPages)
}

// pinnedTransport adds headers, bounds replies and reaches only one origin, so
// that a redirect cannot carry credentials away.
type pinnedTransport struct {
	origin *url.URL
	header http.Header
	record *recorder
}

func (t pinnedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.origin.Scheme || request.URL.Host != t.origin.Host {
		return nil, errors.New("the server redirects to another origin; if you trust that one, give it as --upstream")
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.header)
	// The SDK cannot tell its connection the version through a recorder.
	if _, version := t.record.seen(); version != "" && request.Header.Get("Mcp-Protocol-Version") == "" {
		request.Header.Set("Mcp-Protocol-Version", version)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, toolspec.MaxBytes)
	}
	return response, err
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-maxStderr):]
	return len(p), nil
}

func (t *tail) report() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(string(t.text))) {
		b.WriteString("\n  " + printable.Line(strings.TrimRight(line, "\r\n")))
	}
	if b.Len() == 0 {
		return ""
	}
	return "\nThe server's standard error ends with:" + b.String()
}
