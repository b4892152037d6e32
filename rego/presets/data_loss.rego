# METADATA
# description: Asks before emptying a table, changing all of its rows, or resetting a database.
# custom:
#   preset: data-loss
#   groups: {careful: 30}
#   needs: {queries: [], effects: [reset]}
package regent.presets.data_loss

import data.regent.shell.judge
import data.regent.shell.queries

matches contains judge.question(query, "preset/data-loss/rows", "`%s` would delete or change every row of a table") if {
	given := input.shell.internal.queries
	some query in given
	not query.scratch
	hits_every_row(queries.dialect(query), queries.code(query))
}

matches contains judge.question(command, "preset/data-loss/reset", "`%s` would wipe a database") if {
	commands := input.shell.internal.effects.reset
	some command in commands
}

hits_every_row("mongo", code) if {
	regex.match(`\.\s*(deleteMany|remove|updateMany)\s*\(\s*(\{\s*\}\s*[,)]|\))`, code)
}

hits_every_row(dialect, code) if {
	dialect in {"sql", "mysql"}
	some statement in split(code, ";")

	# These only mention the words, as in ON DELETE or DO UPDATE.
	not regex.match(`(?i)^\s*(insert|create|merge|grant|revoke|explain\s+[^a(\s])`, statement)

	# A subquery's WHERE narrows nothing outside it.
	some text in [statement, regex.replace(statement, `\(([^()]|\([^()]*\))*\)`, " ")]
	is_unbounded(regex.replace(text, `(?i)\bwhere\s+(true|1|1\s*=\s*1|0\s*=\s*0)\s*(returning\b|$)`, " "))
}

is_unbounded(statement) if regex.match(`(?im)(^|\bbegin\s)\s*truncate\b\s*($|[^(\s])`, statement)

is_unbounded(statement) if {
	regex.match(`(?ims)\bdelete\s+from\b|(^|\bbegin\s|\bas\s)\s*(delete\b|update\b.*\bset\b)`, statement)
	not regex.match(`(?i)\b(where|limit|top|join)\b`, statement)
}
