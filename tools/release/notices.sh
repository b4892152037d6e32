# Usage: notices.sh OS ARCH FILE
#
# Gathers the licences of the modules that are linked in, which ask to be passed
# on with a binary.
set -eu
export LC_ALL=C

format='{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}'
modules=$(GOOS=$1 GOARCH=$2 CGO_ENABLED=0 go list -deps -buildvcs=false -f "$format" ./cmd/regent)
printf '%s\n' "$modules" | sort -u | while read -r module dir; do
	ls -p "$dir" | grep -iE '^(licen[cs]e|copying|notice)[^/]*$' | while read -r name; do
		printf '==> %s/%s\n\n' "$module" "$name"
		cat "$dir/$name"
		echo
	done
done >"$3"
