# Programs that build and run containers.

shared/container-exec:
  style: exact
  options: -d|--detach -i|--interactive -t|--tty --privileged --detach-keys= -e|--env= --env-file= -u|--user= -w|--workdir=
    -T|--no-TTY|--no-tty --index=
  runs: command
  skip: 1
  place: container
  chdir: -w
  hook: container
shared/container-run:
  mounts: -v --mount
  like: shared/container-exec
  options: --rm --init --read-only -P|--publish-all -q|--quiet --no-healthcheck --oom-kill-disable --sig-proxy --replace
    -a|--attach= --add-host= --annotation= --blkio-weight= --cap-add= --cap-drop= --cgroup-parent= --cgroupns= --cidfile=
    --cpu-period= --cpu-quota= -c|--cpu-shares= --cpus= --cpuset-cpus= --cpuset-mems= --device= --dns= --dns-option= --dns-search=
    --domainname= --entrypoint= --expose= --gpus= --group-add= --health-cmd= --health-interval= --health-retries=
    --health-start-period= --health-timeout= -h|--hostname= --ip= --ip6= --ipc= --isolation= -l|--label= --label-file= --link=
    --log-driver= --log-opt= --mac-address= -m|--memory= --memory-reservation= --memory-swap= --mount= --name= --network|--net=
    --network-alias= --oom-score-adj= --pid= --pids-limit= --platform= --pod= -p|--publish= --pull= --restart= --runtime=
    --security-opt= --shm-size= --stop-signal= --stop-timeout= --storage-opt= --sysctl= --tmpfs= --ulimit= --userns= --uts=
    -v|--volume= --volume-driver= --volumes-from= --no-deps --build --remove-orphans --service-ports --use-aliases --quiet-pull
  risky: --cidfile
  scripts: --health-cmd
docker podman nerdctl finch:
  effects:
    destroy: volume rm|remove|prune, system prune -a|--volumes, system reset, compose down|rm -v, stack rm|down|remove, service rm|remove,
      machine rm|reset, swarm leave -f|--force, rm|kill -a|--all, pod rm -a|--all, rm|kill <lists-containers
    lists-containers: ps -q|--format !-f !-n !-l|--latest
    starts: run *
    environment: compose config|convert $ !-q|--quiet, ... inspect !-f|--format, ... inspect -f|--format=*.Env*
  style: exact separate
  options: -H|--host= -c|--context= --config= -l|--log-level= -D|--debug --tls --tlsverify --tlscacert= --tlscert= --tlskey=
    -v|--version --connection= --url= -r|--remote --root= --runroot= -n|--namespace=
  harmless: -l -D
  risky: --config
  uses: []
  subcommands:
    run|container+run: {like: shared/container-run, uses: [reads: --env-file]}
    create|container+create: {like: shared/container-run}
    exec|container+exec: {like: shared/container-exec}
    rm|container+rm|container+remove: {options: -f|--force -v|--volumes -l|--link}
    rmi|image+rm|image+remove: {options: -f|--force --no-prune}
    ps|container+ls|container+ps|container+list: {options: -a|--all -q|--quiet -f|--filter= --format= -n|--last=}
    images|image+ls|image+list: {options: -a|--all -q|--quiet -f|--filter= --format=}
    logs|container+logs: {options: -f|--follow -n|--tail= --since= -t|--timestamps}
    stop|container+stop: {options: -t|--time|--timeout= -s|--signal=}
    kill|container+kill: {options: -s|--signal=}
    push|image+push: {options: -a|--all-tags}
    pull|image+pull: {options: -a|--all-tags --platform=}
    cp|container+cp: {uses: [{reads: first, tree: always}, {writes: last, holding: first}]}
    save|image+save export|container+export: {options: -o|--output=, risky: -o, uses: [writes: -o]}
    build|image+build|buildx+build|builder+build:
      options: -t|--tag= -f|--file= --build-arg= --target= --platform= -o|--output= --secret= --ssh= --push --no-cache
        --iidfile= --metadata-file= --cache-to= --cache-from= --label= --network= --progress= --pull --load -q|--quiet
      risky: -o --iidfile --metadata-file --cache-to
      uses: [writes: --iidfile --metadata-file]
    compose:
      options: -f|--file= -p|--project-name= --profile= --env-file= --project-directory= -d|--detach -v|--volumes --rmi=
        --remove-orphans --build --progress= --ansi= --parallel= -t|--timeout= --compatibility --dry-run --verbose
      subcommands:
        exec: {like: shared/container-exec}
        run: {like: shared/container-run}
    system volume network image builder: {options: -f|--force -a|--all --volumes --filter=}
    container:
      like: docker system
      subcommands:
        exec: {like: shared/container-exec}
        run create: {like: shared/container-run}
docker-compose podman-compose:
  like: docker compose
  style: exact
  uses: []
  effects:
    destroy: down|rm -v
    environment: config $ !-q|--quiet
apptainer singularity:
  subcommands:
    exec:
      options: -B|--bind= -H|--home= --pwd= --env= --nv -e|--cleanenv -c|--contain -C|--containall -f|--fakeroot
      runs: command
      skip: 1
lxc incus:
  effects:
    destroy: delete|rm, storage ... delete
  subcommands:
    exec:
      style: resumes
      options: --cwd= --env= --user= --group= --mode= --project= -t -T -n
      runs: command
      skip: 1
      place: container
      chdir: --cwd
      sets: --env
