package regent.method_test

import data.regent.method

test_handshakes_and_listings_are_routine if {
	every name in ["initialize", "notifications/initialized", "resources/list"] {
		method.routine(name)
	}
}

test_reads_and_unknown_methods_are_not if {
	every name in ["resources/read", "prompts/get", "acme/run"] {
		not method.routine(name)
	}
}
