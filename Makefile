# Building and testing need only Go. The other tools are pinned in tools/, and
# are built into bin/ when a target first needs them.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
# The race detector needs a C compiler, so it is used where Go finds one.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

PROTO_TOOLS := bin/buf bin/protoc-gen-go bin/protoc-gen-go-grpc
LINT_TOOLS := bin/golangci-lint bin/regal

.PHONY: build bench dist breaking baseline test e2e lint lint-python lint-packages test-packages generate check-generated clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/regent ./cmd/regent

ALL_PLATFORMS := $(foreach os,darwin linux windows,$(os)/amd64 $(os)/arm64)
GORELEASER ?= bin/goreleaser
# Each shell's completions, under the name that it looks for.
COMPLETIONS := bash:regent.bash fish:regent.fish powershell:regent.ps1 zsh:_regent

# PLATFORMS="linux/amd64 darwin/arm64" builds those alone.
dist: export RELEASE := $(or $(VERSION),devel)
dist: $(GORELEASER)
	$(if $(filter-out $(ALL_PLATFORMS),$(PLATFORMS)),$(error PLATFORMS takes $(ALL_PLATFORMS)))
	@case "$$RELEASE" in *[!0-9A-Za-z.+_-]*) echo "VERSION may hold only letters, digits and . + _ -" >&2; exit 1;; esac
	rm -rf bin/release && mkdir -p bin/release/completions dist
	GOOS= GOARCH= CGO_ENABLED=0 go build -trimpath -o bin/release/regent ./cmd/regent
	for c in $(COMPLETIONS); do bin/release/regent completion $${c%:*} >bin/release/completions/$${c#*:} || exit; done
	PLATFORMS="$(or $(PLATFORMS),$(ALL_PLATFORMS))" $(GORELEASER) release --snapshot --config tools/release/goreleaser.yaml
	cp bin/release/out/regent_*.* bin/release/out/SHA256SUMS dist/

test:
	go test $(RACE) -timeout 30m ./...
	go test -run Allocations ./pdp/engine ./adapters/envoy

# These start real programs, which .ci/install-e2e installs. An envoy that is
# already on the PATH comes before the one in bin/venv.
e2e: export PATH := $(CURDIR)/bin:$(CURDIR)/bin/conda/bin:$(PATH):/usr/sbin:$(CURDIR)/bin/venv/bin
e2e: bin/opa bin/opa-oldest bin/regal bin/goreleaser
	cd adapters/typescript && npm run prepare
	go test -tags e2e -count=1 -timeout 30m ./e2e/... ./pdp/internal/store/redis
	go test -tags e2e -count=1 -timeout 30m -run 'Stock|Redis' ./pdp/engine
	go test -count=1 -run MemoryIsFlat ./adapters/proxy

# Prints the tables of docs/performance.md. It reads /proc, so it needs Linux.
bench: export PATH := $(PATH):$(CURDIR)/bin/venv/bin
bench: build bin/opa
	go run ./e2e/bench $(BENCHFLAGS)

lint: bin/buf bin/opa $(LINT_TOOLS)
	go vet -tags e2e ./...
	bin/golangci-lint run ./...
	bin/buf lint
	bin/buf format --diff --exit-code
	bin/opa fmt --list --fail rego
	bin/opa check --strict rego
	REGAL_DISABLE_VERSION_CHECK=true bin/regal lint rego
	go mod tidy -diff

# .ci/install-e2e installs ruff.
lint-python:
	bin/venv/bin/ruff check --no-cache .
	bin/venv/bin/ruff format --no-cache --diff .

# The Python and TypeScript packages. `.ci/install-e2e packages` installs what these need.
PYTHON := $(CURDIR)/bin/venv-sdk/bin/python
lint-packages test-packages generate check-generated: export PATH := $(CURDIR)/bin/conda/bin:$(PATH)

lint-packages:
	cd adapters/python && $(PYTHON) -m mypy --cache-dir $(CURDIR)/bin/mypy-cache
	cd adapters/typescript && npm run lint

test-packages: export REGENT ?= $(CURDIR)/bin/regent
test-packages: $(if $(REGENT),,build)
	cd adapters/python && $(PYTHON) -m pytest -q
	cd adapters/typescript && npm run prepare && npm test

GENERATED := proto adapters/python/src/regent/v1 adapters/typescript/src/gen
# Writes the generated code under a folder.
generate-in = bin/buf generate --output $1 && bin/buf generate --template adapters/typescript/buf.gen.yaml --output $1 && \
	mkdir -p $1/adapters/python/src && $(PYTHON) -m grpc_tools.protoc -Iproto regent/v1/decision.proto \
	--python_out=$1/adapters/python/src --pyi_out=$1/adapters/python/src

generate: $(PROTO_TOOLS)
	$(call generate-in,.)

check-generated: $(PROTO_TOOLS)
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(call generate-in,"$$fresh") && \
	for folder in $(GENERATED); do diff -r -x '*.proto' -x '__*' $$folder "$$fresh/$$folder" || \
	{ echo "The generated code is stale: run make generate."; exit 1; }; done

# The baseline is the gRPC API as it was last released.
breaking: bin/buf
	bin/buf breaking --against buf.baseline.binpb

baseline: breaking
	bin/buf build --exclude-source-info --output buf.baseline.binpb

clean:
	rm -rf bin dist

bin/buf: PACKAGE := github.com/bufbuild/buf/cmd/buf
bin/opa bin/opa-oldest: PACKAGE := github.com/open-policy-agent/opa
bin/protoc-gen-go: PACKAGE := google.golang.org/protobuf/cmd/protoc-gen-go
bin/protoc-gen-go-grpc: PACKAGE := google.golang.org/grpc/cmd/protoc-gen-go-grpc
bin/golangci-lint: PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
bin/regal: PACKAGE := github.com/open-policy-agent/regal

$(PROTO_TOOLS) bin/opa: tools/go.mod
	go -C tools build -o $(CURDIR)/$@ $(PACKAGE)

bin/opa-oldest: tools/oldest-opa/go.mod
	go -C tools/oldest-opa build -o $(CURDIR)/$@ $(PACKAGE)

$(LINT_TOOLS): tools/lint/go.mod
	go -C tools/lint build -o $(CURDIR)/$@ $(PACKAGE)

bin/goreleaser: tools/release/go.mod
	GOOS= GOARCH= go -C tools/release build -o $(CURDIR)/$@ github.com/goreleaser/goreleaser/v2
