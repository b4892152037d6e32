package forwardauth

import (
	"maps"
	"net/http"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
)

// MetadataPath is where clients look for the way to sign in, followed by the
// path of the MCP server.
const MetadataPath = mcp.MetadataPath

// MetadataHandler tells clients where to sign in. Traefik and Envoy take a 200
// from forward auth for an allow, so they must route [MetadataPath] here. It
// tells nothing that an unauthenticated caller may not know.
func MetadataHandler(resolver identity.Resolver, opts Options) http.Handler {
	gate := mcp.Gate{Logger: opts.Logger}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, found := gate.Metadata(r.Context(), resolver, identity.Request{Host: r.Host, Path: r.URL.RequestURI()}, mcp.RequestOf(r))
		if !found {
			http.Error(w, `Regent offers no sign-in here: its regent.yaml has no "jwt" with an issuer's URL.`, http.StatusNotFound)
			return
		}
		maps.Copy(w.Header(), answer.Header)
		w.Header().Set("Content-Type", mcp.ContentType)
		_, _ = w.Write(answer.Body) // a client that has gone needs no answer
	})
}
