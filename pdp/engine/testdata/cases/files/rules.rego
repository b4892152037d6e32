package regent.rules

deny contains "Generated files are not edited." if {
	some file in input.files
	file.access == "write"
	startswith(file.in_project, "./gen/")
}
