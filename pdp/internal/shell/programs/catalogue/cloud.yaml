# Programs that manage clusters and accounts.

kubectl oc microk8s.kubectl kubecolor:
  effects:
    destroy: delete @lasting-resources, delete --all|-A|-k|-R, delete -f=*/|.|*namespace*|*pvc*|*volume*|*crd*, delete all|?input?,
      delete-project, drain, replace --force, delete -f=-
    reveal: config view --raw|--flatten, create token, whoami -t|--show-token, get @secrets -o=json|yaml|*.data*|*{}*|*{@}*|*annotations*|go-*|template*,
      get @secrets --template, view-secret *
  style: exact
  options: -n|--namespace= --context= --cluster= --user= --kubeconfig= -s|--server= --token= --as= --as-group= --request-timeout=
    -v|--v= --cache-dir= --profile= --profile-output= -A|--all-namespaces --all -o|--output= -l|--selector= --field-selector=
    -f|--filename= -k|--kustomize= -c|--container= --force --grace-period= --dry-run=? -R|--recursive -w|--watch --from-file=
    --from-literal= --from-env-file= --certificate-authority= --client-certificate= --client-key= --insecure-skip-tls-verify
  harmless: -n --request-timeout -v
  risky: --kubeconfig --cache-dir --profile --profile-output
  uses: [{reads: -f --from-file --from-env-file, tree: always}]
  subcommands:
    logs: {options: -f|--follow -p|--previous --tail= --since=}
    exec:
      style: anywhere
      options: -i|--stdin -t|--tty --pod-running-timeout= -q|--quiet
      runs: command
      skip: 1
      place: container
      after: --
    cp: {uses: [{reads: first, tree: always}, {writes: last, holding: first}]}
    debug: {after: --, place: elsewhere}
    run: {after: --, place: container}
    rsh: {like: kubectl exec}
helm helm3:
  effects:
    destroy: uninstall
    publish: push
    environment: get values|all|manifest
  style: exact
  options: -n|--namespace= --kube-context= --kubeconfig= --debug -f|--values= --set= --set-file= --version= --post-renderer=
    --output-dir= -A|--all-namespaces --force --dry-run=?
  harmless: -n --debug
  risky: --kubeconfig --post-renderer --output-dir
  uses: [reads: -f]
  subcommands:
    uninstall|un|delete|del: {}
    list|ls: {}
terraform tofu opentofu terragrunt tflocal:
  effects:
    destroy: destroy|destroy-all|apply-all, apply -destroy|-auto-approve, apply *, apply <input, state rm|push, workspace delete, force-unlock,
      run-all|run|stack ... destroy, run-all apply, run|stack ... apply
    never: plan, run-all|run plan
    reveal: state pull, output @secret-names -raw|-json
  style: single-dash
  options: -chdir= -var= -var-file= -target= -replace= -out= -state= -state-out= -backup= -generate-config-out= -backend-config=
    -auto-approve -destroy -force -no-color -json -dry-run|--dry-run -input= -lock= -lock-timeout= -parallelism= -refresh=
  harmless: -chdir
  risky: -out -state-out -backup -generate-config-out
  uses: [writes: -out -state-out -backup]
  subcommands: {}
