package bash

import (
	"strings"
	"testing"
)

var wrapperExamples = map[string][]example{
	"transparency": {
		{"timeout -s KILL 5 nice -n1 nohup a", "=timeout -s KILL 5 nice -n1 nohup a ; =nice -n1 nohup a ; =nohup a ; a"},
		{"/usr/bin/timeout 5 a; ./timeout 5 b; TIMEOUT 5 c", "=/usr/bin/timeout 5 a ; a ; ./timeout 5 b ; b ; TIMEOUT 5 c ; c"},
		{`\time -p a; \time -o f b`, "=time -p a ; a ; time -o f b ; b"},
		{"command -v a; timeout 5", "command -v a ; timeout 5"},
	},
	"options after an operand": {
		{"flock -w 5 f a -b; flock f -c 'c d'", "flock -w 5 f a -b ; a -b ; flock f -c 'c d' ; c d"},
	},
	"unclear commands": {
		{"sudo --new-option x a", "sudo --new-option x a ; x a ; !dynamic"},
		{"sudo --new-option=x a", "sudo --new-option=x a ; a"},
		{"sudo -u $user a", "sudo -u ?... a ; a ; !dynamic"},
		{`sudo -u "$user" a`, "sudo -u ? a ; a"},
		{"timeout $t a", "timeout ?... a ; a ; !dynamic"},
		{`timeout "$t" 5 a`, "timeout ? 5 a ; 5 a ; !dynamic"},
		{"env X=$y a", "env X=?... a ; a ; !dynamic"},
		{"kubectl --new-option x exec pod -- a", "kubectl --new-option x exec pod -- a ; !dynamic"},
		{"env -S 'a $X'", "env -S 'a $X' ; env a $X ; a $X ; !dynamic"},
	},
	"xargs and find": {
		{"xargs a", "xargs a ; a ?..."},
		{"xargs -I% a %.b", "xargs -I% a %.b ; a ?.b"},
		{"echo b ~ | xargs -n1 a", "echo b ~ ; xargs -n1 a ; a b ; a ~"},
		{"printf 'b c\\nd' | xargs -I{} a {}", `printf 'b c\nd' ; xargs -I{} a {} ; a 'b c' ; a d`},
		{"xargs sudo", "xargs sudo ; sudo ?... ; !dynamic"},
		{"xargs -I{} sh -c 'a {}'", "xargs -I{} sh -c 'a {}' ; sh -c 'a '? ; a ?... ; !dynamic"},
		{"find / -print0 | xargs -0 a", "find / -print0 ; xargs -0 a ; a /<below*>"},
		{"find -name b | xargs a", "find -name b ; xargs a ; a .<below>..."},
		{`find ~ b -type f -exec a {} \;`, "find ~ b -type f -exec a {} ';' ; a ~<below*> ; a b<below*>"},
		{`find -name -exec -ok a {} + -o -execdir b {}.c \;`, "find -name -exec -ok a {} + -o -execdir b {}.c ';' ; a .<below> ; b .<below*>.c"},
		{`find -exec sh -c 'a "$1"' _ {} \;`, `find -exec sh -c 'a "$1"' _ {} ';' ; =sh -c 'a "$1"' _ .<below*> ; a .<below*>`},
		{"parallel a {} ::: b c", "parallel a {} ::: b c ; a b ; a c"},
	},
}

// TestWrappersRun checks that each line is resolved and runs `a -b`, which is
// the last command found.
func TestWrappersRun(t *testing.T) {
	for line := range strings.Lines(wrapping) {
		found := analyse(line)
		if got := showCommands(found); len(found.Unresolved) > 0 || !strings.HasSuffix(got, " ; a -b") {
			t.Errorf("%s: got %s", strings.TrimSpace(line), got)
		}
	}
}

const wrapping = `sudo -E -u root --chdir /tmp X=1 a -b
doas -u root a -b
pkexec --user root a -b
su - root -c 'a -b'
su root -- -c 'a -b'
runuser -u x -- a -b
sg docker -c 'a -b'
echo a -b | sudo -s
env -i -u X - Y=1 a -b
env -vS 'a "-b"'
nice -5 a -b
stdbuf -oL -e 0 a -b
ionice -c 3 a -b
setsid -f a -b
builtin command exec -a name a -b
flock -w 5 lock a -b
flock lock -c 'a -b'
busybox a -b
watch -n1 -d a -b
chroot /mnt a -b
nsenter -t 1 -m -n a -b
unshare -rn a -b
strace -f -e trace=open -o log a -b
taskset -c 0,1 a -b
chrt -f 10 a -b
script -qc 'a -b' /dev/null
ip netns exec blue a -b
systemd-run --user -p Nice=5 a -b
at now <<<'a -b'
ssh -p 22 host -t a -b
ssh host <<<'a -b'
ssh -o 'ProxyCommand a -b' host
scp -oProxyCommand='a -b' f host:
sshpass -p x ssh host 'a -b'
docker -H tcp://h exec -it -u root box a -b
docker container run --rm -v x:y --name n image a -b
podman run --entrypoint a image -b
docker compose -f f.yml exec -T web a -b
kubectl -n prod exec -it pod -c app -- a -b
uv run --with x --no-sync a -b
uvx --from p a@1.0 -b
poetry run a -b
pipenv run a -b
pdm run a -b
hatch run a -b
conda run -n base a -b
npx -y a@latest -b
npx -c 'a -b'
npm exec --package p -- a -b
npm x a -- -b
pnpm --filter web exec a -b
yarn dlx a -b
bundle exec a -b
direnv exec . a -b
mise exec node@20 -- a -b
regent proxy -p f --shadow -- a -b
regent --state d proxy a -b
regent scan -o f -- a -b
tmux new-session -d -s name 'a -b'
tmux send-keys -t name a Space -b Enter
screen -dmS name a -b
git -c alias.x='!a' x -b
git -C d -c core.sshCommand='a -b' fetch
git -c credential.https://example.com/x.helper='!a -b' push
git submodule foreach --recursive 'a -b'
git rebase main --exec 'a -b'
git bisect run a -b
git clone -c core.pager='a -b' url
tar xf f --to-command='a -b'
tar cf f --checkpoint-action=exec='a -b' .
rsync -ave 'a -b' from to
go test -exec 'a -b' ./...
`

func TestWrappersThatRunNothing(t *testing.T) {
	for _, line := range []string{
		"sudo -l a", "sudo -e a", "env", "ssh -N host", "ssh host", "docker run image --flag", "docker ps -a", "git commit -m a", "git -c user.name=a log",
		"npm install a", "uv pip install a", "ionice -p 1 2", "flock 9", "timeout --help a", "find -name -exec", "tmux ls", "kubectl get pods --anything",
	} {
		if found := analyse(line); len(found.Commands) != 1 || len(found.Unresolved) > 0 {
			t.Errorf("%s: got %s", line, showCommands(found))
		}
	}
}
