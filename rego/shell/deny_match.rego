# Matching deny and require_approval patterns, in any spelling of a command.
#
# A word of a pattern is a string, or {"like": text} if it holds a wildcard.
package regent.shell.deny_match

# Whether text matches a pattern in which * is any run of characters.
like(text, pattern) if glob.match(replace(glob.quote_meta(pattern), `\*`, "*"), null, text)

# The commands of every program whose name is like the pattern.
named(programs, pattern) := [command |
	some name, commands in programs
	not contains(name, " ")
	like(name, pattern)
	some command in commands
]

# Whether a command has a flag, or the command that it wraps does.
flag(command, name) if name in command.flags

flag(command, name) if name in command.inner_flags

# Whether a flag that makes a command harmless is given and not taken back, as
# --no-dry-run does, or --no-dry.
stands(command, name) if {
	name in command.flags
	every other in command.flags {
		not negates(other, name)
	}
}

negates(other, name) if {
	startswith(other, "--no-")
	startswith(trim_prefix(name, "--"), trim_prefix(other, "--no-"))
}

flag_like(command, pattern) if {
	some name in command.flags
	like(name, pattern)
}

value(command, name, word) if {
	some argument in command.values
	name in argument.flags
	matches(argument, word)
}

value_or_operand(command, name, word) if value(command, name, word)

value_or_operand(command, _, word) if operand(command, -1, word)

# The index of the first operand past another that matches the word.
operand(command, after, word) := min({i |
	some i, argument in command.operands
	i > after
	matches(argument, word)
})

matches(argument, word) if word in argument.names

matches(argument, word) if {
	pattern := word.like
	some name in argument.names
	like(name, pattern)
}

matches(argument, word) if {
	some stretches in argument.globs
	some start in ["", "./"]
	has_stretches(stretches, pieces(start, word))
}

# The literal parts of a word, with the marks that tie them to a path's ends.
pieces(start, word) := [concat("", ["\u0000", start, word, "\u0001"])] if is_string(word)

pieces(start, word) := split(concat("", ["\u0000", start, word.like, "\u0001"]), "*")

has_stretches(stretches, texts) if {
	every text in texts {
		regex.match(stretches, text)
	}
}

# Whether a file is given by a glob that could match a path like the pattern.
glob_could_be(file, pattern) if has_stretches(file.glob, pieces("", {"like": pattern}))

# Whether a command has something, or an unknown word of it could be that.
could_have_subcommand(command, pattern) if like(command.subcommand, pattern)

could_have_subcommand(command, _) if command.uncertain_subcommand

could_have_flag(command, spellings) if {
	some name in spellings
	flag(command, name)
}

could_have_flag(command, _) if command.uncertain_flags

could_have_flag_like(command, pattern) if flag_like(command, pattern)

could_have_flag_like(command, _) if command.uncertain_flags

could_have_value(command, name, word) if value(command, name, word)

could_have_value(command, _, _) if command.uncertain_flags

could_have_operand(command, word) if operand(command, -1, word)

could_have_operand(command, _) if command.uncertain_flags
