package callers

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/config"
)

var (
	errNoServer    = errors.New("the request's host and path belong to no configured server")
	errUnclearHost = errors.New("the request's host is not a plain host name")
	errUnclearPath = errors.New("the request's path could be read as that of another server; send the server's URL exactly as it was given")
)

// endpoint is a set of URLs with the servers that share it.
type endpoint struct {
	config.Match
	servers []config.Server
}

// endpointsOf puts the closest matches first: longer paths, then named hosts.
func endpointsOf(servers []config.Server) []endpoint {
	var endpoints []endpoint
	for _, server := range servers {
		if server.Match == nil {
			continue
		}
		i := slices.IndexFunc(endpoints, func(e endpoint) bool { return e.Match == *server.Match })
		if i < 0 {
			i, endpoints = len(endpoints), append(endpoints, endpoint{Match: *server.Match})
		}
		endpoints[i].servers = append(endpoints[i].servers, server)
	}
	slices.SortFunc(endpoints, func(a, b endpoint) int {
		return cmp.Or(cmp.Compare(len(b.Path), len(a.Path)), cmp.Compare(b.Host, a.Host))
	})
	return endpoints
}

// serversFor returns the server that a request is for, or the several that share
// its URL. Gateways and servers differ in how they decode, clean, fold and cut a
// path, so it refuses one that any of them could take to a closer match.
func (d *Directory) serversFor(req identity.Request) ([]config.Server, error) {
	if req.Route.Server != "" || len(d.servers) == 0 {
		server, err := d.namedServer(req.Route.Server)
		return []config.Server{server}, err
	}
	host, plainHost := config.CleanHost(req.Host)
	path := readPath(req.Path)
	for _, e := range d.endpoints {
		switch {
		case e.Host != "" && !plainHost:
			return nil, errUnclearHost
		case e.Host != "" && e.Host != host:
		case e.Path == "" || path.isUnder(e.Path):
			return e.servers, nil
		case path.mayReach(e.Path):
			return nil, errUnclearPath
		}
	}
	return nil, errNoServer
}

// requestPath is what is certain of a path.
type requestPath struct {
	// plain is the leading segments that have one reading.
	plain string
	// open says that more follows, which could be read in any way.
	open bool
}

func readPath(raw string) requestPath {
	raw, _, _ = strings.Cut(raw, "?")
	if !strings.HasPrefix(raw, "/") {
		return requestPath{open: true}
	}
	raw = strings.TrimSuffix(raw, "/")
	end := 0
	for end < len(raw) {
		segment, _, _ := strings.Cut(raw[end+1:], "/")
		if !config.PlainSegment(segment) {
			break
		}
		end += 1 + len(segment)
	}
	if mayClimb(raw[end:]) {
		return requestPath{open: true}
	}
	return requestPath{plain: raw[:end], open: end < len(raw)}
}

// mayClimb reports whether some reading of the rest of a path holds a "..".
func mayClimb(rest string) bool {
	decoded, err := url.PathUnescape(rest)
	return err != nil || strings.Contains(decoded, "..") || strings.Contains(decoded, "%") ||
		!utf8.ValidString(decoded) || strings.ContainsFunc(decoded, unicode.IsControl)
}

func (p requestPath) isUnder(prefix string) bool { return strings.HasPrefix(p.plain+"/", prefix+"/") }

// mayReach allows for Express, which ignores case, and for Envoy, nginx and
// Traefik, whose prefixes need not end at a slash.
func (p requestPath) mayReach(prefix string) bool {
	return hasPrefixFold(p.plain, prefix) || p.open && hasPrefixFold(prefix, p.plain+"/")
}

func hasPrefixFold(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}
