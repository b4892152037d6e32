package toolspec

// Life says how a known tool opens or closes a terminal. Each field holds paths.
type Life struct {
	// Opens and Closes lead to the terminal's id.
	Opens, Closes string
	Cwd           []string
	Env           string
}

var persistentCwd = []string{"args.cwd", "result.data.cwd"}

var lives = map[string]Life{
	"create_terminal":       {Opens: "result.data.terminalId", Cwd: persistentCwd, Env: "args.env"},
	"create_terminal_basic": {Opens: "result.data.terminalId", Cwd: persistentCwd},
	"kill_terminal":         {Closes: "args.terminalId"},
	"ht_create_session":     {Opens: "result.data.sessionId"},
	"ht_close_session":      {Closes: "args.sessionId"},
}

// LifeOf returns how a tool opens or closes a terminal, by its [BareName].
func LifeOf(name string) Life { return lives[BareName(name)] }
