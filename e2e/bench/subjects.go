//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// The servers that others are compared with.
const (
	floorName      = "No-op ext_authz server"
	envoyFloorName = "Envoy and the no-op server"
	conditionsName = "Regent, two conditions"
	opaName        = "OPA, defaults"
	tunedName      = "OPA, tuned"
	// beforeSuffix ends the name of a subject that runs the other build.
	beforeSuffix = " (before)"
)

func (b *bench) servers() []*server {
	anything := func(n int64) call { return call{"pay_1", payments(fewTools)(n).arguments, true} }
	noOp := func(addr string) []string { return []string{os.Args[0], "no-op", addr} }
	servers := []*server{{name: floorName, connect: overExtAuthz, work: anything, command: noOp}}
	for _, row := range []struct {
		name, policy string
		work         workload
		setup        []call
	}{
		{"Regent, a quota and nothing else", "published.json", newTerminals, nil},
		{conditionsName, "conditions.json", payments(fewTools), nil},
		{"Regent, two conditions on values that repeat", "conditions.json", repeatedPayments, nil},
		{"Regent, two conditions, 10,000 tools", "many.json", payments(manyTools), eachToolTwice()},
		{"Regent, two conditions and a quota", "quota.json", payments(fewTools), nil},
		{"Regent, three commands under recommended", "shell.json", shellLines, nil},
		{"Regent, a history rule and a quota", "history.json", transfers, beforeTransfers()},
		{"Regent, a terminal write and a quota", "terminal.json", terminalWrites, nil},
	} {
		for _, build := range b.builds() {
			name := row.name + build.suffix
			if b.only.MatchString(name) && (build.suffix == "" || exec.Command(build.program, "validate", "-p", filepath.Join(b.dir, row.policy)).Run() == nil) {
				servers = append(servers, &server{
					name: name, connect: overExtAuthz, work: row.work, setup: row.setup, command: b.serve(build.program, name, row.policy),
				})
			}
		}
	}
	opa := func(name string, env []string, flags ...string) *server {
		return &server{name: name, connect: overREST, work: payments(fewTools), env: env, command: func(addr string) []string {
			return append([]string{b.opa, "run", "--server", "--skip-version-check", "--addr", addr, filepath.Join(b.dir, "peer.rego")}, flags...)
		}}
	}
	servers = append(servers, opa(tunedName, []string{"GOGC=400"}, "--log-level", "error"), opa(opaName, nil))
	if _, err := exec.LookPath(b.envoy); err == nil {
		behindEnvoy := func(name, example string) *server {
			return &server{name: name, connect: overHTTP, work: payments(fewTools), envoy: example, command: b.serve(b.regent, name, "conditions.json")}
		}
		servers = append(servers, &server{name: envoyFloorName, connect: overHTTP, work: anything, envoy: "envoy.yaml", command: noOp},
			behindEnvoy("Envoy and Regent by ext_authz, two conditions", "envoy.yaml"),
			behindEnvoy("Envoy and Regent by ext_proc, two conditions", "envoy-proc.yaml"))
	}
	return slices.DeleteFunc(servers, func(s *server) bool { return !b.only.MatchString(s.name) })
}

// serve runs Regent with its defaults: the log is on, and the state is in SQLite.
func (b *bench) serve(program, name, policy string) func(addr string) []string {
	return func(addr string) []string {
		return []string{program, "serve", "-p", filepath.Join(b.dir, policy), "--grpc", addr, "--http", "127.0.0.1:0", "--state", filepath.Join(b.dir, name)}
	}
}

// build is a regent program, and what the names of its subjects end in.
type build struct{ program, suffix string }

func (b *bench) builds() []build {
	if b.before == "" {
		return []build{{b.regent, ""}}
	}
	return []build{{b.regent, ""}, {b.before, beforeSuffix}}
}
