# Reading the text that a database client is given.
package regent.shell.queries

# What only holds data or a remark: strings, quoted names and comments. Dialects
# disagree on backslashes and on #, and MySQL runs what is in /*! ... */.
inert := {
	"sql": `(?s)\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/`,
	"mysql": `(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|(?:--[ \t]|#)[^\n]*|/\*M?!\d*|/\*.*?\*/`,
	"mongo": `(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/`,
	"redis": `"[^"\n]*"`,
}

dialects := {
	"mysql": "mysql", "mariadb": "mysql", "mycli": "mysql",
	"mongosh": "mongo", "mongo": "mongo",
	"redis-cli": "redis", "valkey-cli": "redis", "keydb-cli": "redis",
}

dialect(query) := object.get(dialects, query.program, "sql")

# A query without its strings and comments.
code(query) := regex.replace(query.text, inert[dialect(query)], " ")
