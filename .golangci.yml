version: "2"
run:
  tests: true
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        # Imports run one way: cmd, internal/cli, internal/service, adapters, pdp, and then rego and proto.
        only-cli-has-flags:
          files: ["$all", "!**/internal/cli/**"]
          deny:
            - pkg: github.com/spf13/cobra
            - pkg: github.com/spf13/pflag
        only-cmd-imports-cli:
          files: ["$all", "!**/cmd/regent/**"]
          deny:
            - pkg: github.com/regent/regent/internal/cli
        cmd-imports-only-cli:
          files: ["**/cmd/regent/**"]
          list-mode: lax
          allow: [github.com/regent/regent/internal/cli$]
          deny:
            - pkg: github.com/regent/regent
        only-examples-import-examples-and-the-root:
          files: ["$all", "!**/examples/**", "!$test"]
          deny:
            - pkg: github.com/regent/regent/examples
            - pkg: github.com/regent/regent$
        only-cli-and-the-root-import-service:
          files: ["$all", "!**/internal/cli/**", "!**/internal/service/**", "!**/regent.go"]
          deny:
            - pkg: github.com/regent/regent/internal/service
        adapters-see-only-the-pdp-package:
          files: ["**/adapters/**", "!$test"]
          deny:
            - pkg: github.com/regent/regent/pdp/
            - pkg: github.com/regent/regent/internal/audit
            - pkg: github.com/regent/regent/internal/callers
            - pkg: github.com/regent/regent/internal/callfile
            - pkg: github.com/regent/regent/internal/config
            - pkg: github.com/regent/regent/internal/console
            - pkg: github.com/regent/regent/internal/starter
            - pkg: github.com/regent/regent/internal/telemetry
            - pkg: github.com/regent/regent/internal/webhook
        pdp-knows-nothing-above-it:
          files: ["**/pdp/**"]
          deny:
            - pkg: github.com/regent/regent/adapters
            - pkg: github.com/regent/regent/internal/audit
            - pkg: github.com/regent/regent/internal/callers
            - pkg: github.com/regent/regent/internal/callfile
            - pkg: github.com/regent/regent/internal/config
            - pkg: github.com/regent/regent/internal/console
            - pkg: github.com/regent/regent/internal/starter
            - pkg: github.com/regent/regent/internal/telemetry
            - pkg: github.com/regent/regent/internal/webhook
        rego-and-proto-import-nothing:
          files: ["**/rego/*.go", "**/proto/**", "!$test"]
          deny:
            - pkg: github.com/regent/regent
        helpers-import-only-helpers:
          files: ["**/internal/{gc,lazy,printable,source,toolspec,transport}/**", "!$test"]
          list-mode: lax
          allow: [github.com/regent/regent/internal/lazy, github.com/regent/regent/internal/observe, github.com/regent/regent/internal/printable, github.com/regent/regent/internal/source, github.com/regent/regent/internal/transport]
          deny:
            - pkg: github.com/regent/regent
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/regent/regent]
