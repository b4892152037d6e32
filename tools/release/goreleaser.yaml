# "make dist" runs this as a snapshot, which publishes nothing. The same source,
# version and Go release give the same bytes on any machine.
version: 2
project_name: regent
dist: bin/release/out

snapshot:
  version_template: "{{ .Env.RELEASE }}"

# A build for each platform, since "skip" is what PLATFORMS can reach.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ not (contains .Env.PLATFORMS "linux/amd64") }}'
    main: ./cmd/regent
    env: [CGO_ENABLED=0, GOFLAGS=-mod=readonly, GOWORK=off, GOEXPERIMENT=, GOFIPS140=off]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "946684800" # 2000-01-01, as for the other files
    hooks:
      post: sh tools/release/notices.sh {{ .Os }} {{ .Arch }} bin/release/notices_{{ .Os }}_{{ .Arch }}
  - {<<: *build, id: linux_arm64, targets: [linux_arm64], skip: '{{ not (contains .Env.PLATFORMS "linux/arm64") }}'}
  - {<<: *build, id: darwin_amd64, targets: [darwin_amd64], skip: '{{ not (contains .Env.PLATFORMS "darwin/amd64") }}'}
  - {<<: *build, id: darwin_arm64, targets: [darwin_arm64], skip: '{{ not (contains .Env.PLATFORMS "darwin/arm64") }}'}
  - {<<: *build, id: windows_amd64, targets: [windows_amd64], skip: '{{ not (contains .Env.PLATFORMS "windows/amd64") }}'}
  - {<<: *build, id: windows_arm64, targets: [windows_arm64], skip: '{{ not (contains .Env.PLATFORMS "windows/arm64") }}'}

archives:
  - name_template: regent_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    builds_info: {owner: root, group: root, mode: 0o755}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0o644, mtime: "2000-01-01T00:00:00Z"}
      - {src: README.md, info: *text}
      - {src: "bin/release/notices_{{ .Os }}_{{ .Arch }}", dst: NOTICES, info: *text}
      - {src: bin/release/completions/*, dst: completions, strip_parent: true, info: *text}

checksum:
  name_template: SHA256SUMS
