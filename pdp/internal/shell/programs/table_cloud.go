package programs

import "github.com/regent/regent/pdp/internal/shell/options"

const (
	containerOptions = `-d|--detach -i|--interactive -t|--tty --rm --privileged -e|--env= --env-file= -v|--volume= --mount=
		-p|--publish= -w|--workdir= -u|--user= --name= --network|--net= --pid= --ipc= --userns= --entrypoint= --cap-add=
		--cap-drop= --device= --security-opt= -l|--label= -h|--hostname= -m|--memory= --cpus= --gpus= --platform= --restart=
		--add-host= --pull= --volumes-from=`
	composeOptions = `-f|--file= -p|--project-name= --profile= --env-file= --project-directory= -d|--detach -v|--volumes
		--rmi= --remove-orphans --build`
	pruneOptions = "-f|--force -a|--all --volumes --filter="
)

// cloudSpecs are the programs that manage containers, clusters and accounts.
var cloudSpecs = []spec{
	{
		names: "docker podman nerdctl",
		style: options.Exact,
		options: `-H|--host= -c|--context= --config= -l|--log-level= -D|--debug --tls --tlsverify --tlscacert= --tlscert=
			--tlskey= -v|--version`,
		separate: true,
		harmless: "-l -D",
		risky:    "--config",
		uses:     noFiles,
		subcommands: []spec{
			{names: "run container+run", options: containerOptions, uses: []use{reads("--env-file")}},
			{names: "create container+create", options: containerOptions},
			{names: "exec container+exec", options: containerOptions},
			{names: "rm container+rm container+remove", options: "-f|--force -v|--volumes -l|--link"},
			{names: "rmi image+rm image+remove", options: "-f|--force --no-prune"},
			{names: "ps container+ls container+ps container+list", options: "-a|--all -q|--quiet -f|--filter= --format= -n|--last="},
			{names: "images image+ls image+list", options: "-a|--all -q|--quiet -f|--filter= --format="},
			{names: "logs container+logs", options: "-f|--follow -n|--tail= --since= -t|--timestamps"},
			{names: "stop container+stop", options: "-t|--time|--timeout= -s|--signal="},
			{names: "kill container+kill", options: "-s|--signal="},
			{names: "push image+push", options: "-a|--all-tags"},
			{names: "pull image+pull", options: "-a|--all-tags --platform="},
			{names: "cp container+cp", uses: []use{reads("first").tree(always), writes("last").holding("first")}},
			{names: "save image+save", options: "-o|--output=", risky: "-o", uses: []use{writes("-o")}},
			{names: "export container+export", options: "-o|--output=", risky: "-o", uses: []use{writes("-o")}},
			{
				names:   "build image+build buildx+build builder+build",
				options: "-t|--tag= -f|--file= --build-arg= --target= --platform= -o|--output= --secret= --ssh= --push --no-cache",
				risky:   "-o",
			},
			{names: "compose", options: composeOptions},
			{names: "system", options: pruneOptions},
			{names: "volume", options: pruneOptions},
			{names: "network", options: pruneOptions},
			{names: "image", options: pruneOptions},
			{names: "container", options: pruneOptions},
			{names: "builder", options: pruneOptions},
		},
	},
	{names: "docker-compose podman-compose", style: options.Exact, options: composeOptions, dispatches: true, uses: noFiles},
	{
		names: "kubectl oc",
		style: options.Exact,
		options: `-n|--namespace= --context= --cluster= --user= --kubeconfig= -s|--server= --token= --as= --as-group=
			--request-timeout= -v|--v= --cache-dir= --profile= --profile-output= -A|--all-namespaces --all -o|--output=
			-l|--selector= --field-selector= -f|--filename= -k|--kustomize= -c|--container= --force --grace-period=
			--dry-run=? -R|--recursive -w|--watch --from-file= --from-literal= --from-env-file=`,
		harmless: "-n --request-timeout -v",
		risky:    "--kubeconfig --cache-dir --profile --profile-output",
		uses:     []use{reads("-f --from-file --from-env-file").tree(always)},
		subcommands: []spec{
			{names: "logs", options: "-f|--follow -p|--previous --tail= --since="},
			{names: "exec", options: "-i|--stdin -t|--tty"},
			{names: "cp", uses: []use{reads("first").tree(always), writes("last").holding("first")}},
		},
	},
	{
		names: "helm",
		style: options.Exact,
		options: `-n|--namespace= --kube-context= --kubeconfig= --debug -f|--values= --set= --set-file= --version=
			--post-renderer= --output-dir= -A|--all-namespaces --force --dry-run=?`,
		harmless:    "-n --debug",
		risky:       "--kubeconfig --post-renderer --output-dir",
		uses:        []use{reads("-f")},
		subcommands: []spec{{names: "uninstall un delete del"}, {names: "list ls"}},
	},
	{
		names: "terraform tofu terragrunt",
		style: options.SingleDash,
		options: `-chdir= -var= -var-file= -target= -replace= -out= -state= -state-out= -backup= -generate-config-out=
			-backend-config= -auto-approve -destroy -force -no-color -json`,
		harmless:   "-chdir",
		risky:      "-out -state-out -backup -generate-config-out",
		dispatches: true,
		uses:       []use{writes("-out -state-out -backup")},
	},
	{
		names: "aws",
		options: `--profile= --region= --output= --query= --endpoint-url= --color= --ca-bundle= --cli-read-timeout=
			--cli-connect-timeout= --no-cli-pager --no-paginate --no-sign-request --no-verify-ssl --debug`,
		harmless: "--region --output --query --color --no-cli-pager --no-paginate",
		uses:     []use{reads("file:// fileb://")},
		subcommands: []spec{
			{
				names:   "s3",
				options: "--recursive --force --delete --dryrun --exclude= --include= --acl=",
				uses:    []use{reads("second").tree(always).saying("cp mv sync"), writes("last").saying("cp mv sync")},
			},
			{names: "s3api", options: "--body= --bucket= --key=", uses: []use{reads("--body file:// fileb://")}},
		},
	},
	{
		names:      "gcloud az",
		style:      options.Exact,
		options:    "--project= --account= --configuration= --format= --zone= --region= --subscription= -q|--quiet -y|--yes",
		harmless:   "--format -q",
		dispatches: true,
	},
	{
		names:   "gh glab",
		style:   options.Exact,
		options: "-R|--repo= -t|--title= -b|--body= -F|--body-file= --json= -q|--jq= -L|--limit= -y|--yes -w|--web",
		risky:   "-w",
		uses:    []use{reads("-F")},
		subcommands: []spec{
			{
				names:   "api",
				options: "-X|--method= -f|--raw-field= -F|--field= -H|--header= --input= --paginate",
				uses:    []use{reads("--input @-F")},
			},
			{names: "gist", options: "-d|--desc= -f|--filename= -p|--public", uses: []use{reads("rest")}},
			{names: "release", options: "-n|--notes= -F|--notes-file=", uses: []use{reads("rest -F")}},
			{names: "pr", options: "-B|--base= -H|--head= -d|--delete-branch --admin --auto --squash --merge --rebase"},
		},
	},
	{
		names:      "regent",
		style:      options.Exact,
		options:    "-p|--policy= -c|--config= -o|--output= --state= --pdp= --admins= --admin-token-file= --grant= --json --force",
		dispatches: true,
		uses:       []use{writes("-o")},
	},
}

