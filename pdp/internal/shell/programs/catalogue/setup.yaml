# Tools that print shell code for eval or source, and have no other entry.

starship zoxide atuin oh-my-posh mcfly navi frum:
  effects:
    setup: init
fzf thefuck fasd:
  effects:
    setup: --bash|--zsh|--alias|--init
dircolors lesspipe lesspipe.sh path_helper dbus-launch gpg-agent gnome-keyring-daemon locale resize:
  effects:
    setup: $
register-python-argcomplete gimme:
  effects:
    setup: "* $"
crc hermit shadowenv spack:
  effects:
    setup: oc-env|podman-env|env|hook|init, load --sh
