# What denies a call is an error here, so the engine's tests cover that.
package regent.lib_test

import data.regent.lib

args := {"n": 5, "off": false, "none": null, "a.b": 1, "meta": {"tags": [{"name": "x"}]}}

test_arg if {
	lib.arg("n", "number") == 5 with input.args as args
	lib.arg("off", "boolean") == false with input.args as args
	lib.arg("meta.tags", "array") == [{"name": "x"}] with input.args as args
	lib.arg(["meta", "tags", 0, "name"], "string") == "x" with input.args as args
	lib.arg(["a.b"], "number") == 1 with input.args as args
}

test_optional_arg if {
	lib.optional_arg("n", "number", 0) == 5 with input.args as args
	lib.optional_arg("off", "boolean", true) == false with input.args as args
	lib.optional_arg("none", "number", 0) == 0 with input.args as args
	lib.optional_arg("none.deeper", "number", 0) == 0 with input.args as args
	lib.optional_arg(["meta", "tags", 3], "object", {}) == {} with input.args as args
}

test_commands if {
	push := {"program": "git", "subcommand": "push", "flags": ["--force", "-f"], "operands": ["push", "origin"]}
	log := {"program": "git", "subcommand": "log", "flags": [], "operands": ["log", "push"]}
	lib.commands("git") == [push, log] with input.shell.commands as [push, log]
	lib.commands("git push") == [push] with input.shell.commands as [push, log]
	lib.commands("Git  push origin") == [push] with input.shell.commands as [push, log]
	lib.commands("git push backup") == [] with input.shell.commands as [push, log]
	lib.commands("git") == []
	lib.has_flag(push, "-f")
	not lib.has_flag(log, "-f")
}

test_under if {
	lib.under("//work/./a", ["/work/"])
	lib.under("/a", {"/"})
	lib.under("/srv/data/x", "/srv//./data")
	not lib.under("/workshop", ["/work"])
}

test_hosts if {
	lib.host("HTTPS://u:p@Example.COM.:8443/x") == "example.com"
	lib.host_in("https://a.example.com", ["*.Example.com"])
	lib.host_in("https://example.net", "example.net")
	not lib.host_in("https://example.com@example.net", ["example.com"])
}

test_yaml_documents[text] if {
	some text in [
		"a: 1\n---\nb: 2", "\ufeff---\r\na: 1\r\n--- # next\r\nb: 2\r\n---\r\n", "a: 1\r---\rb: 2", "--- {a: 1}\n---\t{b: 2}",
		"a: 1\n...\nb: 2\n...\n", "%YAML 1.1\n---\na: 1\n---\n# none\n---\n{\"b\": 2}",
	]
	lib.yaml_documents(text) == [{"a": 1}, {"b": 2}]
}

test_an_indented_marker_is_text if lib.yaml_documents("a: |\n  ---\n  b\n") == [{"a": "---\nb\n"}]

test_no_yaml_documents if lib.yaml_documents("") == []
