package policy

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/regent/regent/internal/source"
)

// canonicalFolder returns a folder of "under" in the form that it is compared in.
func canonicalFolder(folder string) (string, error) {
	switch {
	case !strings.HasPrefix(folder, "/"):
		return "", errors.New(`must be an absolute POSIX path, starting with "/"`)
	case slices.Contains(strings.Split(folder, "/"), ".."):
		return "", errors.New(`must not hold ".."; write ` + source.Quote(path.Clean(folder)))
	case strings.Contains(folder, "*"):
		return "", errors.New(`must not hold "*"; a folder already covers everything inside it`)
	case strings.ContainsFunc(folder, unicode.IsControl):
		return "", errors.New("must not hold a control character")
	default:
		return path.Clean(folder), nil
	}
}

// canonicalHost returns a host of "host_in" in the form that it is compared in.
func canonicalHost(host string) (string, error) {
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", errors.New(`must be ASCII; write an international name in its "xn--" form`)
	}
	host = strings.ToLower(host)
	if address, ok := bracketedIPv6(host); ok {
		return address, nil
	}
	if address, bits, found := strings.Cut(host, "/"); found && bits != "" && strings.Trim(bits, "0123456789") == "" {
		if address = strings.Trim(address, "[]"); strings.Trim(address, "0123456789.") == "" || strings.Count(address, ":") > 1 {
			return canonicalRange(address + "/" + bits)
		}
	}
	if bare := hostOfURL(host); bare != host {
		return "", fmt.Errorf("must have no scheme, user, port or path; write %s", source.Quote(bare))
	}
	host = strings.TrimSuffix(host, ".")
	name := strings.TrimPrefix(host, "*.")
	switch {
	case strings.Contains(name, "*"):
		return "", errors.New(`may hold "*" only as its first label, as in "*.example.com"`)
	case strings.HasPrefix(host, "."):
		return "", fmt.Errorf("starts with a dot; for subdomains write %s", source.Quote("*"+host))
	case slices.Contains(strings.Split(name, "."), ""), strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "":
		return "", errors.New(`must be one name such as "example.com", or an IP address`)
	case isOddAddress(host):
		return "", errors.New(`ends in a number, so it must be a whole IP address such as "127.0.0.1"`)
	default:
		return host, nil
	}
}

func canonicalRange(text string) (string, error) {
	switch prefix, err := netip.ParsePrefix(text); {
	case err != nil:
		return "", errors.New(`is not a range of addresses such as "10.0.0.0/8" or "fc00::/7"`)
	case prefix.Addr().Is4In6():
		return "", errors.New("is a range of IPv4 addresses; write it as one, which covers this spelling too")
	case prefix != prefix.Masked():
		return "", fmt.Errorf("does not start at the start of its range; write %s, or leave out the length", source.Quote(prefix.Masked().String()))
	default:
		return prefix.String(), nil
	}
}

// isOddAddress reports whether clients take host for an IPv4 address though it
// is not in the usual form. No URL with such a host is ever compared.
func isOddAddress(host string) bool {
	last := host[strings.LastIndex(host, ".")+1:]
	digits := "0123456789"
	if hex, ok := strings.CutPrefix(last, "0x"); ok {
		last, digits = hex, digits+"abcdef"
	}
	_, err := netip.ParseAddr(host)
	return err != nil && strings.Trim(last, digits) == ""
}

// bracketedIPv6 returns an IPv6 address as a URL holds it.
func bracketedIPv6(host string) (string, bool) {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	address, err := netip.ParseAddr(host)
	return "[" + host + "]", err == nil && address.Is6() && address.Zone() == ""
}

// hostOfURL strips what stands around a host. It is only good for a suggestion.
func hostOfURL(text string) string {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	text = text[strings.LastIndex(text, "@")+1:]
	if port := strings.LastIndex(text, ":"); port > strings.LastIndex(text, "]") {
		text = text[:port]
	}
	return text
}
