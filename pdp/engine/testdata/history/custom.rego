package regent.rules

import data.regent.lib

deny contains "Unknown payee." if {
	input.tool == "pay"
	not lib.seen(["known", "prompt"], trim_prefix(lib.arg("to", "string"), "bank:"))
}

deny contains "Not after a read." if {
	input.tool == "shout"
	input.history.private
}

remember contains {"as": "known", "value": lib.arg("to", "string"), "for": "1m"} if input.tool == "add"

remember contains {"as": "private"} if input.tool == "read"

forget contains "private" if input.tool == "wipe"
