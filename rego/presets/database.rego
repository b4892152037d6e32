# METADATA
# description: Denies dropping databases and tables through the usual clients.
# custom:
#   preset: database
#   groups: {recommended: 30}
#   needs: {queries: [], programs: [dropdb, mysqladmin, mariadb-admin]}
package regent.presets.database

import data.regent.shell.deny_match
import data.regent.shell.judge

# What only holds data or a remark: strings, quoted names and comments. Dialects
# disagree on backslashes and on #, and MySQL runs what is in /*! ... */.
standard_data := `(?s)\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/`

mysql_data := `(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|(?:--[ \t]|#)[^\n]*|/\*M?!\d*|/\*.*?\*/`

script_data := `(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/`

sql_drop := `(?i)\bdrop\s+(?:database|schema|table|tables|keyspace|owned)\b`

mongo_drop := `\.\s*(?:dropDatabase|drop)\s*\(|\bdropDatabase\s*:|[cC]ommand\(\s*\{\s*drop\s*:`

redis_drop := `(?im)^\s*flush(?:all|db)\b`

sql := {"data": standard_data, "drop": sql_drop}

mysql := {"data": mysql_data, "drop": sql_drop}

mongo := {"data": script_data, "drop": mongo_drop}

redis := {"data": `"[^"\n]*"`, "drop": redis_drop}

dialects := {
	"mysql": mysql, "mariadb": mysql, "mycli": mysql,
	"mongosh": mongo, "mongo": mongo,
	"redis-cli": redis, "valkey-cli": redis, "keydb-cli": redis,
}

matches contains refusal(query) if {
	queries := input.shell.internal.queries
	some query in queries
	dialect := object.get(dialects, query.program, sql)
	regex.match(dialect.drop, regex.replace(query.text, dialect.data, " "))
}

matches contains refusal(command) if {
	commands := input.shell.internal.programs.dropdb
	some command in commands
	not "--help" in command.flags
	not "--version" in command.flags
}

matches contains refusal(command) if {
	programs := input.shell.internal.programs
	some name, commands in programs
	name in {"mysqladmin", "mariadb-admin"}
	some command in commands
	deny_match.operand(command, -1, "drop")
}

refusal(item) := judge.match(
	item,
	"preset/database/drop",
	"`%s` would drop a database or table for good. Write a migration for a person to review, or ask the user to run it.",
)
