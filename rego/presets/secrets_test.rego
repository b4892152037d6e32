package regent.presets.secrets_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.secrets

asks(path) if {
	facts := fixtures.file("expose", {"path": path})
	count(secrets.matches) > 0 with input as facts
}

# Each kind must also get past the quick test that comes first.
test_every_kind_of_secret_file_asks if {
	every name in [
		".env", ".envrc", "a.env", ".dev.vars", ".htpasswd", "a.pem", "a.key", "a.p8", "a.p12", "a.pfx", "a.jks",
		"a.keystore", "a.ppk", "a.tfstate", "id_rsa", "secrets.toml", "credentials.json", "service_account.json",
	] {
		asks(concat("/", [".", name]))
	}
}

test_their_harmless_namesakes_do_not if {
	every path in ["./.env.example", "./env.py", "./fullchain.pem", "./testdata/a.key", "./.env/bin/python"] {
		not asks(path)
	}
}
