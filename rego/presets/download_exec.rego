# METADATA
# description: Denies running what the same call has just downloaded.
# custom:
#   preset: download-exec
#   groups: {recommended: 40}
#   needs: {runs: []}
package regent.presets.download_exec

import data.regent.shell.judge

matches contains judge.match(run, "preset/download-exec/run", reason) if {
	runs := input.shell.internal.runs
	some run in runs
	reason := concat("", [
		"`%s` would run what `", run.source, "` has just downloaded, unread. ",
		"Use a package manager, or save and read the file now, and run it in a later call.",
	])
}
