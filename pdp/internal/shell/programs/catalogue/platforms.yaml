# Hosting platforms, managed databases and the smaller clouds.

heroku:
  style: exact
  options: -a|--app= -r|--remote=
  effects:
    destroy: destroy|*:destroy|apps:delete|addons:remove|pg:backups:delete|domains:clear|certs:remove, apps|addons destroy|delete
    reset: pg:reset|pg:backups:restore|pg:copy|pg:push, pg reset
    reveal: auth:token|config|pg:credentials:url|redis:credentials, config:get @secret-names
  subcommands:
    run|run:detached: {options: -s|--size= -e|--env= --type= -x|--exit-code --no-tty --no-notify, runs: script, place: container}
    local:run: {options: -e|--env= -p|--port=, runs: command}
    pg:psql|psql: {options: -c|--command= -f|--file=, uses: [queries: -c, reads: -f]}
fly flyctl:
  style: exact
  options: -a|--app= -c|--config= -t|--access-token=
  effects:
    destroy: destroy, * destroy, apps|app|volumes|volume|vol|v|machine|machines|m|orgs|redis|storage|mpg delete|remove|rm
    reveal: auth token, tokens create
    queries: postgres|pg|mpg connect
  subcommands:
    ssh: {subcommands: {console: {options: -C|--command=, scripts: -C, place: container}}}
    console: {options: -C|--command=, scripts: -C, place: container}
railway:
  style: exact
  effects:
    destroy: down|delete|rm|remove, project|environment|env|service|volume|bucket|functions delete|rm|remove
    reveal: variables $ !--set
    queries: connect
  subcommands:
    run|local: {options: -s|--service= -e|--environment= -p|--project= --no-local -v|--verbose, runs: command, after: --}
    ssh: {options: -s|--service= -e|--environment= -p|--project= -d|--deployment-instance=, runs: script, place: container}
vercel vc:
  style: exact
  options: -t|--token= -S|--scope= --cwd= -y|--yes
  effects:
    destroy: remove|rm, project|projects|domain|domains|dns|env|teams|integration-resource rm|remove, blob store remove|rm
  subcommands:
    env: {subcommands: {run: {after: --}}}
netlify ntl netlify-cli:
  style: exact
  effects:
    destroy: sites:delete|addons:delete, api deleteSite|deleteDnsZone
    reveal: env:get @secret-names, env:list --plain|--json
  subcommands:
    dev:exec: {options: --context=, runs: command, after: --}
wrangler:
  style: exact
  effects:
    destroy: delete, d1|queues|vectorize|hyperdrive|workflows|pipelines|containers|kv:namespace delete,
      r2|kv|pages bucket|namespace|project delete, kv bulk delete, kv:bulk delete
    reset: d1 time-travel restore
    queries: d1 execute !--local
  subcommands:
    d1: {options: --command= --file= --local --remote, uses: [{queries: --command, unless: --local}, reads: --file]}
firebase firebase-tools:
  effects:
    destroy: functions:delete|hosting:disable|hosting:sites:delete|firestore:databases:delete|apphosting:backends:delete|ext:uninstall
    reset: firestore:delete|firestore:bulkdelete|database:remove, database:set /
cloudflared:
  effects:
    destroy: tunnel delete
supabase:
  effects:
    destroy: projects|branches|functions|orgs delete, storage rm -r|--recursive, stop --no-backup
    reset: db reset, migration down
    reveal: projects api-keys
    queries: db query|execute
doctl:
  effects:
    destroy: ... delete|del|rm|delete-dangerous|delete-selective|delete-manifest !auth
hcloud linode-cli linode lin vultr-cli scw civo exo oci ibmcloud openstack upctl yc aliyun ovhcloud koyeb render northflank qovery:
  effects:
    destroy: ... delete|destroy|terminate|rm|remove|bulk-delete|*-delete|Delete* !context !config !profile !help
pscale neon neonctl atlas mongocli upstash xata aiven avn ccloud tiger confluent rpk astra:
  effects:
    destroy: ... delete|terminate|destroy !context !config !profile !password
    reset: schema clean, branch|branches reset
    queries: shell
turso:
  style: exact
  effects:
    destroy: db|group|org destroy
  subcommands:
    db: {uses: [{queries: last, verbs: shell}]}
cf:
  effects:
    destroy: delete|d|ds|delete-service|delete-space|delete-org|purge-service-instance
dokku:
  effects:
    destroy: ... *:destroy
kamal:
  effects:
    destroy: remove, app|accessory|proxy remove
platform upsun:
  effects:
    destroy: project:delete|environment:delete
eb:
  effects:
    destroy: terminate
amplify ampx copilot:
  effects:
    destroy: delete, env remove, app|env|svc|job|pipeline|sandbox delete
modal:
  effects:
    destroy: volume|environment|dict|queue delete, volume rm -r|--recursive
convex:
  effects:
    reset: import --replace|--replace-all
databricks:
  effects:
    destroy: bundle destroy, * delete|permanent-delete, fs rm -r|--recursive
gsutil:
  passes: network
  masks: '://\S+ [^-]\S*$|^[^:]*$'
  effects:
    destroy: rb, rm -r|-R|-a, rm *\*, rsync -d !-n
bq:
  effects:
    destroy: rm
  subcommands:
    query: {options: --dry_run, uses: [{queries: operands, unless: --dry_run}]}
s3cmd s5cmd:
  passes: network
  masks: '://\S+ [^-]\S*$|^[^:]*$'
  effects:
    destroy: rb, del|rm -r|--recursive, sync --delete-removed|--delete
mc mcli:
  effects:
    destroy: rb, rm -r|--recursive, mirror --remove
rclone:
  passes: network
  masks: '://\S+ [^-]\S*$|^[^:]*$'
  effects:
    destroy: purge|delete !-n, sync * *:* !-n
azcopy:
  passes: network
  masks: '://\S+ [^-]\S*$|^[^:]*$'
  effects:
    destroy: remove|rm --recursive, sync --delete-destination
b2:
  effects:
    destroy: delete-bucket, bucket delete, rm -r|--recursive
vault bao:
  effects:
    destroy: secrets|auth disable, kv destroy, kv metadata delete, namespace delete
    reveal: kv get, read, print token, token create|lookup
nomad consul:
  style: single-dash
  effects:
    destroy: ... stop -purge, volume|namespace delete, kv delete -recurse
  subcommands: {}
kafka-topics kafka-topics.sh:
  effects:
    destroy: --delete
restic borg velero:
  effects:
    destroy: forget --prune, delete, backup delete