const mysqlOptions = `-u|--user= -p|--password=? -h|--host= -P|--port= -S|--socket= -D|--database= --defaults-file=
	--defaults-extra-file= -f|--force `

// databaseSpecs are the usual database clients.
var databaseSpecs = []spec{
	{
		names: "psql pgcli",
		options: `-c|--command= -f|--file= -d|--dbname= -h|--host= -p|--port= -U|--username= -v|--set|--variable= -o|--output=
			-L|--log-file= -F|--field-separator= -P|--pset= -l|--list -t|--tuples-only -A|--no-align -q|--quiet`,
		risky: "-o -L",
		uses:  []use{queries("-c"), reads("-f"), writes("-o -L")},
	},
	{
		names:   "mysql mariadb mycli",
		options: mysqlOptions + "-e|--execute= --init-command= --tee= --pager=?",
		risky:   "--tee --pager",
		uses:    []use{queries("-e --init-command"), writes("--tee")},
	},
	{names: "mysqladmin mariadb-admin", options: mysqlOptions, uses: noFiles},
	{names: "dropdb createdb", options: "-h|--host= -p|--port= -U|--username= --if-exists -f|--force -V|--version -?|--help", uses: noFiles},
	{
		names:   "sqlite3 sqlite duckdb litecli",
		style:   options.SingleDash,
		options: "-cmd|-c|-s= -init= -separator= -newline= -nullvalue= -readonly",
		uses:    []use{queries("rest -cmd"), reads("first -init")},
	},
	{
		names:   "mongosh mongo",
		options: "--eval= -f|--file= --host= --port= -u|--username= -p|--password= --authenticationDatabase= --quiet",
		uses:    []use{queries("--eval"), reads("-f")},
	},
	{
		names:   "redis-cli valkey-cli keydb-cli",
		style:   options.Leading,
		options: "-h= -p= -a|--pass= -n= -u= -s= -r= -i= -d= --user= --eval= --rdb= --cacert= --cert= --key= --tls --raw -c",
		risky:   "--rdb",
		uses:    []use{queries("first"), writes("--rdb")},
	},
	{names: "sqlcmd", options: "-Q= -q= -S= -U= -P= -d= -i= -o=", risky: "-o", uses: []use{queries("-Q -q"), reads("-i"), writes("-o")}},
	{names: "cqlsh cockroach", options: "-e|--execute= -f|--file= -u= -p= -k= --url= --host=", uses: []use{queries("-e"), reads("-f")}},
	{names: "clickhouse-client clickhouse snowsql", options: "-q|--query= -h|--host= -u|--user= -d|--database=", uses: []use{queries("-q")}},
}
