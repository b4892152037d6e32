# What an allow list lets through besides its patterns, and what it tells an
# agent about the rest.
package regent.shell.allow_match

# These do nothing, or only what their variables are judged for.
inert := {"true", "false", ":", "test", "["}

needs_no_pattern(subject, _) if {
	subject.kind == "command"
	subject.name in inert
}

needs_no_pattern(subject, _) if subject.role == "function"

# A name with a slash is that of a program outside the system's folders.
needs_no_pattern(subject, _) if {
	subject.role in {"transparent", "declaration"}
	not startswith(subject.name, "/")
}

needs_no_pattern(subject, _) if subject.harmless

# IFS only tells read how to split its line.
needs_no_pattern(subject, _) if [subject.name, subject.program] == ["IFS", "read"]

# Opening /dev/stdout anew writes to whatever file it is, even one for input.
needs_no_pattern(subject, _) if {
	subject.target in {"/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"}
	not subject.opens_input
}

needs_no_pattern(subject, writable) if {
	subject.kind == "write"
	every names in subject.places {
		can_write(names, writable)
	}
}

can_write(names, _) if "/dev/null" in names

can_write(names, writable) if {
	some files in writable
	named_like(names, files.regex)
}

# Whether a program matches from every working directory that it may have.
all_at(places, pattern) if {
	every names in places {
		named_like(names, pattern)
	}
}

named_like(names, pattern) if {
	some name in names
	regex.match(pattern, name)
}

advice(subject, allowed, _) := sentences([
	sprintf("`%s` is not among the commands that the policy allows.", [subject.shown]),
	cause(subject, nearest),
	alternatives(nearest, allowed),
]) if {
	subject.kind == "command"
	nearest := {pattern | some pattern in allowed; pattern.program == trim_prefix(subject.name, "/")}
}

advice(subject, _, _) := "The command could set any variable. Write out the name of each one that it sets." if {
	subject.kind == "variable"
	subject.name == "*"
}

advice(subject, _, _) := sprintf(
	concat(" ", [
		"Setting `%s` can change what a command does, and no allowed pattern names it.",
		"Leave it out, or give a script's own variable a name in lower case.",
	]),
	[subject.shown],
) if {
	subject.kind == "variable"
	subject.name != "*"
}

advice(subject, _, writable) := sentences([
	sprintf("`%s` redirects output to a file that the policy does not allow.", [subject.shown]),
	targets(writable),
]) if {
	subject.kind == "write"
}

advice(subject, _, _) := sprintf(
	concat(" ", [
		"`%s` has a redirect that is, or could be, a network connection (/dev/tcp or /dev/udp).",
		"Spell out the file's name, or begin it with ./",
	]),
	[subject.shown],
) if {
	subject.kind == "network"
}

cause(subject, nearest) := "" if {
	count(nearest) == 0
} else := "It is given by a path; use the program's bare name, or the path that a pattern names." if {
	startswith(subject.name, "/")
} else := sprintf("A * does not cover `%s`, which runs or writes something.", [subject.risk.flag]) if {
	subject.risk.kind == "flag"
} else := "A * does not cover a script that runs or writes something." if {
	subject.risk.kind == "script"
} else := "A * does not cover an unknown word that could be a flag; spell it out, or quote it after `./` or `--`." if {
	subject.risk.kind == "unknown"
} else := ""

alternatives(nearest, allowed) := min(messages) if {
	messages := {pattern.on_deny | some pattern in nearest}
	count(messages) > 0
} else := sprintf("Allowed: %s.", [listing({pattern.text | some pattern in nearest})]) if {
	count(nearest) > 0
} else := sprintf("Allowed programs: %s.", [listing({pattern.program | some pattern in allowed})]) if {
	count(allowed) > 0
} else := ""

targets(writable) := sprintf("Output may go to %s.", [listing({files.text | some files in writable})]) if {
	count(writable) > 0
} else := "Let it print instead, or send it to /dev/null."

listing(texts) := sprintf("`%s`", [concat("`, `", texts)]) if {
	count(texts) <= 30
} else := sprintf("`%s` and %d more", [concat("`, `", array.slice(sort(texts), 0, 30)), count(texts) - 30])

sentences(parts) := concat(" ", [part | some part in parts; part != ""])
