package regent.presets.force_push_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.force_push

found(index, key, words, fields) := matches if {
	facts := fixtures.command(index, key, words, fields)
	matches := force_push.matches with input as facts
}

test_forcing_is_denied if {
	every word in ["-f", "--mirror", "+main"] {
		count(found("programs", "git push", ["push", word], {})) == 1
	}
}

test_a_lease_is_fine if count(found("programs", "git push", ["push", "--force-with-lease", "c++"], {})) == 0

test_an_unknown_word_is_a_possible_match if {
	some match in found("uncertain", "git", ["push"], {"uncertain_flags": true})
	match.uncertain
	count(found("uncertain", "git", ["add"], {"uncertain_flags": true})) == 0
}
