# Programs that talk to other machines.

shared/remote-urls:
  words: https://* api.*.* $*/repos/* $*/rest/v1/* $*/api/v4/* $*CI_API*
shared/test-urls:
  words: "*://localhost* *://127.* *://0.0.0.0* *://[::1]* *.localhost *.localhost/* *.localhost:* *.local/* *.local:* *.test/* *.test:*
    *.ddev.site/* *://host.docker.internal* *example.com/* *://httpbin.org/* *://jsonplaceholder.typicode.com/*"
curl:
  effects:
    destroy: ... @remote-urls -X=DELETE !@test-urls, -X=DELETE --url=@remote-urls !--url=@test-urls,
      ... *railway* -d|--data-raw|--data-binary|--json=*mutation*Delete*
    reset: ... *:9200/* -X=DELETE !*/_doc/* !*/_search* !*/_pit*
  passes: network
  echoes: -d --data-ascii --data-binary --data-raw --data-urlencode --json -F --form-string
  options: -o|--output= -O|--remote-name --remote-name-all --output-dir= -J|--remote-header-name -T|--upload-file= -d|--data=
    --data-ascii= --data-binary= --data-raw= --data-urlencode= --json= -F|--form= --form-string= -X|--request= -H|--header=
    -A|--user-agent= -e|--referer= -u|--user= -b|--cookie= -c|--cookie-jar= --url= --url-query= -D|--dump-header= -w|--write-out=
    -K|--config= -x|--proxy= -U|--proxy-user= -m|--max-time= --connect-timeout= --retry= --retry-delay= --max-redirs=
    --limit-rate= -r|--range= -C|--continue-at= -z|--time-cond= -E|--cert= --key= --cacert= --capath= --resolve= --proto=
    --unix-socket= --variable= -n|--netrc --netrc-file= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts=
    --alt-svc= --engine= -s|--silent -S|--show-error -f|--fail -L|--location -I|--head -i|--include -k|--insecure -v|--verbose
    -G|--get --compressed --create-dirs -N|--no-buffer -g|--globoff -4 -6 --http1.1 --http2 --fail-with-body --no-progress-meter
  risky: -o -O --remote-name-all -c -D -K --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc --engine
  downloads: true
  uses:
    - {writes: -o, under: --output-dir}
    - writes: -c -D --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc
    - {writes: --output-dir, when: -O --remote-name-all, holding: operands --url, here: true}
    - reads: -T -K file:// @-d @--data-ascii @--data-binary @--data-urlencode @--json @-F @-H @--url-query @--variable
wget wget2:
  effects:
    destroy: ... @remote-urls --method=DELETE !@test-urls
  passes: network
  echoes: --post-data --body-data
  options: -O|--output-document= -o|--output-file= -a|--append-output= -P|--directory-prefix= -i|--input-file= -e|--execute=
    --config= --use-askpass= --post-file= --body-file= --post-data= --body-data= --method= --header= -U|--user-agent=
    -T|--timeout= -t|--tries= -w|--wait= -l|--level= -A|--accept= -R|--reject= --user= --password= --save-cookies= -n= -q|--quiet
    -c|--continue -r|--recursive -S|--server-response --spider --no-check-certificate
  risky: -O -o -a -P -e --config --use-askpass --save-cookies
  downloads: true
  uses:
    - writes: -O -o -a --save-cookies
    - {writes: -P, unless: -O --spider, holding: operands, here: true}
    - reads: -i --post-file --body-file
http https xh xhs:
  effects:
    destroy: DELETE @remote-urls !@test-urls
  passes: network
  options: -o|--output= -d|--download -a|--auth= --cert= --cert-key= -f|--form -j|--json
  risky: -o -d
  downloads: true
  uses: [writes: -o, reads: "@operands"]
fetch curlie axel lynx links w3m lwp-request lwp-download socat: {passes: network, downloads: true}
aria2c: {options: -o|--out= -d|--dir=, downloads: true, uses: [{writes: -o, under: -d}, {writes: -d, holding: operands, here: true}]}
rsync:
  passes: network
  masks: '^[^:]*$'
  style: exact
  options: -a|--archive -r|--recursive -v|--verbose -z|--compress -n|--dry-run -P --progress -e|--rsh= --rsync-path=
    --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded --remove-source-files
    --exclude= --include= --exclude-from= --include-from= --files-from= -f|--filter= --log-file= --write-batch=
    --only-write-batch= --link-dest= --backup-dir= -T|--temp-dir= --port= --chmod= --chown= --bwlimit= --password-file=
    -M|--remote-option= --list-only -B= -q|--quiet -c|--checksum -R|--relative -u|--update -l|--links -L|--copy-links -H -A -X
    -p|--perms -t|--times -o|--owner -g|--group -D -O -S|--sparse -W -x -C -E -h|--human-readable -i|--itemize-changes
    -m|--prune-empty-dirs -b|--backup -d|--dirs -0|--from0 --stats --partial --inplace --size-only --existing --ignore-existing
    --numeric-ids --force --timeout= --info= --max-size= --min-size= --max-delete= --suffix=
  risky: -e --rsync-path --delete --remove-source-files --log-file --write-batch --only-write-batch -M
  scripts: -e --rsync-path
  uses:
    - {reads: init, unless: -n --list-only, tree: -r -a}
    - {writes: last, unless: -n --list-only, holding: init}
    - {deletes: emptied, when: --delete, unless: -n, tree: always}
    - {deletes: init, when: --remove-source-files, unless: -n, tree: always}
keychain: {like: ssh-add, effects: {setup: --eval}}
ssh-add ssh-keygen ssh-copy-id ssh-keyscan: {options: -f= -i= -t= -C= -N= -b=, uses: []}
nc ncat netcat: {passes: network, options: -e|--exec= -c|--sh-exec= -o|--output= -p= -w= -l|--listen, risky: -e -c -o, downloads: true, uses: []}
ping dig nslookup host traceroute: {uses: []}
openssl:
  passes: output
  quiet: -out -pubout -noout
  style: single-dash
  options: -in= -out= -keyout= -key= -inkey= -CAkey= -signkey= -sign= -engine= -provider= -pubout -noout
  risky: -out -keyout -engine -provider
  uses: [{reads: operands -in, unless: -pubout}, writes: -out -keyout]
  subcommands: {}
mail mailx mutt sendmail msmtp swaks ftp lftp telnet croc wormhole ffsend pastebinit gist: {passes: network}
