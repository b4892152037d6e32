package scan

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// recorder keeps tools/list results as the server sent them. The SDK's own types drop the
// fields that they do not know, and a pin must cover those too.
type recorder struct {
	mcp.Transport

	mu sync.Mutex
	// listing is the id of the last tools/list request.
	listing jsonrpc.ID
	pages   []byte
	// version is the protocol's, once the server has named it.
	version string
}

func (r *recorder) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := r.Transport.Connect(ctx)
	return recorded{connection, r}, err
}

func (r *recorder) seen() (pages []byte, version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pages, r.version
}

type recorded struct {
	mcp.Connection
	into *recorder
}

func (c recorded) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, isRequest := message.(*jsonrpc.Request); isRequest && request.Method == "tools/list" {
		c.into.mu.Lock()
		c.into.listing = request.ID
		c.into.mu.Unlock()
	}
	return c.Connection.Write(ctx, message)
}

func (c recorded) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return message, err
	}
	r := c.into
	r.mu.Lock()
	defer r.mu.Unlock()
	var start struct{ ProtocolVersion string }
	if r.listing.IsValid() && response.ID == r.listing {
		r.pages, r.listing = append(r.pages, response.Result...), jsonrpc.ID{}
	} else if r.version == "" && json.Unmarshal(response.Result, &start) == nil {
		r.version = start.ProtocolVersion
	}
	return message, err
}
