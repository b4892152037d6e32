package config

import (
	"net"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
)

func (l *loader) servers(section entry) {
	entries := l.named(section, "server")
	for _, e := range entries {
		f := l.fields(e.value, "a server", nil, "match", "tool_prefix", "require_claims")
		l.config.Servers = append(l.config.Servers, Server{
			Name: e.name(), Match: l.match(f["match"]), ToolPrefix: l.text(f["tool_prefix"]), RequiredClaims: l.requiredClaims(f["require_claims"]),
		})
	}
	for i, server := range l.config.Servers {
		for j, earlier := range l.config.Servers[:i] {
			if clash := l.clash(earlier, server); clash != "" {
				l.errorf(entries[i].key, "%s cannot be told from %s on line %d: %s",
					source.Quote(server.Name), source.Quote(earlier.Name), entries[j].key.Line, clash)
				break
			}
		}
	}
}

// match returns nil for one that is absent or wrong.
func (l *loader) match(e entry) *Match {
	if e.key == nil {
		return nil
	}
	before := len(l.problems)
	f := l.fields(e.value, `"match"`, nil, "host", "path_prefix")
	match := &Match{Host: l.host(f["host"]), Path: l.pathPrefix(f["path_prefix"])}
	if l.problems[before:].HasErrors() {
		return nil
	}
	return match
}

func (l *loader) host(e entry) string {
	text := l.text(e)
	host, plain := CleanHost(text)
	if text != "" && !plain {
		l.errorf(e.value, `%s is not a host name such as "mcp.example.com"; it takes no scheme, path or wildcard`, source.Quote(text))
	} else if _, _, err := net.SplitHostPort(text); err == nil {
		l.warnf(e.value, "the port is ignored, since a client can write any port in its Host header")
	}
	return host
}

func (l *loader) pathPrefix(e entry) string {
	text := l.text(e)
	path := strings.TrimSuffix(text, "/")
	segments := strings.Split(path, "/")
	switch {
	case segments[0] != "":
		l.errorf(e.value, "a path starts with a slash; did you mean %s?", source.Quote("/"+text))
	case strings.Contains(path, "*"):
		l.errorf(e.value, `"path_prefix" takes no wildcard; it matches all that lies below it`)
	case slices.ContainsFunc(segments[1:], func(s string) bool { return !PlainSegment(s) }):
		l.errorf(e.value, `%s is not a plain path; it must have no "//", dot segment, escape, space, ";" or "?"`, source.Quote(text))
	}
	return path
}

// clash says why some request could be for either server, if one could.
func (l *loader) clash(a, b Server) string {
	switch {
	case a.Match == nil || b.Match == nil:
		return ""
	case a.Match.Host != b.Match.Host:
		if l.crosses(*a.Match, *b.Match) || l.crosses(*b.Match, *a.Match) {
			return `one names the host and the other a longer path; give both a "host"`
		}
	case !strings.EqualFold(a.Match.Path, b.Match.Path):
	case a.Match.Path != b.Match.Path:
		return "their paths differ only by case"
	case a.ToolPrefix == "" && b.ToolPrefix == "":
		return `they match the same URLs; give them different paths, or each a "tool_prefix"`
	case extends(a.ToolPrefix, b.ToolPrefix) || extends(b.ToolPrefix, a.ToolPrefix):
		return `they match the same URLs, and one's "tool_prefix" starts with the other's`
	}
	return ""
}

// crosses reports whether byPath matches some URL of byHost's more closely by
// its path, with no third server that is closer than both.
func (l *loader) crosses(byHost, byPath Match) bool {
	both := Match{Host: byHost.Host, Path: byPath.Path}
	return byPath.Host == "" && strings.HasPrefix(byPath.Path, byHost.Path+"/") &&
		!slices.ContainsFunc(l.config.Servers, func(s Server) bool { return s.Match != nil && *s.Match == both })
}

func extends(text, prefix string) bool {
	return prefix != "" && strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}
