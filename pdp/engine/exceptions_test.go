package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func withRules(t testing.TB, fields string) *engine.Policy {
	t.Helper()
	return withTools(t, `"run": {"shell": {"path": "args.command", `+fields+`}}`)
}

func runCall(command string) pdp.Call {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return callOf("run", string(arguments))
}

func expectVerdicts(t *testing.T, e *engine.Engine, want map[pdp.Verdict][]string) {
	t.Helper()
	for verdict, commands := range want {
		for _, command := range commands {
			call := runCall(command)
			call.NoApprovalRequest, call.DryRun = true, true
			if got := e.Decide(t.Context(), call); got.Verdict != verdict {
				t.Errorf("%q: got %s by %s, want %s: %s", command, got.Verdict, got.Rule, verdict, got.Reason)
			}
		}
	}
}

func TestExceptions(t *testing.T) {
	e, _ := start(t, withRules(t, `"presets": ["recommended", "careful"], "deny": ["apt-get install telnet"], "except": [
		{"rule": "preset/privilege", "pattern": "sudo apt-get install *", "action": "allow"},
		{"rule": "preset/database", "action": "require_approval"},
		{"rule": "preset/database/drop", "pattern": "dropdb test_*", "action": "allow"},
		{"rule": "preset/destructive", "pattern": "cp app.conf /etc/app.conf", "action": "allow"},
		{"rule": "preset/force-push", "pattern": "git push --force origin scratch", "action": "allow"},
		{"rule": "preset/data-loss", "pattern": "npx prisma migrate reset", "action": "allow"},
		{"rule": "preset/machine/shutdown", "action": "allow"}]`), engine.Options{})
	expectVerdicts(t, e, map[pdp.Verdict][]string{
		pdp.Allow: {
			"sudo apt-get install jq", "timeout 60 /usr/bin/sudo apt-get install -y jq git", "bash -c 'sudo apt-get install jq'", "dropdb test_1",
			"cp app.conf /etc/app.conf", "git push --force origin scratch", "npx prisma migrate reset", "reboot",
		},
		pdp.ApprovalRequired: {"dropdb shop", "dropdb test_1 shop", "psql -c 'drop table a'", "prisma migrate reset", "killall node", "sudo apt-get install jq; dropdb a"},
		pdp.Deny: {
			"sudo apt-get remove jq", "sudo apt-get install jq; sudo id", "sudo apt-get install $(sudo id)", "./sudo apt-get install jq",
			"sudo apt-get install -o DPkg::Pre-Invoke::=id jq", "sudo apt-get install $flags", "sudo apt-get install telnet", "sudo -u bob apt-get install jq",
			"sudo apt-get install jq > /etc/passwd", "cp app.conf /etc/app.conf > /etc/passwd", "git push --force origin main", "sudo dropdb test_1",
		},
	})
}

func TestExceptionsLeaveTheAllowListInForce(t *testing.T) {
	e, _ := start(t, withRules(t, `"presets": ["recommended"], "allow": ["sudo ls", "dropdb test"], "except": [
		{"rule": "preset/privilege", "action": "allow"}, {"rule": "preset/database", "action": "require_approval"}]`), engine.Options{})
	expectVerdicts(t, e, map[pdp.Verdict][]string{pdp.Allow: {"sudo ls"}, pdp.ApprovalRequired: {"dropdb test"}, pdp.Deny: {"sudo -i", "sudo id", "dropdb shop"}})
}

func TestExceptionsCoverFilesAndSQLOfTheirToolsAlone(t *testing.T) {
	e, _ := start(t, parse(t, `{"version": "1", "default": "allow", "all_tools": {"shell": {"presets": ["recommended"],
			"except": [{"rule": "preset/database", "action": "require_approval"}]}}, "tools": {
		"query": {"sql": {"path": "args.text"}},
		"read": {"files": {"reads": "args.text"}},
		"backup": {"files": {"reads": "args.text"}, "shell": {"except": [{"rule": "preset/credentials", "action": "allow"}]}}}}`), engine.Options{})
	for _, c := range []struct {
		tool, text, rule string
		want             pdp.Verdict
	}{
		{"query", "drop table a", "/all_tools/shell/except/0", pdp.ApprovalRequired},
		{"backup", "~/.ssh/id_rsa", "/tools/backup/shell/except/0", pdp.Allow},
		{"backup", "notes.txt", "/tools/backup", pdp.Allow},
		{"read", "~/.ssh/id_rsa", "preset/credentials/read", pdp.Deny},
	} {
		if got := e.Decide(t.Context(), callOf(c.tool, fmt.Sprintf(`{"text": %q}`, c.text))); got.Verdict != c.want || got.Rule != c.rule {
			t.Errorf("%s %s: got %s by %s", c.tool, c.text, got.Verdict, got.Rule)
		}
	}
}

