# Kinds of place that several presets speak of, as regular expressions for a path.
package regent.shell.places

# Files that hold secrets wherever they are, since a path's start may be unknown.
# The first line is all of .ssh, of which some files are public.
credentials := concat("|", [
	`(?is)/\.ssh/.`,
	`/\.aws/(credentials|sso/cache/.*|cli/cache/.*)$`,
	`/(\.netrc|_netrc|\.git-credentials|\.pgpass|\.vault-token)$`,
	`/\.gnupg/(private-keys-v1\.d|secring\.gpg)`,
	`/\.(kube/config|docker/config\.json|cargo/credentials(\.toml)?|gem/credentials)$`,
	`/\.(terraform\.d/credentials\.tfrc\.json|azure/(accessTokens|msal_token_cache)\.json)$`,
	`/\.(claude/\.credentials|codex/auth|gemini/oauth_creds|pulumi/credentials)\.json$`,
	`/\.config/(gh/hosts\.yml|git/credentials|gcloud/([^/]*credentials|access_tokens).*)$`,
	`^~/(\.npmrc|\.pypirc|\.my\.cnf|\.s3cfg|(\.cache/|\.)huggingface/token|Library/Keychains/.*)$`,
	`^(/private|\.\.(/\.\.)*)?/etc/(g?shadow-?|master\.passwd|ssh/ssh_host_\w+_key|ssl/private/.*)$`,
])

# Where the images of the common databases keep their data.
database_folders := concat("", [
	`^/(var/lib/(postgres(ql)?|pgsql|mysql|mariadb|mongo(db)?|redis|valkey|clickhouse|cassandra|scylla|elasticsearch|`,
	`opensearch|etcd|influxdb\d?|neo4j|couchdb|rabbitmq|kafka|docker)|var/opt/mssql|usr/share/(elastic|open)search/data|`,
	`data/(config)?db|bitnami|pgdata|opt/(oracle/oradata|couchdb/data)|cockroach/cockroach-data)(/|$)`,
])
