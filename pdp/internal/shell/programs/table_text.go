package programs

import "github.com/regent/regent/pdp/internal/shell/options"

const searchOptions = `-e|--regexp= -f|--file= -A|--after-context= -B|--before-context= -C|--context= -m|--max-count=
	-i|--ignore-case -v|--invert-match -n|--line-number -l|--files-with-matches -c|--count -w|--word-regexp
	-x|--line-regexp -o|--only-matching -q|--quiet -F|--fixed-strings -H|--with-filename -a|--text `

// textSpecs are the programs that show, search and transform text.
var textSpecs = []spec{
	{
		names: `cat tac nl more od hexdump strings rev fold fmt expand unexpand paste join comm cmp column pr zcat bzcat
			xzcat zless zmore base32 basenc`,
		uses: []use{reads("*")},
	},
	{names: "head tail", options: "-n|--lines|-#= -c|--bytes= -f --follow=? -F -q|--quiet|--silent", uses: []use{reads("*")}},
	{names: "less", options: "-o|--log-file= -O|--LOG-FILE= -p|--pattern= -k|--lesskey-file=", risky: "-o -O -k", uses: []use{reads("*"), writes("-o -O")}},
	{names: "bat batcat", options: "--pager= -l|--language= -r|--line-range=", risky: "--pager", uses: []use{reads("*")}},
	{names: "base64", options: "-d|--decode -w|--wrap= -o|--output=", risky: "-o", uses: []use{reads("*"), writes("-o")}},
	{names: "xxd", style: options.SingleDash, options: "-l= -s= -c= -g= -r", uses: []use{reads("first"), writes("second")}},
	{names: "iconv", options: "-f|--from-code= -t|--to-code= -o|--output=", risky: "-o", uses: []use{reads("*"), writes("-o")}},
	{names: "cut", options: "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=", uses: []use{reads("*")}},
	{names: "wc", options: "-l|--lines -w|--words -c|--bytes -m|--chars --files0-from=", uses: []use{reads("--files0-from")}},
	{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum cksum md5 sum", uses: noFiles},
	{names: "echo printf tr seq expr yes true false : test [ sleep", style: options.Leading, uses: noFiles},
	{
		names:   "diff colordiff",
		options: "-r|--recursive -u -U= -C= -q|--brief -N|--new-file -x|--exclude= -I|--ignore-matching-lines= --from-file= --to-file=",
		uses:    []use{reads("* --from-file --to-file").tree(always)},
	},
	{
		names: "sort gsort",
		options: `-o|--output= -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= --parallel=
			--compress-program= --files0-from= -n|--numeric-sort -r|--reverse -u|--unique -h|--human-numeric-sort
			-V|--version-sort -f|--ignore-case -z|--zero-terminated -s|--stable`,
		risky: "-o --compress-program",
		uses:  []use{reads("* --files0-from"), writes("-o")},
	},
	{
		names:   "uniq",
		options: "-c|--count -d|--repeated -u|--unique -i|--ignore-case -f|--skip-fields= -s|--skip-chars= -w|--check-chars=",
		uses:    []use{reads("first"), writes("second")},
	},
	{names: "shuf", options: "-n|--head-count= -i|--input-range= -o|--output=", risky: "-o", uses: []use{reads("*"), writes("-o")}},
	{
		names:   "split",
		options: "-l|--lines= -b|--bytes= -n|--number= -a|--suffix-length= -C|--line-bytes= --filter=",
		risky:   "--filter",
		uses:    []use{reads("first"), writes("second")},
	},
	{
		names: "grep egrep fgrep ggrep zgrep zegrep",
		options: searchOptions + `-r|-R|--recursive|--dereference-recursive -E|--extended-regexp -P|--perl-regexp
			-h|--no-filename -L|--files-without-match -s|--no-messages -d|--directories= -D|--devices= --include=
			--exclude= --exclude-dir= --exclude-from= --label= --color|--colour=? --binary-files=`,
		uses: []use{reads("files").orHere().tree("-r -d"), reads("-f")},
	},
	{
		names: "rg",
		style: options.Exact,
		options: searchOptions + `--pre= --pre-glob= --hostname-bin= -z|--search-zip -g|--glob= --iglob= -t|--type=
			-T|--type-not= --type-add= -r|--replace= -d|--max-depth= -M|--max-columns= -j|--threads= -E|--encoding=
			--color= --sort= --ignore-file= --files -S|--smart-case -s|--case-sensitive -U|--multiline -P|--pcre2
			-u|--unrestricted -.|--hidden --no-ignore --no-heading -N|--no-line-number --json -L|--follow`,
		risky: "--pre --hostname-bin",
		uses:  []use{reads("files").orHere().tree(always).unless("--files"), reads("-f")},
	},
	{names: "ag ack", options: "--pager= -A= -B= -C= -G=", risky: "--pager", uses: []use{reads("rest").tree(always)}},
	{
		names: "sed gsed",
		options: `-e|--expression= -f|--file= -i|-I|--in-place=? -n|--quiet|--silent -E|-r|--regexp-extended
			-s|--separate -z|--null-data -u|--unbuffered -l|--line-length= --posix --sandbox --follow-symlinks`,
		risky:  "-i -f",
		script: sedRunsOrWrites,
		uses:   []use{reads("files"), writes("files").when("-i")},
	},
	{
		names: "awk gawk mawk nawk",
		style: options.Leading,
		options: `-e|--source= -f|--file= -F|--field-separator= -v|--assign= -i|--include= -l|--load= -E|--exec= -W=
			-o|--pretty-print=? -p|--profile=? -d|--dump-variables=? -D|--debug=?`,
		risky:  "-f -i -l -E -W -o -p -d -D",
		script: awkRunsOrWrites,
		uses:   []use{reads("files"), writes("files").when("-i")},
	},
	{
		names: "jq gojq",
		style: options.Exact,
		options: `--arg== --argjson== --slurpfile --rawfile -f|--from-file --indent= -L= -r|--raw-output -c|--compact-output
			-s|--slurp -n|--null-input -e|--exit-status -R|--raw-input`,
		uses: []use{reads("rest")},
	},
	{
		names:   "yq",
		style:   options.Exact,
		options: "-i|--inplace|--in-place -s|--split-exp -o|--output-format= -p|--input-format=",
		risky:   "-i -s",
		uses:    []use{reads("*"), writes("rest").when("-i")},
	},
}
