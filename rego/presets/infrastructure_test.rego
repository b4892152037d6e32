package regent.presets.infrastructure_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.infrastructure

test_each_effect_has_its_rule if {
	every effect in ["destroy", "publish"] {
		matches := infrastructure.matches with input.shell.internal.effects as {effect: [fixtures.fact({})]}
		fixtures.rules(matches) == {concat("/", ["preset/infrastructure", effect])}
	}
}