aws awslocal awscli aws-cli:
  effects:
    destroy: s3 rb, s3 rm --recursive, s3 sync * s3://* --delete,
      * delete-*|terminate-*|batch-delete-*|purge-*|deregister-image|schedule-key-deletion|close-account|remove-account-*|release-address
    never: ... help $, --generate-cli-skeleton,
      * delete-message|delete-message-batch|delete-item|delete-object|delete-tags|delete-*-tagging|delete-change-set
    setup: configure export-credentials
    reveal: configure export-credentials, configure get *secret*|*token*, sts get-session-token|get-federation-token|assume-role*,
      * *get-secret-value|get-login-password|get-authorization-token|create-access-key, ssm get-param* --with-decryption
    queries: rds-data|redshift-data execute-statement, athena start-query-execution
  options: --profile= --region= --output= --query= --endpoint-url= --color= --ca-bundle= --cli-read-timeout=
    --cli-connect-timeout= --no-cli-pager --no-paginate --no-sign-request --no-verify-ssl --debug
  harmless: --region --output --query --color --no-cli-pager --no-paginate
  uses: [reads: file:// fileb://]
  subcommands:
    s3:
      passes: network
      masks: 's3://\S+ [^s-]'
      options: --recursive --force --delete --dryrun --exclude= --include= --acl= --sse-kms-key-id= --storage-class=
        --cache-control= --content-type= --content-encoding= --metadata= --metadata-directive= --expires= --quiet --no-progress
        --only-show-errors --size-only --exact-timestamps
      uses: [{reads: second, verbs: cp mv sync, tree: always}, {writes: last, verbs: cp mv sync}]
    s3api: {options: --body= --bucket= --key=, uses: [reads: --body file:// fileb://]}
az azure-cli:
  effects:
    destroy: ... delete|purge|delete-batch, storage rm -r|--recursive, storage rm *\*,
      storage rsync --delete-unmatched-destination-objects, storage ... remove --recursive, ... destroy,
      deployment ... create --mode=complete, rest -m|--method=delete
    never: help|config|extension|components|topic|cache|find, ... logs|logging read
    reveal: ... print-access-token|print-identity-token, ... secrets versions access, account get-access-token, keyvault secret show,
      storage account keys list, storage account show-connection-string, acr credential show, ad sp create-for-rbac,
      ad ... credential reset
    queries: sql connect, spanner databases execute-sql
  style: exact
  options: --project= --account= --configuration= --format= --zone= --region= --subscription= -q|--quiet -y|--yes
  harmless: --format -q
  subcommands: {}
gcloud:
  like: az
  subcommands:
    compute:
      subcommands:
        ssh: {options: --command=, place: home, scripts: --command}
gh glab:
  effects:
    destroy: repo|project|release|issue|codespace|cs|gist|secret|run|ssh-key|gpg-key delete|delete-asset, api -X=DELETE, api graphql -f|-F=*deleteRef*|*deleteRepository*,
      repo sync --force, repo edit --visibility=public
    setup: copilot alias
    reveal: auth token, auth status -t|--show-token
  style: exact
  options: -R|--repo= -t|--title= -b|--body= -F|--body-file= --json= -q|--jq= -L|--limit= -y|--yes -w|--web
  risky: -w
  uses: [reads: -F]
  subcommands:
    api: {options: -X|--method= -f|--raw-field= -F|--field= -H|--header= --input= --paginate, uses: [reads: --input @-F]}
    gist: {passes: network, options: -d|--desc= -f|--filename= -p|--public, uses: [reads: rest]}
    release: {passes: network, options: -n|--notes= -F|--notes-file=, uses: [reads: rest -F]}
    pr: {options: -B|--base= -H|--head= -d|--delete-branch --admin --auto --squash --merge --rebase}
regent:
  style: exact
  options: -p|--policy= -c|--config= -o|--output= --state= --pdp= --admins= --admin-token-file= --grant= --json --force --server=
    --shadow --wait= --approval-ttl= --deadline= --timeout= --tools= --log= --log-max-age= --log-max-bytes= --max-request-bytes=
    --max-shell-bytes= --stderr-format= --stderr-level= --pdp-ca= --pdp-cert= --pdp-key= --pdp-token-file= --pdp-tls
    --pdp-insecure --webhook-url-file= --webhook-secret-file= --upstream= --header= --header-env= --bearer-env= --listen=
    --http-host= --insecure --tls-cert= --tls-key= --tls-client-ca=
  uses: [writes: -o]
  subcommands:
    proxy scan: {runs: command}
shared/lasting-resources:
  words: ns ns/* namespace* project project/* projects pv pv/* pvc* *?pvc persistentvolume* volumesnapshot* storageclass* sc
    crd* customresourcedefinition* no node nodes node/* deploy deploy/* deployment* sts* statefulset* ds daemonset* secret*
    cluster clusters cluster/* helmrelease* application applications
    ns,* pv,* deploy,* *,ns *,pv* *,deploy* *,sts* *,statefulset* *,secret*
shared/secrets:
  words: secret secrets secret/* secrets/* secret,* secrets,* *,secret *,secrets
