version: v2
inputs:
  - directory: proto
    paths: [proto/regent/v1/decision.proto]
plugins:
  - local: adapters/typescript/node_modules/.bin/protoc-gen-es
    out: adapters/typescript/src/gen
    opt: [target=ts, import_extension=js]
