# Facts for the presets' tests. The cases in pdp/engine/testdata start from
# commands instead.
package regent.presets.fixtures_test

fact(fields) := object.union({"id": 0, "block": "/tools/run/shell", "shown": "tool"}, fields)

file(access, fields) := {"shell": {"internal": {"files": {access: [fact(fields)]}}}}

# A command under a key of "programs" or "uncertain".
command(index, key, words, fields) := {"shell": {"internal": {index: {key: [fact(object.union(
	{
		"subcommand": array.concat(operands, [""])[0],
		"flags": [word | some word in words; startswith(word, "-")],
		"operands": [{"text": word, "names": [word]} | some word in operands],
	},
	fields,
))]}}}} if {
	operands := [word | some word in words; not startswith(word, "-")]
}

rules(matches) := {match.rule | some match in matches}
