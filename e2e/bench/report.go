//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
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

func (b *bench) printReport(out io.Writer, servers []*server, relays, commands []*timing) {
	figures := map[string]time.Duration{}
	fmt.Fprint(out, "| Server | Clients | CPU per decision | Decisions a second | p50 | p99 | Peak memory |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range servers {
		for _, clients := range b.clients {
			fmt.Fprintf(out, "| %s | %d | %s | %d | %s | %s | %d MB |\n", s.name, clients, show(s.cpu(clients)),
				time.Second/s.median(clients, func(t turn) time.Duration { return t.interval }),
				show(s.median(clients, func(t turn) time.Duration { return t.p50 })),
				show(s.median(clients, func(t turn) time.Duration { return t.p99 })), s.peakRSS/1e6)
		}
		figures[s.name] = s.cpu(busy)
	}

	fmt.Fprint(out, "\n| Program | p50 | p99 | Peak memory |\n|---|--:|--:|--:|\n")
	for _, t := range slices.Concat(relays, commands) {
		memory := ""
		if figures[t.name] = quantile(t.samples, 0.5); t.peakRSS > 0 {
			memory = fmt.Sprint(t.peakRSS/1e6, " MB")
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s |\n", t.name, show(figures[t.name]), show(quantile(t.samples, 0.99)), memory)
	}

	fmt.Fprint(out, "\n| Subject | Against | Ratio |\n|---|---|--:|\n")
	compare := func(name, against string, less time.Duration) {
		if of, to := figures[name], figures[against]; of > 0 && to > 0 && name != against {
			fmt.Fprintf(out, "| %s | %s | %.2f× |\n", name, against, float64(of-less)/float64(to-less))
		}
	}
	for _, s := range servers {
		if s.envoy == "" {
			compare(s.name, floorName, 0)
		} else {
			compare(s.name, envoyFloorName, 0)
		}
	}
	compare(conditionsName, tunedName, 0)
	compare(conditionsName, opaName, 0)
	compare(proxyName, relayName, figures[directName])
	compare(hookName, versionName, 0)
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		compare(name, name+beforeSuffix, 0)
	}
}

// drawChart draws each server's CPU per decision as a bar.
func drawChart(servers []*server) []byte {
	const left, width, row, top = 320, 380, 28, 44
	servers = slices.DeleteFunc(slices.Clone(servers), func(s *server) bool { return s.envoy != "" || strings.HasSuffix(s.name, beforeSuffix) })
	slices.SortFunc(servers, func(a, b *server) int { return cmp.Compare(a.cpu(busy), b.cpu(busy)) })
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
