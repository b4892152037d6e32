# Matching the globs of a files block, in any spelling of a path.
#
# A glob is an object. "path" is a regular expression for what it covers, and "above"
# for the folders that hold some of that. Its "likes" say the same in the form that a
# command's own globs are compared with.
package regent.shell.file_match

import data.regent.shell.deny_match

covers(file, wanted) if {
	some name in file.names
	regex.match(wanted.path, name)
}

covers(file, wanted) if {
	file.tree
	some name in file.names
	regex.match(wanted.above, name)
}

covers(file, wanted) if {
	some stretches in file.globs
	some like in wanted.likes
	deny_match.glob_could_be({"glob": stretches}, like)
}

covers(file, wanted) if {
	file.tree
	some stretches in file.globs
	some like in wanted.likes_above
	deny_match.glob_could_be({"glob": stretches}, like)
}

# Any wildcard could match a name that may be in any folder, so it must single it out.
covers(file, wanted) if {
	some stretches in file.globs
	some like in wanted.likes_anywhere
	deny_match.glob_could_be({"glob": stretches}, like)
	not deny_match.glob_could_be({"glob": stretches}, regex.replace(like, `\w`, "q"))
}

match(file, action, rule, text) := object.union_n([{"uncertain": false}, file, {
	"action": action,
	"rule": rule,
	"reason": text,
}])

verbs := {"read": "read", "write": "change or delete"}

reason(file, "deny", access, pattern) := sprintf(
	"`%s` could %s a file that matches `%s`, which the policy denies. Name only other files, or ask the user to do it.",
	[file.shown, verbs[access], pattern],
)

reason(file, "require_approval", access, pattern) := sprintf(
	"`%s` could %s a file that matches `%s`, so it needs a person's approval.",
	[file.shown, verbs[access], pattern],
)
