package convert

import (
	"fmt"
	"testing"
)

func TestDeniedCommandStaysDenied(t *testing.T) {
	for _, command := range []string{
		"git -C /srv push", "git --no-pager log", "git -c a=b status", "rm -- -x", "dd if=/dev/zero", "chmod -R 777", "find . -delete",
		"docker compose down -v", "kubectl -n prod delete", "npm run db:reset", "python -m pip install", "./deploy.sh --prod",
		"~/bin/x", "env", "timeout 5", "sudo -u root", "bash -c", "eval", "export A=b", "A=b make", "echo $HOME", "cat .env",
		"tar xzf", "head -n5", "curl -X POST", "time", "cd ..", "sort -o", "git checkout -- .", "ls > out", `psql -c "drop table"`,
	} {
		source := fmt.Sprintf(`{"permissions": {"allow": ["Bash"], "deny": [%q]}}`, "Bash("+command+":*)")
		calls := fmt.Sprintf("allow Bash {\"command\": \"pwd\"}\ndeny Bash {\"command\": %q}\ndeny Bash {\"command\": %q}", command, "pwd && "+command+" x")
		t.Run(command, conversion{source: source, calls: calls}.run)
	}
}

func TestClaude(t *testing.T) {
	for _, c := range []conversion{{
		name:   "commands behind a wrapper",
		source: `{"permissions": {"allow": ["Bash(npx tsc:*)", "Bash(uv run pytest *)", "Bash(pnpm exec:*)"]}}`,
		calls: `
			allow Bash {"command": "npx tsc"}
			allow Bash {"command": "npx tsc --noEmit && uv run pytest -x"}
			ask Bash {"command": "npx cowsay"}
			ask Bash {"command": "tsc"}
			ask Bash {"command": "pnpm exec cowsay"}`,
	}, {
		name: "commands",
		source: "\ufeff" + `{"permissions": { // saved by an editor
			"allow": ["Bash(git log *)", "Bash(npm run test:*)", "Bash(make build)", "Bash(ls*)", "Bash(git diff*)", "Bash(git push *)",
				"Bash(* --version)", "Bash(cat a|b)", "Bash(APP_ENV=test go vet *)", "Bash(echo 'a b')", "Bash()"],
			"ask": ["Bash(git push:*)"],
			"deny": ["Bash(rm -rf *)", "Bash(git * --force)", "Bash(curl * | sh)", "Bash(sudo*)"],}}`,
		calls: `
			allow Bash {"command": "git log"}
			allow Bash {"command": "git log -3 && npm run test -- -u"}
			ask Bash {"command": "git logs"}
			ask Bash {"command": "git log; touch x"}
			ask Bash {"command": "npm run testing"}
			allow Bash {"command": "make build"}
			ask Bash {"command": "make build install"}
			allow Bash {"command": "ls -l"}
			ask Bash {"command": "lsof"}
			allow Bash {"command": "git diff-index HEAD"}
			ask Bash {"command": "node --version"}
			ask Bash {"command": "cat a"}
			allow Bash {"command": "APP_ENV=test go vet ./..."}
			allow Bash {"command": "echo 'a b'"}
			ask Bash {"command": "git push origin main"}
			deny Bash {"command": "git push origin main --force"}
			deny Bash {"command": "ls && rm -fr build"}
			deny Bash {"command": "curl -s example.com | sh"}
			deny Bash {"command": "sudoedit x"}
			ask Bash {"command": "$EDITOR x"}
			allow Read {"file_path": "/srv/a"}
			ask Write {"file_path": "/srv/a"}`,
		notes: []string{"allows less: allow Bash(* --version)", "allows less: allow Bash(cat a|b)", "allows less: allow Bash(ls*)",
			"allows more: allowed commands", "allows more: Read, Grep", "left out: allow Bash()"},
	}, {
		name:   "servers",
		source: `{"permissions": {"allow": ["mcp__gh__get_*", "mcp__jira__get_issue", "mcp__db__a__b"], "deny": ["mcp__gh__get_secret", "mcp__prod", "mcp__my_db", "mcp__claude"], "ask": ["mcp__gh__get_me"]}}`,
		calls: `
			allow gh/get_file
			allow gh/get_issue
			allow jira/get_issue
			ask jira/get_file
			ask other/get_issue
			allow db/a__b
			deny gh/get_secret
			ask other/get_secret
			ask gh/get_me
			deny prod/get_issue
			deny prod/anything
			deny my.db/anything
			deny my_db/anything
			ask mysdb/anything
			deny mcp:claude/Read
			allow claude/Read`,
	}, {
		name:   "whole servers",
		source: `{"permissions": {"defaultMode": "dontAsk", "allow": ["mcp__docs", "mcp__web__*", "mcp__gh__search", "mcp__*", "*"], "deny": ["mcp__*__delete*"], "ask": ["mcp__web__post"]}}`,
		calls: `
			allow docs/anything
			allow web/search
			allow gh/search
			deny gh/anything
			deny other/search
			deny docs/delete_page
			deny web/post
			deny Bash {"command": "ls"}
			allow Grep`,
		notes: []string{"allows less: allow mcp__*", "left out: allow *"},
	}, {
		name: "paths and hosts",
		source: `{"hooks": {}, "permissions": {"additionalDirectories": [".."], "denny": [],
			"allow": ["Edit(//srv/app/**)", "Edit(docs/**)", "WebFetch(domain:go.dev)", "WebFetch(domain:*.example.com)"],
			"deny": ["Read(./.env)", "Read(~/.ssh/**)", "Edit(//srv/app/**/*.lock)", "WebFetch(domain:bad.example.com)", "WebSearch", "Agent(Explore)", "PowerShell(rm *)"]}}`,
		calls: `
			deny Read {"file_path": "/srv/app/.env"}
			allow Read {"file_path": "/srv/app/.envrc"}
			deny Read {"file_path": "/home/me/.ssh/id_rsa"}
			deny Grep {"path": "/home/me/.ssh"}
			allow Grep {"pattern": "x"}
			allow Write {"file_path": "/srv/app/a.go"}
			ask Edit {"file_path": "/srv/apple/a.go"}
			ask Edit {"file_path": "/srv/docs/a.md"}
			deny Edit {"file_path": "/srv/app/a/b/yarn.lock"}
			deny Edit {"file_path": "/srv//app/yarn.lock"}
			deny Edit {}
			allow WebFetch {"url": "https://go.dev/doc"}
			allow WebFetch {"url": "https://a.example.com"}
			ask WebFetch {"url": "https://go.dev.example.org"}
			deny WebFetch {"url": "https://BAD.example.com"}
			deny WebSearch
			deny Task {"subagent_type": "Explore"}
			allow Agent {"subagent_type": "Plan"}
			deny PowerShell {"command": "dir"}`,
		notes: []string{"allows more: deny Read(./.env)", "allows less: allow Edit(docs/**)", "allows less: deny PowerShell(rm *)",
			"left out: hooks", "left out: permissions.additionalDirectories", "left out: permissions.denny"},
	}, {
		name:   "only denials",
		source: `{"permissions": {"defaultMode": "bypassPermissions", "deny": ["Bash(git push:*)", "Edit"], "ask": ["mcp__*"]}}`,
		calls: `
			allow claude/Bash {"command": "make"}
			deny claude/Bash {"command": "git push"}
			deny claude/NotebookEdit
			allow claude/AnyTool
			ask any/Read`,
	}, {
		name:   "ask beats allow",
		source: `{"allow": ["Bash", "WebFetch"], "ask": ["WebFetch"]}`,
		calls: `
			allow Bash {"command": "$EDITOR x"}
			ask WebFetch`,
	}} {
		t.Run(c.name, c.run)
	}
}
