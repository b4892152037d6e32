# METADATA
# description: Denies dropping databases and tables through the usual clients.
# custom:
#   preset: database
#   groups: {recommended: 30}
#   needs: {queries: [], programs: [dropdb, mysqladmin, mariadb-admin]}
package regent.presets.database

import data.regent.shell.deny_match
import data.regent.shell.judge
import data.regent.shell.queries

sql_drop := `(?i)\bdrop\s+(?:database|schema|table|tables|keyspace|owned)\b`

drops := {
	"sql": sql_drop,
	"mysql": sql_drop,
	"mongo": `\.\s*(?:dropDatabase|drop)\s*\(|\bdropDatabase\s*:|[cC]ommand\(\s*\{\s*drop\s*:`,
	"redis": `(?im)^\s*flush(?:all|db)\b`,
}

matches contains refusal(query) if {
	given := input.shell.internal.queries
	some query in given
	not query.scratch
	regex.match(drops[queries.dialect(query)], queries.code(query))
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
