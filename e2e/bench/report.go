//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// busy is the number of clients at which CPU per decision is compared.
const busy = 32

func show(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
}

func printReport(out io.Writer, servers []*server, relays, commands []*timing) {
	figures := map[string]time.Duration{}
	fmt.Fprint(out, "| Server | Clients | CPU per decision | Decisions a second | p50 | p99 | Peak memory |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range servers {
		for _, clients := range clientCounts {
			fmt.Fprintf(out, "| %s | %d | %s | %d | %s | %s | %d MB |\n", s.name, clients, show(s.cpu(clients)),
				time.Second/s.median(clients, func(t turn) time.Duration { return t.interval }),
				show(s.median(clients, func(t turn) time.Duration { return t.p50 })),
				show(s.median(clients, func(t turn) time.Duration { return t.p99 })), s.peakRSS/1e6)
		}
		figures[s.name] = s.cpu(busy)
	}

	fmt.Fprint(out, "\n| Program | p50 | p99 |\n|---|--:|--:|\n")
	for _, t := range slices.Concat(relays, commands) {
		figures[t.name] = quantile(t.samples, 0.5)
		fmt.Fprintf(out, "| %s | %s | %s |\n", t.name, show(figures[t.name]), show(quantile(t.samples, 0.99)))
	}

	fmt.Fprint(out, "\n| Comparison | Ratio |\n|---|--:|\n")
	for _, c := range []struct{ title, of, to, less string }{
		{"Two conditions, against the no-op server", conditionsName, floorName, ""},
		{"With a quota, against the no-op server", quotaName, floorName, ""},
		{"Three commands, against the no-op server", shellName, floorName, ""},
		{"Two conditions, against OPA with its defaults", conditionsName, opaName, ""},
		{"Two conditions, against tuned OPA", conditionsName, tunedName, ""},
		{"10,000 tools, against 10", manyName, conditionsName, ""},
		{"What the proxy adds, against the byte relay", proxyName, relayName, directName},
		{"The hook, against `regent version`", hookName, versionName, ""},
	} {
		if of, to := figures[c.of], figures[c.to]; of > 0 && to > 0 {
			fmt.Fprintf(out, "| %s | %.2f× |\n", c.title, float64(of-figures[c.less])/float64(to-figures[c.less]))
		}
	}
}

// drawChart draws each server's CPU per decision as a bar.
func drawChart(servers []*server) []byte {
	const left, width, row, top = 320, 380, 28, 44
	var longest time.Duration
	for _, s := range servers {
		longest = max(longest, s.cpu(busy))
	}
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 %d" font-family="sans-serif" font-size="13" role="img">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">Server CPU per decision, %d clients (less is better)</text>
`, top+row*len(servers)+8, busy)
	for i, s := range servers {
		colour := "#9aa3ad"
		if strings.HasPrefix(s.name, "Regent") {
			colour = "#2f5fd0"
		}
		y, length := top+row*i, int(width*s.cpu(busy)/longest)
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%d" height="18" fill="%s"/><text x="%d" y="%[2]d">%[9]s</text>`+"\n",
			left-8, y+14, s.name, left, y, length, colour, left+length+6, show(s.cpu(busy)))
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
