package service

import "testing"

func TestInstanceFollowsCommandFolderAndEnvironment(t *testing.T) {
	p := &Proxy{Command: []string{"db-server"}}
	t.Setenv("DATABASE_URL", "staging")
	last := p.instance()
	t.Setenv("SHLVL", "99")
	t.Setenv("VSCODE_IPC_HOOK_CLI", "/run/99.sock")
	if p.instance() != last {
		t.Error("another launch is another instance")
	}
	for name, change := range map[string]func(){
		"environment": func() { t.Setenv("DATABASE_URL", "prod") },
		"folder":      func() { t.Chdir(t.TempDir()) },
		"command":     func() { p.Command = append(p.Command, "--write") },
	} {
		if change(); p.instance() == last {
			t.Errorf("another %s is the same instance", name)
		}
		last = p.instance()
	}
}
