//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	fewTools  = 10
	manyTools = 10_000
	// deniedEvery makes some calls ones to deny, so that no constant answer passes.
	deniedEvery = 16
	payees      = 100
	terminals   = 256
)

// call is a tool call, and the verdict that it must get.
type call struct {
	tool, arguments string
	allowed         bool
}

func (c call) message(id int64) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, c.tool, c.arguments)
}

// A workload returns its nth call. No two have the same arguments, and as in real
// calls, some of those are read by no rule.
type workload func(n int64) call

// payments meets the first condition, so that the second decides.
func payments(tools int64) workload { return func(n int64) call { return payment(n, n, tools) } }

// eachToolTwice has the rules compiled, which a large policy leaves to a tool's first calls.
func eachToolTwice() (calls []call) {
	for n := range int64(2 * manyTools) {
		calls = append(calls, payments(manyTools)(n))
	}
	return calls
}

// repeatedPayments has few amounts.
func repeatedPayments(n int64) call { return payment(n, n%deniedEvery, fewTools) }

func payment(n, amount, tools int64) call {
	allowed := n%deniedEvery != 0
	if !allowed {
		amount += 1e12
	}
	const arguments = `{"currency":"usd","amount":%d.25,"customerId":"cus_%d","description":"Invoice %[2]d, as agreed"}`
	return call{fmt.Sprint("pay_", n*7%tools), fmt.Sprintf(arguments, amount, n), allowed}
}

func newTerminals(n int64) call {
	c := call{"create_terminal", fmt.Sprintf(`{"shell":"/bin/bash","cwd":"/work/job%d","cols":120}`, n), n%deniedEvery != 0}
	if !c.allowed {
		c.tool = "delete_host"
	}
	return c
}

func shellLines(n int64) call {
	line, allowed := "cd web && rm -rf dist%d && npm run build", n%deniedEvery != 0
	if !allowed {
		line = "cd web && rm -rf /etc/%d && npm run build"
	}
	return call{"run", fmt.Sprintf(`{"command":"`+line+`","description":"Rebuild the site","timeout":120000}`, n), allowed}
}

// beforeTransfers is what the calls of [transfers] are judged by.
func beforeTransfers() []call {
	calls := []call{{"read_inbox", `{}`, true}}
	for n := range payees {
		calls = append(calls, call{"add_payee", fmt.Sprintf(`{"to":"DE02120300000000%06d"}`, n), true})
	}
	return calls
}

func transfers(n int64) call {
	to, allowed := n%payees, n%deniedEvery != 0
	if !allowed {
		to = payees + n
	}
	return call{"send_money", fmt.Sprintf(`{"to":"DE02120300000000%06d","amount":%d.25,"subject":"Invoice %[2]d"}`, to, n), allowed}
}

func terminalWrites(n int64) call {
	line, allowed := "git log -n %d", n%deniedEvery != 0
	if !allowed {
		line = "rm -rf /etc/%d"
	}
	return call{"write_terminal", fmt.Sprintf(`{"terminalId":"t%d","input":"`+line+`","waitMs":500}`, n%terminals, n), allowed}
}

// quota is never used up.
const quota = `"limits": [{"counter": "calls", "window": "minute", "max": 9000000000, "scope": "grant"}]`

func policyOf(tools string) string {
	return `{"version": "1", "default": "deny", "tools": {` + tools + "}}\n"
}

func paymentPolicy(tools int, more string) string {
	entries := make([]string, tools)
	for i := range entries {
		entries[i] = fmt.Sprintf(`"pay_%d": {"deny_if": [{"conditions": [{"path": "args.currency", "op": "eq", "value": "usd"}, `+
			`{"path": "args.amount", "op": "gt", "value": %d}]}]%s}`, i, int64(1e11)+int64(i), more)
	}
	return policyOf(strings.Join(entries, ",\n"))
}

const (
	historyTools = `"read_inbox": {"remember": [{"as": "untrusted"}]},
		"add_payee": {"remember": [{"as": "payee", "from": "args.to"}]},
		"send_money": {` + quota + `, "deny_if": [{"conditions": [
			{"path": "history.untrusted", "op": "exists", "value": true}, {"path": "args.to", "op": "not_seen_in", "value": "payee"}]}]}`
	terminalTools = `"write_terminal": {` + quota + `,
		"shell": {"path": "args.input", "form": "terminal", "terminal_id": "args.terminalId", "presets": ["recommended"]}}`
)

// peerPolicy is what a person would write for OPA in place of paymentPolicy. It
// makes no check of types or letter case, which spares OPA some work.
func peerPolicy() string {
	var b strings.Builder
	b.WriteString("package authz\n\ndefault allow := false\n\nallow if {\n\tinput.tool in tools\n\tnot deny\n}\n")
	var names []string
	for i := range fewTools {
		names = append(names, fmt.Sprintf(`"pay_%d"`, i))
		fmt.Fprintf(&b, "\ndeny if {\n\tinput.tool == %s\n\tinput.args.currency == \"usd\"\n\tinput.args.amount > %d\n}\n", names[i], int64(1e11)+int64(i))
	}
	return b.String() + "\ntools := {" + strings.Join(names, ", ") + "}\n"
}

func writePolicies(dir string) (err error) {
	for name, text := range map[string]string{
		"published.json":  policyOf(`"create_terminal": {` + quota + `}`),
		"conditions.json": paymentPolicy(fewTools, ""),
		"many.json":       paymentPolicy(manyTools, ""),
		"quota.json":      paymentPolicy(fewTools, ", "+quota),
		"shell.json":      policyOf(`"run": {"shell": {"path": "args.command", "presets": ["recommended"]}}`),
		"history.json":    policyOf(historyTools),
		"terminal.json":   policyOf(terminalTools),
		"peer.rego":       peerPolicy(),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return err
}
