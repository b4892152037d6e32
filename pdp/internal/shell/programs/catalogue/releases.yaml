# Tools that publish packages.

twine flit maturin changeset jsr vsce ovsx rebar3 gleam nuget choco snapcraft:
  effects:
    publish: upload|publish|unpublish|push, hex publish
luarocks:
  effects:
    publish: upload
    setup: path
setup.py:
  effects:
    publish: ... upload
dart flutter:
  effects:
    publish: pub publish !-n
pod:
  effects:
    publish: trunk push|delete
goreleaser:
  effects:
    publish: release !--snapshot !--skip-publish !--skip=*publish*
semantic-release release-it np:
  effects:
    publish: $ !-d !--version !--preview, patch|minor|major|publish !-d !--preview
lein:
  effects:
    publish: deploy
tea:
  effects:
    destroy: repo|repos|r|org|orgs|release|releases delete|rm
hub:
  effects:
    destroy: delete
hf huggingface-cli:
  effects:
    destroy: repo|repos delete
