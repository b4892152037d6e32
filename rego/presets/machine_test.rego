package regent.presets.machine_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.machine

rules(fields) := fixtures.rules(matches) if {
	effects := {"kill": [fixtures.fact(fields)]}
	matches := machine.matches with input.shell.internal.effects as effects
}

test_only_the_machines_own_processes_count if {
	rules({}) == {"preset/machine/kill"}
	count(rules({"in_container": true})) == 0
}
