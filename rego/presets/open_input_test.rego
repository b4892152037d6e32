package regent.presets.open_input_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.open_input

test_a_reader_is_denied if {
	facts := {"shell": {"internal": {"input_readers": [fixtures.fact({})]}}}
	matches := open_input.matches with input as facts
	fixtures.rules(matches) == {"preset/open-input/run"}
}
