package regent.rules

import data.regent.lib

deny contains "No secrets." if {
	input.tool == "apply"
	some document in lib.yaml_documents(lib.arg("manifest", "string"))
	document.kind == "Secret"
}