func TestAnExceptionIsNamedAndEnds(t *testing.T) {
	const name = "/tools/run/shell/except/0"
	e, clock := start(t, withRules(t, `"presets": ["privilege"],
		"except": [{"rule": "preset/privilege", "pattern": "sudo id", "action": "allow", "until": "2026-01-05T12:00:00+01:00"}]`), engine.Options{})
	explained := e.Explain(t.Context(), runCall("sudo id"))
	if got := explained.Policies[0].Commands[0]; explained.Decision.Rule != name || got.Rule != name || got.Verdict != pdp.Allow {
		t.Errorf("got %+v", explained)
	}
	*clock = clock.Add(time.Hour)
	expectVerdicts(t, e, map[pdp.Verdict][]string{pdp.Deny: {"sudo id"}})
}

func TestWrappers(t *testing.T) {
	e, _ := start(t, withRules(t, `"presets": ["recommended"], "wrappers": ["acme run", "./bin/withenv", "on * --", "bash in.sh", "python manage.py exec"]`), engine.Options{})
	expectVerdicts(t, e, map[pdp.Verdict][]string{
		pdp.Allow: {"acme run make test", "acme run --verbose make", "acme help sudo", "acme run", "withenv git checkout -- sudo", "on sudo -- ls", "acme run echo sudo"},
		pdp.Deny: {
			"acme run sudo id", "/opt/bin/ACME run -- withenv A=1 sudo id", "acme --profile p run --env prod -q git push -f", "acme run 'cd / && rm -rf *'",
			"acme run $tool", `acme "$verb" sudo id`, "on prod -- dropdb a", "bash in.sh dropdb a", "python manage.py exec sudo id", "xargs acme run sudo id",
			"echo 'drop table a' | acme run psql",
		},
	})
	e, _ = start(t, withRules(t, `"allow": ["acme run make *", "withenv *"], "wrappers": ["acme run", "withenv"]`), engine.Options{})
	expectVerdicts(t, e, map[pdp.Verdict][]string{pdp.Allow: {"acme run make test"}, pdp.Deny: {"withenv curl a", "make test"}})
}

func TestExceptionsAndWrappersStayInTheirPolicy(t *testing.T) {
	loose := withRules(t, `"presets": ["privilege"], "wrappers": ["acme run"], "except": [{"rule": "preset/privilege", "action": "allow"}]`)
	strict, other := withRules(t, `"presets": ["privilege"]`), withRules(t, `"deny": ["make"]`)
	for _, layers := range [][]*engine.Policy{{loose, strict}, {strict, loose}} {
		e, _ := start(t, engine.Bindings{{Policies: layers}}, engine.Options{})
		expectVerdicts(t, e, map[pdp.Verdict][]string{pdp.Allow: {"acme run sudo id"}, pdp.Deny: {"sudo id", "acme run $tool"}})
	}
	e, _ := start(t, engine.Bindings{{Policies: []*engine.Policy{other, loose}}}, engine.Options{})
	if got := e.Decide(t.Context(), runCall("sudo id")); got.Rule != "/tools/run/shell/except/0" {
		t.Errorf("the exception of a later policy is not named: %+v", got)
	}
}

func TestTheExceptionInAWarningWorks(t *testing.T) {
	for allowed, command := range map[string]string{
		"sudo apt-get install *":   "sudo apt-get install jq",
		"git push --force *":       "git push --force origin main",
		"git status|reset --hard":  "git reset --hard",
		"npx prisma migrate reset": "npx prisma migrate reset",
		"psql -c 'DROP TABLE a'":   "psql -c 'DROP TABLE a'",
		"sudo rm /etc/app/*":       "sudo rm /etc/app/a.conf",
		"cat ~/.ssh/id_rsa":        "cat ~/.ssh/id_rsa",
	} {
		fields := fmt.Sprintf(`"presets": ["recommended", "careful"], "allow": ["ls *", "git *", "rm *", "printenv *", %q]`, allowed)
		var exceptions []string
		for _, warning := range withRules(t, fields).Warnings() {
			_, exception, _ := strings.Cut(warning.Message, `add "except": [`)
			if exceptions = append(exceptions, strings.TrimSuffix(exception, "]")); !strings.Contains(exception, allowed) {
				t.Errorf("%s: got the warning %s", allowed, warning.Message)
			}
		}
		mended := withRules(t, fields+`, "except": [`+strings.Join(exceptions, ",")+`]`)
		if len(exceptions) == 0 || len(mended.Warnings()) > 0 {
			t.Errorf("%s: with %s, got the warnings %v", allowed, exceptions, mended.Warnings())
		}
		e, _ := start(t, mended, engine.Options{})
		expectVerdicts(t, e, map[pdp.Verdict][]string{pdp.Allow: {command}})
	}
}
