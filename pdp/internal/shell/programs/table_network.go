package programs

import "github.com/regent/regent/pdp/internal/shell/options"

// Downloads reports whether a program's output is what it fetched from a URL or
// a socket.
func Downloads(name string) bool {
	switch name {
	case "curl", "wget", "wget2", "fetch", "http", "https", "xh", "xhs", "curlie", "aria2c", "axel", "lynx", "links",
		"w3m", "lwp-request", "lwp-download", "nc", "ncat", "netcat", "socat":
		return true
	}
	return false
}

// networkSpecs are the programs that talk to other machines.
var networkSpecs = []spec{
	{
		names: "curl",
		options: `-o|--output= -O|--remote-name --remote-name-all --output-dir= -J|--remote-header-name -T|--upload-file=
			-d|--data= --data-ascii= --data-binary= --data-raw= --data-urlencode= --json= -F|--form= --form-string=
			-X|--request= -H|--header= -A|--user-agent= -e|--referer= -u|--user= -b|--cookie= -c|--cookie-jar= --url=
			--url-query= -D|--dump-header= -w|--write-out= -K|--config= -x|--proxy= -U|--proxy-user= -m|--max-time=
			--connect-timeout= --retry= --retry-delay= --max-redirs= --limit-rate= -r|--range= -C|--continue-at=
			-z|--time-cond= -E|--cert= --key= --cacert= --capath= --resolve= --proto= --unix-socket= --variable=
			-n|--netrc --netrc-file= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc= --engine=
			-s|--silent -S|--show-error -f|--fail -L|--location -I|--head -i|--include -k|--insecure -v|--verbose -G|--get
			--compressed --create-dirs`,
		risky: "-o -O --remote-name-all -c -D -K --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc --engine",
		uses: []use{
			writes("-o -c -D --trace --trace-ascii --stderr"),
			writes("--output-dir").orHere().holding("* --url").when("-O --remote-name-all"),
			reads("-T -K file:// @-d @--data-ascii @--data-binary @--data-urlencode @--json @-F @-H @--url-query @--variable"),
		},
	},
	{
		names: "wget wget2",
		options: `-O|--output-document= -o|--output-file= -a|--append-output= -P|--directory-prefix= -i|--input-file=
			-e|--execute= --config= --use-askpass= --post-file= --body-file= --post-data= --body-data= --method= --header=
			-U|--user-agent= -T|--timeout= -t|--tries= -w|--wait= -l|--level= -A|--accept= -R|--reject= --user= --password=
			--save-cookies= -n= -q|--quiet -c|--continue -r|--recursive -S|--server-response --spider --no-check-certificate`,
		risky: "-O -o -a -P -e --config --use-askpass --save-cookies",
		uses: []use{
			writes("-O -o -a --save-cookies"),
			writes("-P").orHere().holding("*").unless("-O --spider"),
			reads("-i --post-file --body-file"),
		},
	},
	{
		names:   "http https xh xhs",
		options: "-o|--output= -d|--download -a|--auth= --cert= --cert-key= -f|--form -j|--json",
		risky:   "-o -d",
		uses:    []use{writes("-o"), reads("@*")},
	},
	{names: "aria2c", options: "-o|--out= -d|--dir=", uses: []use{writes("-o"), writes("-d").orHere().holding("*")}},
	{
		names:   "ssh autossh mosh",
		options: "-i= -p= -l= -o= -F= -J= -L= -R= -D= -W= -E= -S= -O= -b= -c= -e= -m= -w= -I= -B= -Q= -A -N -T -t -f -v",
		risky:   "-o -F -E -I",
		uses:    []use{writes("-E")},
	},
	{
		names:   "scp sftp",
		options: "-r -i= -P= -o= -F= -J= -S= -D= -c= -l= -b= -p -q -v -C",
		risky:   "-o -F -S -D",
		uses:    []use{reads("init").tree("-r"), writes("last").holding("init")},
	},
	{
		names: "rsync",
		style: options.Exact,
		options: `-a|--archive -r|--recursive -v|--verbose -z|--compress -n|--dry-run -P --progress -e|--rsh= --rsync-path=
			--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded
			--remove-source-files --exclude= --include= --exclude-from= --include-from= --files-from= -f|--filter=
			--log-file= --write-batch= --only-write-batch= --link-dest= --backup-dir= -T|--temp-dir= --port= --chmod=
			--chown= --bwlimit= --password-file= -M|--remote-option= --list-only`,
		risky: "-e --rsync-path --delete --remove-source-files --log-file --write-batch --only-write-batch -M",
		uses: []use{
			reads("init").tree("-r -a").unless("-n --list-only"),
			writes("last").holding("init").unless("-n --list-only"),
			deletes("emptied").tree(always).when("--delete").unless("-n"),
			deletes("init").tree(always).when("--remove-source-files").unless("-n"),
		},
	},
	{names: "ssh-add ssh-keygen ssh-copy-id ssh-keyscan ssh-agent keychain", options: "-f= -i= -t= -C= -N= -b=", uses: noFiles},
	{names: "nc ncat netcat", options: "-e|--exec= -c|--sh-exec= -o|--output= -p= -w= -l|--listen", risky: "-e -c -o", uses: noFiles},
	{names: "ping dig nslookup host traceroute", uses: noFiles},
	{
		names:      "openssl",
		style:      options.SingleDash,
		options:    "-in= -out= -keyout= -key= -inkey= -CAkey= -signkey= -sign= -engine= -provider= -pubout -noout",
		risky:      "-out -keyout -engine -provider",
		dispatches: true,
		uses:       []use{reads("* -in").unless("-pubout"), writes("-out -keyout")},
	},
}
