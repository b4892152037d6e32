# Tools that keep secrets, with the commands that print one.

aws-vault op:
  effects:
    setup: signin
    reveal: read !-o|--out-file, item get --reveal, export
  style: exact
  subcommands:
    exec run: {options: --command=, after: --, scripts: --command}
doppler infisical:
  like: op
  options: -p|--project= -c|--config= --env= --path= --projectId=
  effects:
    reveal: secrets $ !--only-names, secrets get|download, configure get token, export
chamber bws gopass:
  like: teller
  effects:
    reveal: show|read|export|env, secret get|list
pass secret-tool:
  effects:
    reveal: show|lookup|search
bw:
  effects:
    reveal: get password|item|totp, list items, export
security:
  effects:
    reveal: find-*-password -w|-g, dump-keychain
gpg gpg2:
  effects:
    reveal: --export-secret-keys|--export-secret-key|--export-secret-subkeys|--export-secret-subkey !-o|--output
ansible-vault:
  effects:
    reveal: view, decrypt --output=-
shared/secret-names:
  words: "*secret* *password* *token* *_key *connection_string database_url"
