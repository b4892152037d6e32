package httpport

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// hosts is a set of names, as [hostname] spells them.
type hosts map[string]bool

var dnsName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func newHosts(addr string, more []string) (hosts, error) {
	known := hosts{"localhost": true}
	if host, _, err := net.SplitHostPort(addr); err == nil && host != "" {
		known[hostname(addr)] = true
	}
	for _, host := range more {
		name := hostname(host)
		if _, err := netip.ParseAddr(name); err != nil && !dnsName.MatchString(name) {
			return nil, fmt.Errorf("the host %q is not a name such as regent.example.com, or an IP address", host)
		}
		known[name] = true
	}
	return known, nil
}

// hostname drops the port, brackets, case and final dot of a Host.
func hostname(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.String()
	}
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// answersTo stops DNS rebinding, by which a page points its own name at this port.
func (s *Server) answersTo(r *http.Request) bool {
	name := hostname(r.Host)
	if s.port.IsSocket() || s.hosts[name] { // no browser reaches a socket
		return true
	}
	if ip := net.ParseIP(name); ip != nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || ok && ip.Equal(local.IP) {
			return true
		}
	}
	return s.port.TLS != nil && s.port.TLS.Covers(name)
}
