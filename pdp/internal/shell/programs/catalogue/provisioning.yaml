# Tools that build clusters, machines and stacks from a description.

pulumi:
  style: exact
  options: -s|--stack= -C|--cwd= -y|--yes -f|--skip-preview
  effects:
    destroy: destroy|down|dn, up|update -y|-f, stack rm|remove, state delete|rm|remove, env rm
    reveal: --show-secrets
  subcommands:
    env: {subcommands: {run: {after: --}}}
cdk aws-cdk cdklocal cdktf cdktf-cli:
  effects:
    destroy: destroy, deploy|apply --auto-approve, deploy --require-approval=never
serverless sls sst:
  effects:
    destroy: remove
sam samlocal chalice zappa azd rain sceptre:
  effects:
    destroy: delete|undeploy|down|rm
terraspace terramate atmos:
  effects:
    destroy: ... destroy|down
eksctl kops kind k3d ctlptl clusterctl talosctl rosa kwokctl vcluster:
  effects:
    destroy: delete !iamidentitymapping, cluster|node|registry delete|rm, reset
kubeadm microk8s k0s:
  effects:
    destroy: reset
    starts: kubectl|helm|helm3
k3s:
  effects:
    starts: kubectl
minikube:
  style: exact
  options: -p|--profile=
  effects:
    destroy: delete
    setup: docker-env|podman-env
    starts: kubectl
  subcommands:
    ssh: {options: -n|--node= --native-ssh, runs: script, place: container}
colima limactl docker-machine orb orbctl:
  effects:
    destroy: delete|rm|remove|factory-reset|reset
    setup: env
helmfile skaffold tilt devspace garden kapp:
  effects:
    destroy: destroy|delete|purge, down --delete-namespaces
argocd flux istioctl linkerd:
  effects:
    destroy: app|appset|proj|cluster delete|rm, delete|uninstall
virsh vboxmanage:
  effects:
    destroy: undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete, unregistervm --delete|--delete-all
zfs zpool:
  effects:
    destroy: destroy !-n
aws-nuke cloud-nuke:
  effects:
    destroy: --no-dry-run, aws|gcp
